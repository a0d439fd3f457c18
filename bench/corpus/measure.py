#!/usr/bin/env python3
"""Run regreen on every fault of a manifest: a line a case, then the totals.

fix      exact: the top patch is the maintainers' fix. passing: it passes their tests.
         applied: the status was `fixed`. applied_right: exact, or listed in equivalent.json.
         located: one of the first five suspects is within two lines of the fault.
         speedup: candidates a second of the whole run, over fresh runs of one failing test a second.
         peak_mb: regreen's own memory. cost: US dollars, with --model.
culprit  named: on a branch of several hunks, the faulty one alone is blamed.
verify   approved: the maintainers' own fix passes the judge.

The faults of histories.json need --checkouts, and only `fix` takes them. --set closed is for a finished design.
"""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import corpus
import histories
from corpus import Case

HERE = Path(__file__).parent
BINARY = Path(os.environ.get("REGREEN_BIN", HERE / "../../target/release/regreen")).resolve()
Figures = dict[str, float]
SUMMARIES: dict[str, Any] = {"seconds": statistics.median, "speedup": statistics.median, "peak_mb": max}
# With fewer candidates than this, a run's time says nothing about their rate.
ENOUGH_CANDIDATES = 200


def regreen(tree: Path, *args: str) -> tuple[Any, float]:
    """The report, and the peak memory of regreen's own process in MB."""
    peak = 0.0
    with tempfile.TemporaryFile() as out:
        with subprocess.Popen([BINARY, *args, "--quiet", "--format", "json"], cwd=tree, stdout=out) as run:
            while run.poll() is None:
                with contextlib.suppress(OSError):
                    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{run.pid}/status").read_text())
                    peak = int(found[1]) * 1024 / 1e6 if found else peak
                time.sleep(0.02)
        out.seek(0)
        return json.load(out), peak


def touches_fault(case: Case, file: str, first: int, last: int) -> bool:
    start = case["lines_b"][0]
    end = start + case["lines_a"][1] - case["lines_a"][0]
    return bool(file == case["file"] and first <= end + 2 and last >= start - 2)


def fingerprint(patch: str) -> str:
    """Names a patch in equivalent.json, which holds no third-party code."""
    changed = [line for line in patch.splitlines() if line.startswith(("+", "-"))]
    return hashlib.sha256("\n".join(changed).encode()).hexdigest()[:12]


def fresh_run_seconds(case: Case, tree: Path) -> float:
    corpus.pytest(tree, case["failing"][0])  # Warms the bytecode cache.
    start = time.monotonic()
    corpus.pytest(tree, case["failing"][0])
    return time.monotonic() - start


def fix(case: Case, tree: Path, flags: list[str]) -> Figures:
    kind = histories if "checkout" in case else corpus
    kind.make(case, tree)
    fresh = fresh_run_seconds(case, tree) if kind is corpus else None
    start = time.monotonic()
    result, peak = regreen(tree, "fix", *flags)
    seconds = time.monotonic() - start
    if result["status"] == "suggested":
        subprocess.run(["git", "apply"], cwd=tree, input=result["patch"].encode(), check=True)
    score = kind.score(case, tree)["result"] if result["status"] in ("fixed", "suggested") else None
    applied, tried = result["status"] == "fixed", result["metrics"]["candidates"]
    equivalent = json.loads((HERE / "equivalent.json").read_text())["patches"].get(case["id"], {})
    right = score == "exact" or fingerprint(result["patch"] or "") in equivalent
    if applied and not right:
        print(f"{case['id']}: applied {fingerprint(result['patch'])}\n{result['patch']}", file=sys.stderr)
    figures = {
        "exact": score == "exact",
        "passing": score in ("exact", "passes"),
        "applied": applied,
        "applied_exact": applied and score == "exact",
        "applied_right": applied and right,
        "located": any(touches_fault(case, s["file"], s["line"], s["line"]) for s in result["suspects"][:5]),
        "errors": result["status"] in ("error", "already_green") or score == "fails",
        "seconds": seconds,
        "peak_mb": peak,
    }
    if fresh and tried >= ENOUGH_CANDIDATES:
        figures["speedup"] = tried * fresh / seconds
    if usage := result["usage"]:
        # An unknown price must not add up to a known total.
        figures |= {
            "tokens": usage["total_tokens"],
            "cost": float("nan") if usage["total_cost"] is None else usage["total_cost"],
        }
    return figures


def culprit(case: Case, tree: Path, flags: list[str]) -> Figures:
    corpus.make(case, tree, history=True)
    blamed = regreen(tree, "fix", "--engine", "none", "--base", "main", *flags)[0]["culprits"]
    return {"named": [touches_fault(case, c["file"], c["line_start"], c["line_end"]) for c in blamed] == [True]}


def verify(case: Case, tree: Path, flags: list[str]) -> Figures:
    corpus.make(case, tree)
    corpus.write(tree, {case["file"]: corpus.pristine(case)[case["file"]]})
    return {"approved": regreen(tree, "verify", "--base", "HEAD", *flags)[0]["approved"]}


def total(rows: list[Figures]) -> Figures:
    totals: Figures = {"cases": len(rows)}
    for name in dict.fromkeys(name for row in rows for name in row):
        totals[name] = SUMMARIES.get(name, sum)([row[name] for row in rows if name in row])
    if totals.get("applied"):
        totals["precision"] = totals["applied_right"] / totals["applied"]
    return totals


def main() -> int:
    modes = {"fix": fix, "culprit": culprit, "verify": verify}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=modes)
    parser.add_argument("--manifest", type=Path, default=HERE / "faults.json")
    parser.add_argument("--set", choices=["open", "closed"], default="open")
    parser.add_argument("--checkouts", type=Path, default=Path(), metavar="DIR", help="as histories.py describes")
    parser.add_argument("--only", default="", help="cases whose id holds this text")
    parser.add_argument("--model", default="none", help="PROVIDER/NAME, with its key in the environment")
    parser.add_argument("--min", action="append", default=[], metavar="NAME=N", help="exit 1 below this total")
    parser.epilog = "Any other flag, such as --engine=agent or --max-cost=0.5, goes to regreen."
    args, flags = parser.parse_known_args()

    rows = []
    for case in json.loads(args.manifest.read_text())["cases"]:
        if args.only in case["id"] and case.get("set", "open") == args.set:
            if "checkout" in case:
                case["checkout"] = args.checkouts.resolve() / case["checkout"]
            with tempfile.TemporaryDirectory() as folder:
                try:
                    rows.append(modes[args.mode](case, Path(folder), ["--model", args.model, *flags]))
                except (OSError, ValueError, KeyError, subprocess.SubprocessError) as error:
                    print(f"{case['id']}: {error!r}", file=sys.stderr)
                    rows.append({"errors": 1})
            print(case["id"], *(f"{name}={value:.4g}" for name, value in rows[-1].items()), flush=True)

    totals = total(rows)
    print(*(f"{name}={value:.4g}" for name, value in totals.items()))
    short = any(totals.get(name, 0) < float(least) for name, least in (pair.split("=") for pair in args.min))
    return int(short or not rows or totals.get("errors", 0) > 0)


if __name__ == "__main__":
    sys.exit(main())
