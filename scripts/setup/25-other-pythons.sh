# The oldest and the newest Python that regreen supports, and the tools whose environments it finds.
install_oldest_python() { conda_forge "$1/oldest" python=3.9 pytest; }
install_newest_python() { conda_forge "$1/newest" python=3.14 pytest; }
install_python_managers() {
  python3 -m venv "$1/venv"
  "$1/venv/bin/pip" install --quiet --disable-pip-version-check 'poetry>=2,<3' uv
  # Without the environment's own Python, which the tests would find first.
  mkdir "$1/bin"
  ln -s ../venv/bin/poetry ../venv/bin/uv "$1/bin"
  ln -s "$(readlink -f "$1/venv/bin/python")" "$1/bin/python"
}
once oldest-python install_oldest_python
once newest-python install_newest_python
once python-managers install_python_managers
export REGREEN_TEST_OLDEST_PYTHON=$tools/oldest-python/oldest REGREEN_TEST_NEWEST_PYTHON=$tools/newest-python/newest
export REGREEN_TEST_PYTHON_MANAGERS=$tools/python-managers

# These come without bytecode, and a sandbox keeps none, so each start would compile pytest again.
for prefix in "$REGREEN_TEST_OLDEST_PYTHON" "$REGREEN_TEST_NEWEST_PYTHON"; do
  [[ -e $prefix/.compiled ]] && continue
  "$prefix/bin/python" -m compileall -q -x '/(tests?|pip|setuptools|idlelib)/' "$prefix"/lib/python3.*/
  touch "$prefix/.compiled"
done
