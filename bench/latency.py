"""Times a whole one-line fix against bare pytest runs, and the judge's static layers on a 500-line patch.

Usage: python3 bench/latency.py [BINARY], with a Python that has pytest first on PATH.
"""

from __future__ import annotations

import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from releases import CLICK, commit, git, repository
from scripted import BINARY, Model, measure

ROUNDS = 9
EXAMPLE = Path(__file__).parent / "../examples/invoice"
EDIT = {"path": "invoice/totals.py", "old_text": "quantity > BULK", "new_text": "quantity >= BULK", "done": True}


def one_line_fix(root: Path) -> None:
    shutil.copytree(EXAMPLE, root)
    commit(root)
    model = Model({"edit_file": EDIT, "submit_verdict": {"approved": True, "reason": "The bound is inclusive."}})
    # A missing pytest exits as a failing test does, and far sooner.
    measure([sys.executable, "-m", "pytest", "--version"], root)
    engines = ["auto", "agent"]
    rounds = [
        [measure([sys.executable, "-m", "pytest", "-q"], root, code=1)]
        + [measure([BINARY, "fix", "--dry-run", "--engine", engine], root, model.variables) for engine in engines]
        for _ in range(ROUNDS)
    ]
    bare, *fixes = (statistics.median(run.seconds for run in runs) for runs in zip(*rounds))
    print(f"A bare pytest run: {bare:.2f} s")
    for engine, seconds, runs in zip(engines, fixes, list(zip(*rounds))[1:]):
        largest = max(run.megabytes for run in runs)
        print(
            f"fix --engine {engine}: {seconds:.2f} s, {seconds / bare:.1f} bare runs, largest process {largest:.0f} MB"
        )


def static_layers(root: Path) -> None:
    """The patch is a real one: the files of a release's change that come nearest to 500 lines together."""
    git(root.parent, "clone", "-q", "--branch", "main", str(repository(CLICK)), str(root))
    total = 0
    rows = [row.split("\t") for row in git(root, "diff", "--numstat", "main", "origin/change", "src").splitlines()]
    for lines, name in sorted(((int(added) + int(removed), name) for added, removed, name in rows), reverse=True):
        if total + lines <= 500:
            total += lines
            git(root, "checkout", "origin/change", "--", name)
    events = root.parent / "events.jsonl"
    for _ in range(ROUNDS):
        # A command with only an exit code is refused after the static layers, and costs no time.
        command = [BINARY, "verify", "--base=HEAD", "--test=true", "--model=none", f"--events={events}"]
        measure(command, root, code=1)
    logged = [json.loads(line) for line in events.read_text().splitlines()]
    times = [event["duration_ms"] for event in logged if event["event"] == "patch_inspected"]
    print(f"The static layers on {total} changed lines of {CLICK}: {statistics.median(times):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        one_line_fix(Path(scratch) / "invoice")
        static_layers(Path(scratch) / "click")
