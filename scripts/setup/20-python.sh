# A Python environment, first on PATH, for the sample projects and the linters. Most of the tests' time goes
# into starting pytest, which takes a third longer in a Python built without optimisation, as pyenv's is.
/usr/bin/python3 -c 'import ensurepip' 2>/dev/null || need python3-venv python3-venv
need "$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" python3-dev

install_python() {
  /usr/bin/python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check 'pytest>=8.3,<10' 'django<6' setuptools ruff 'mypy<2'
}
once venv install_python
export REGREEN_TEST_VENV=$tools/venv PATH=$tools/venv/bin:$PATH

# Apart, since pytest would load the plug-in at each start.
install_xdist() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check 'pytest>=8.3,<10' pytest-xdist
}
once xdist install_xdist
export REGREEN_TEST_XDIST=$tools/xdist
