"""Runs a real coding agent's command against a scripted model that writes `mended.txt`.

The model does so only if standard input reached it. Run this in a network namespace of its own, where the
agent can reach nothing else.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

COMMAND, EXPECTED = sys.argv[1:]
FILE = Path("mended.txt").resolve()
WRITE = {"file_path": str(FILE), "content": "mended\n"}


def messages(is_due):
    block = {"type": "tool_use", "id": "toolu_1", "name": "Write", "input": {}}
    delta = {"type": "input_json_delta", "partial_json": json.dumps(WRITE)}
    if not is_due:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{is_due}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if is_due else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(is_due):
    arguments = json.dumps({"cmd": f"echo mended > {FILE.name}"})
    item = {"type": "function_call", "call_id": "call_1", "name": "exec_command", "arguments": arguments}
    if not is_due:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "resp_1"}},
    ]


def gemini(is_due):
    part = {"functionCall": {"name": "write_file", "args": WRITE}} if is_due else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def chat(is_due):
    delta = {"role": "assistant", "content": f"{FILE.name}\n```\nmended\n```\n" if is_due else "Done."}
    return [{"id": "1", "object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta}]}]


class Model(BaseHTTPRequestHandler):
    asked = 0

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        formats = {"/messages": messages, "/responses": responses, "streamGenerate": gemini, "/chat/": chat}
        answer = next((answer for mark, answer in formats.items() if mark in self.path), None)
        if not answer:
            return self.send_error(404)
        Model.asked += 1
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in answer(EXPECTED in body and not FILE.exists() and Model.asked < 5):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
url = f"http://127.0.0.1:{server.server_port}"
with tempfile.TemporaryDirectory() as home:
    settings = {
        ".codex/config.toml": 'model = "scripted"\nmodel_provider = "scripted"\n'
        f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{url}/v1"\n',
        ".gemini/settings.json": json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}}),
    }
    for name, text in settings.items():
        (Path(home) / name).parent.mkdir()
        (Path(home) / name).write_text(text)
    variables = {
        **dict.fromkeys(["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OPENAI_API_KEY", "GEMINI_MODEL"], "scripted"),
        **dict.fromkeys(["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OPENAI_API_BASE"], url),
        "AIDER_MODEL": "openai/scripted",
        "AIDER_SHOW_MODEL_WARNINGS": "false",
        "LITELLM_LOCAL_MODEL_COST_MAP": "true",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "HOME": home,
        "PATH": os.environ["PATH"],
    }
    sys.exit(subprocess.run(COMMAND, shell=True, env=variables, timeout=180).returncode)
