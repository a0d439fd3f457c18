# The official MCP client, pre-commit, and the linters for workflows, scripts and man pages.
need mandoc mandoc
need col bsdextrautils
need curl curl

install_integration_tools() {
  python3 -m venv "$1/venv"
  "$1/venv/bin/pip" install --quiet --disable-pip-version-check --no-compile \
    'mcp>=2.4,<3' 'pre-commit>=4,<5' check-jsonschema pyyaml graphql-core
  conda_forge "$1/linters" actionlint shellcheck zizmor
}
once integrations install_integration_tools
export REGREEN_TEST_INTEGRATIONS=$tools/integrations

# For the slow checks: a browser, GitHub's descriptions of its API, and what builds and installs the wheel.
install_github_descriptions() {
  npm install --prefix "$1" --silent --no-audit --no-fund --ignore-scripts @octokit/openapi @octokit/graphql-schema
}
install_packaging_tools() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check 'maturin>=1.9,<2' pipx uv
}
if [[ -n $slow ]]; then
  need minisign minisign
  need chromium chromium fonts-dejavu-core
  "$tools/integrations/venv/bin/pip" install --quiet --disable-pip-version-check playwright
  once github-descriptions install_github_descriptions
  once packaging install_packaging_tools
  export REGREEN_TEST_GITHUB_DESCRIPTIONS=$tools/github-descriptions REGREEN_TEST_PACKAGING=$tools/packaging/bin
fi
