# The coding agents that the manual has recipes for. They need no account: the tests give them a scripted
# model, in a network namespace that reaches nothing else. Slow checks only.
install_coding_agents() {
  conda_forge "$1/env" nodejs=22
  PATH=$1/env/bin:$PATH npm install --global --prefix "$1/env" --silent --no-audit --no-fund \
    @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0
}
install_aider() { UV_TOOL_DIR=$1 UV_TOOL_BIN_DIR=$1/bin "$REGREEN_TEST_PACKAGING/uv" tool install --quiet aider-chat==0.86.2; }
if [[ -n $slow ]]; then
  once coding-agents install_coding_agents
  once aider install_aider
  export REGREEN_TEST_CODING_AGENTS=$tools/coding-agents/env/bin:$tools/aider/bin
fi
