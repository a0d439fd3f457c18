# The toolchains and test frameworks that the runners are tried against.
need go golang-go
need npm nodejs npm

install_npm_packages() {
  npm install --prefix "$1" --silent --no-audit --no-fund jest@30 mocha@11 vitest@4
}
once npm install_npm_packages
export REGREEN_TEST_NODE_MODULES=$tools/npm/node_modules

install_nextest() { cargo install --quiet --locked --root "$1" cargo-nextest; }
if ! cargo nextest --version &>/dev/null; then
  once nextest install_nextest
  export PATH=$tools/nextest/bin:$PATH
fi

# A sandbox reads Go's build cache but leaves nothing in it, so compile the standard library's part here.
go build testing testing/internal/testdeps
