# The toolchains and test frameworks that the runners are tried against.
need go golang-go

# Debian 12 has Node.js 18, which the frameworks below have left behind.
install_node() { conda_forge "$1/env" 'nodejs>=22'; }
if ! { command -v npm && node -e 'process.exit(Number(parseInt(process.versions.node) < 20))'; } &>/dev/null; then
  once node install_node
  export PATH=$tools/node/env/bin:$PATH
fi

install_npm_packages() {
  npm install --prefix "$1" --silent --no-audit --no-fund ava@6 jest@30 mocha@11 tape@5 vitest@4
}
once npm install_npm_packages
export REGREEN_TEST_NODE_MODULES=$tools/npm/node_modules

# The oldest versions that projects are still seen to pin.
install_old_npm_packages() {
  npm install --prefix "$1" --silent --no-audit --no-fund ava@3 jest@26 mocha@5 nyc@10 tape@4 vitest@0.34
}
install_old_pytests() {
  for version in 4 6; do
    "$REGREEN_TEST_OLDEST_PYTHON/bin/python" -m venv "$1/$version"
    "$1/$version/bin/pip" install --quiet --disable-pip-version-check "pytest==$version.*"
  done
}
if [[ -n $slow ]]; then
  once old-npm install_old_npm_packages
  once old-pytests install_old_pytests
  export REGREEN_TEST_OLD_NODE_MODULES=$tools/old-npm/node_modules
  export REGREEN_TEST_PYTEST_4=$tools/old-pytests/4 REGREEN_TEST_PYTEST_6=$tools/old-pytests/6
fi

install_nextest() { conda_forge "$1/env" cargo-nextest; }
if ! cargo nextest --version &>/dev/null; then
  once nextest install_nextest
  export PATH=$tools/nextest/env/bin:$PATH
fi

# A sandbox reads Go's build cache but leaves nothing in it, so compile and vet the standard library's part
# here, as `go test` does.
warm_go() (
  cd "$(mktemp -d)"
  trap 'rm -rf "$PWD"' EXIT
  echo 'package p; import "testing"; func Test(*testing.T) {}' >p_test.go
  go test p_test.go >/dev/null
)
warm_go
