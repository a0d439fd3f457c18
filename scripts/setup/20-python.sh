# A Python environment, first on PATH, for the sample projects and the linters.
install_python() {
  python3 -c 'import ensurepip' 2>/dev/null || need python3-venv python3-venv
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check 'pytest>=8.3,<10' pytest-xdist 'django<6' ruff 'mypy<2'
}
once python install_python
export PATH=$tools/python/bin:$PATH
