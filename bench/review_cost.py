"""Reviews click 8.1.8 to 8.2.0 with an instant scripted model, beside open-code-review.

Usage: python3 bench/review_cost.py [BINARY]

The figures describe the program around the model. Each run starts with empty state, sees no key of the
user's and talks only to loopback.
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from releases import CACHE, CLICK, git, repository
from scripted import BINARY, Model, Run, measure

RIVAL = "@alibaba-group/open-code-review@1.12.4"
ROUNDS = 5
# The tool with which each program's reviewer says that it has nothing to report.
ENDINGS = {"submit_findings": {"findings": []}, "task_done": {"state": "DONE"}}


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
    root, model = repository(CLICK), Model(ENDINGS)

    def review(command: list[str], variables: dict[str, str]) -> tuple[Run, list[bytes]]:
        model.received = []
        return measure(command, root, variables), model.received

    programs = {
        "regreen": ([BINARY, "review", "change", "--fail-on=never", "--format=json"], model.variables),
        "open-code-review 1.12.4": (
            [str(rival_binary()), "review", "--from", "main", "--to", "change", "--format", "json"],
            {"OCR_LLM_URL": f"{model.url}/chat/completions", "OCR_LLM_TOKEN": "scripted", "OCR_LLM_MODEL": "scripted"}
            | {"OCR_USE_ANTHROPIC": "false", "OCR_NO_UPDATE": "1", "OCR_ENABLE_TELEMETRY": "0"},
        ),
    }
    rounds = [[review(*program) for program in programs.values()] for _ in range(ROUNDS)]
    diff = git(root, "diff", "main", "change")
    size, added = len(diff.encode()), list(added_source_lines(diff))
    print(f"{CLICK}: {size:,} bytes of diff, {len(added):,} added source lines; {os.cpu_count()} cores\n")
    print("| | CPU s | Peak MB | Requests | Bytes sent over diff bytes | Added source lines sent |")
    print("|---|---|---|---|---|---|")
    medians = []
    for name, results in zip(programs, zip(*rounds)):
        runs, requests = [run for run, _ in results], results[0][1]
        sent = "\n".join(strings_in([json.loads(body) for body in requests]))
        medians.append(statistics.median(run.cpu for run in runs))
        memory, ratio = max(run.megabytes for run in runs), sum(map(len, requests)) / size
        share = sum(line in sent for line in added) / len(added)
        print(f"| {name} | {medians[-1]:.2f} | {memory:.0f} | {len(requests)} | {ratio:.2f} | {share:.1%} |")
    print(f"\nCPU ratio: {medians[0] / medians[1]:.2f}")


if __name__ == "__main__":
    main()
