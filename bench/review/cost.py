"""Reviews click 8.1.8 to 8.2.0 with an instant scripted model, beside open-code-review.

Usage: python3 bench/review/cost.py [BINARY]

The figures describe the program around the model. Each run starts with empty state, sees no key of the
user's and talks only to loopback.
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from releases import CACHE, Pair, bare_environment, git_diff, repository

CLICK = Pair("Python", "pypi", "click", "8.1.8", "8.2.0")
RIVAL = "@alibaba-group/open-code-review@1.12.4"
ROUNDS = 5
# The tool with which each program's reviewer says that it has nothing to report.
ENDINGS = {"submit_findings": {"findings": []}, "task_done": {"state": "DONE"}}

received: list[bytes] = []


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        received.append(body)
        offered = [tool["function"]["name"] for tool in json.loads(body).get("tools", [])]
        calls = [
            {"id": "call_1", "type": "function", "function": {"name": name, "arguments": json.dumps(ENDINGS[name])}}
            for name in offered
            if name in ENDINGS
        ]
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
    cpu: float
    megabytes: float
    requests: list[bytes]


def measure(command: list[str], variables: dict[str, str], root: Path) -> Run:
    """CPU includes child processes such as git; memory is the largest single process."""
    received.clear()
    with tempfile.TemporaryDirectory() as home:
        figures = Path(home) / "figures"
        # A process forked from this one would inherit its peak memory, so GNU time stands between.
        timed = ["time", "-f", "%U %S %M", "-o", str(figures), *command]
        environment = bare_environment(Path(home)) | variables | {"REGREEN_STATE": home}
        done = subprocess.run(timed, cwd=root, env=environment, capture_output=True, text=True)
        if done.returncode or not received:
            sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
        user, system, kilobytes = map(float, figures.read_text().split())
    return Run(user + system, kilobytes * 1024 / 1e6, list(received))


def rival_binary() -> Path:
    """The native program, without the Node launcher that would add to its cost and look for updates."""
    folder = CACHE / "open-code-review"
    if not (folder / "node_modules").exists():
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(folder), RIVAL], check=True)
    return next(folder.glob("node_modules/@alibaba-group/ocr-*/bin/opencodereview"))


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def added_source_lines(diff: str) -> Iterator[str]:
    in_source = False
    for line in diff.splitlines():
        if line.startswith("+++ "):
            in_source = line.endswith(".py")
        elif in_source and line.startswith("+") and line[1:].strip():
            yield line[1:]


def main() -> None:
    binary = Path(sys.argv[1] if len(sys.argv) > 1 else "target/release/regreen").resolve()
    root, server = repository(CLICK), ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/v1"
    programs = {
        "regreen": (
            [str(binary), "review", "change", "--model=openai/scripted", "--fail-on=never", "--format=json"],
            {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "scripted"},
        ),
        "open-code-review 1.12.4": (
            [str(rival_binary()), "review", "--from", "main", "--to", "change", "--format", "json"],
            {"OCR_LLM_URL": f"{url}/chat/completions", "OCR_LLM_TOKEN": "scripted", "OCR_LLM_MODEL": "scripted"}
            | {"OCR_USE_ANTHROPIC": "false", "OCR_NO_UPDATE": "1", "OCR_ENABLE_TELEMETRY": "0"},
        ),
    }
    rounds = [[measure(*program, root) for program in programs.values()] for _ in range(ROUNDS)]
    diff = git_diff(root)
    size, added = len(diff.encode()), list(added_source_lines(diff))
    print(f"{CLICK}: {size:,} bytes of diff, {len(added):,} added source lines; {os.cpu_count()} cores\n")
    print("| | CPU s | Peak MB | Requests | Bytes sent over diff bytes | Added source lines sent |")
    print("|---|---|---|---|---|---|")
    medians = []
    for name, runs in zip(programs, zip(*rounds)):
        requests = runs[0].requests
        sent = "\n".join(strings_in([json.loads(body) for body in requests]))
        medians.append(statistics.median(run.cpu for run in runs))
        memory, ratio = max(run.megabytes for run in runs), sum(map(len, requests)) / size
        share = sum(line in sent for line in added) / len(added)
        print(f"| {name} | {medians[-1]:.2f} | {memory:.0f} | {len(requests)} | {ratio:.2f} | {share:.1%} |")
    print(f"\nCPU ratio: {medians[0] / medians[1]:.2f}")


if __name__ == "__main__":
    main()
