# The toolchains and test frameworks that the runners are tried against.
need go golang-go

# Debian 12 has Node.js 18, which the frameworks below have left behind.
install_node() { conda_forge "$1/env" 'nodejs>=22'; }
if ! { command -v npm && node -e 'process.exit(Number(parseInt(process.versions.node) < 20))'; } &>/dev/null; then
  once node install_node
  export PATH=$tools/node/env/bin:$PATH
fi

install_npm_packages() {
  npm install --prefix "$1" --silent --no-audit --no-fund jest@30 mocha@11 vitest@4
}
once npm install_npm_packages
export REGREEN_TEST_NODE_MODULES=$tools/npm/node_modules

install_nextest() { conda_forge "$1/env" cargo-nextest; }
if ! cargo nextest --version &>/dev/null; then
  once nextest install_nextest
  export PATH=$tools/nextest/env/bin:$PATH
fi

# A sandbox reads Go's build cache but leaves nothing in it, so compile the standard library's part here.
go build testing testing/internal/testdeps
