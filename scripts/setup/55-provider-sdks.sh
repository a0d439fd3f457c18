# The providers' official Python SDKs, whose types our request bodies are checked against. Slow checks only.
install_provider_sdks() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --no-compile --disable-pip-version-check \
    'openai==3.76.1' 'anthropic==2.25.0' 'google-genai==3.12.0' 'ollama==0.6.5'
}
if [[ -n $slow ]]; then
  once provider-sdks install_provider_sdks
  export REGREEN_TEST_SDK_PYTHON=$tools/provider-sdks/bin/python
fi
