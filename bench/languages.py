"""Runs search on faults in JavaScript, Rust and Go: a line a fault, then a table.

Usage: python3 bench/languages.py [BINARY [LANGUAGE...]]

Exact: the top patch restores the release, but for white space. Speed-up: candidates a second while search runs,
its builds included, over edits a second when each is written, built and run against the failing test.
"""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from faults import TOOLCHAINS, Fault, Project, prepare, shell
from releases import commit, git
from scripted import BINARY

PROJECTS = [
    Project("JavaScript", "@fastify/merge-json-schemas", "0.2.1", "index.js lib/*.js", older="0.1.0"),
    Project("JavaScript", "json-schema-ref-resolver", "2.0.1", "index.js", older="1.0.1"),
    Project("Rust", "strsim", "0.11.1", "src/*.rs", older="0.10.0"),
    Project("Rust", "semver", "1.0.23", "src/*.rs", older="1.0.0"),
    Project(
        "Go",
        "golang-github-dustin-go-humanize-dev",
        "",
        "*.go",
        folder="share/gocode/src/github.com/dustin/go-humanize",
    ),
    Project(
        "Go",
        "golang-github-mattn-go-shellwords-dev",
        "",
        "shellwords.go",
        folder="share/gocode/src/github.com/mattn/go-shellwords",
    ),
]
BUDGET = "15s"


@dataclass
class Result:
    kind: str
    status: str
    exact: bool
    speedup: float


def seconds_by_hand(project: Project, root: Path, fault: Fault) -> float:
    times = []
    for _ in range(4):
        # A comment is the cheapest edit that makes the toolchain build again.
        (root / fault.file).write_text(f"{fault.text}// {time.time_ns()}\n")
        started = time.monotonic()
        shell(TOOLCHAINS[project.language].test_one.replace("NAME", fault.test), root)
        times.append(time.monotonic() - started)
    return min(times)


def seconds_searching(log: str) -> float:
    events = [json.loads(line) for line in log.splitlines()]
    start = next(at for at, event in enumerate(events) if event.get("message", "").startswith("Searching"))
    end = next(event for event in events[start + 1 :] if event["event"] not in ("note", "warning"))
    return (datetime.fromisoformat(end["time"]) - datetime.fromisoformat(events[start]["time"])).total_seconds()


def run(project: Project, root: Path, fault: Fault) -> Result:
    git(root, "reset", "-q", "--hard", "good")
    good, by_hand = (root / fault.file).read_text(), seconds_by_hand(project, root, fault)
    (root / fault.file).write_text(fault.text)
    # On the main branch, so that history gives no hint.
    commit(root)
    with tempfile.NamedTemporaryFile("r") as log:
        # An old release may fail today's linters, which is not the fault that was made.
        flags = ["--dry-run", "--model=none", "--no-checks", f"--budget={BUDGET}"]
        flags += ["--format=json", "--quiet", f"--events={log.name}"]
        report = json.loads(subprocess.run([BINARY, "fix", *flags], cwd=root, stdout=subprocess.PIPE).stdout)
        if report["status"] in ("error", "already_green", "flaky"):
            sys.exit(f"{project.name}: {report['summary']}")
        rate = report["metrics"]["candidates"] / seconds_searching(log.read())
    if report["patch"]:
        subprocess.run(["git", "apply"], cwd=root, input=report["patch"].encode(), check=True)
    exact = "".join((root / fault.file).read_text().split()) == "".join(good.split())
    print(f"{project.name} {fault.kind} {fault.file}: {report['status']}, {exact=},", end=" ")
    print(f"{rate:.0f} a second against {1 / by_hand:.1f}, {report['metrics']['duration_ms'] / 1000:.0f} s", flush=True)
    return Result(fault.kind, report["status"], exact, rate * by_hand)


def main() -> None:
    results: dict[str, list[Result]] = {}
    for project in PROJECTS:
        if project.language in (sys.argv[2:] or TOOLCHAINS):
            root, faults = prepare(project)
            results.setdefault(project.language, []).extend(run(project, root, fault) for fault in faults)
    print("\n| Language | Exact, of real | Exact, of seeded | Exact, of applied | Median speed-up |")
    print("|---|---|---|---|---|")
    for language, rows in results.items():
        groups = [[row for row in rows if word in (row.kind, row.status)] for word in ("real", "seeded", "fixed")]
        shares = " | ".join(f"{sum(row.exact for row in group)} of {len(group)}" for group in groups)
        print(f"| {language} | {shares} | {statistics.median(row.speedup for row in rows):.0f} |")


if __name__ == "__main__":
    main()
