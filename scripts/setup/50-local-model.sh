# A real llama.cpp server with a tiny model named "local", on loopback. Slow checks only.
[[ -n $slow ]] || return 0

model_port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
model_log=$(mktemp)
setsid scripts/local-model "$model_port" &>"$model_log" &
model_job=$!
stop_model() {
  kill -- "-$model_job" 2>/dev/null || true
  wait "$model_job" || true
  rm -f "$model_log"
}
on_exit stop_model

need curl curl
export REGREEN_TEST_MODEL_URL=http://127.0.0.1:$model_port
[[ -e $tools/../local-model/smollm2-135m-q8.gguf ]] || say "installing the local model"
until curl --silent --fail --noproxy '*' --output /dev/null "$REGREEN_TEST_MODEL_URL/health"; do
  [[ -e /proc/$model_job ]] || { tail "$model_log" >&2; say "the local model did not start"; exit 1; }
  sleep 0.2
done
