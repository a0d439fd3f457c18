"""An instant model on loopback, and a way to measure a program that talks to it."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from releases import bare_environment

BINARY = str(Path(sys.argv[1] if sys.argv[1:] else "target/release/regreen").resolve())


class Model(ThreadingHTTPServer):
    """Calls the first tool of `calls` that a request offers, with the arguments given there."""

    def __init__(self, calls: dict[str, Any]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.calls = calls
        self.received: list[bytes] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.variables = {"REGREEN_MODEL": "openai/scripted", "OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "scripted"}
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append(body)
        offered = [tool["function"]["name"] for tool in json.loads(body).get("tools", [])]
        calls = [
            {"id": "call_1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for name, arguments in self.server.calls.items()
            if name in offered
        ][:1]
        message = {"role": "assistant", **({"content": None, "tool_calls": calls} if calls else {"content": "[]"})}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        reply = json.dumps({"id": "1", "object": "chat.completion", "choices": [choice], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_: Any) -> None:
        pass


@dataclass
class Run:
    seconds: float
    cpu: float
    """Child processes included."""
    megabytes: float
    """The largest single process, which may be a child."""
    output: str


def measure(command: list[str], root: Path, variables: dict[str, str] | None = None, code: int = 0) -> Run:
    """Runs with empty state and none of the user's keys, and insists on the exit code."""
    with tempfile.TemporaryDirectory() as home:
        figures = Path(home) / "figures"
        # A process forked from this one would inherit its peak memory, so GNU time stands between.
        timed = ["time", "-q", "-f", "%U %S %M", "-o", str(figures), *command]
        environment = bare_environment(Path(home)) | {"REGREEN_STATE": home} | (variables or {})
        started = time.monotonic()
        done = subprocess.run(timed, cwd=root, env=environment, input="", capture_output=True, text=True)
        seconds = time.monotonic() - started
        if done.returncode != code:
            sys.exit(f"{command} exited {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        user, system, kilobytes = map(float, figures.read_text().split())
    return Run(seconds, user + system, kilobytes * 1024 / 1e6, done.stdout)
