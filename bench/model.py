"""Measures a model as regreen's fixer and reviewer on the fault corpus: a line a fault, then the totals.

Usage: python3 bench/model.py --model PROVIDER/NAME [--only TEXT] [--limit N] [flags for regreen, as --max-cost=0.5]

mended   `fix --engine agent` applied a patch that passes the maintainers' tests. exact: it is their own fix.
found    in a review of the change that brings the fault in, a finding of the model's lies within two lines of it.
false    the model's critical and major findings on the maintainers' fix. Some may be true of the code around it.
errors   runs that did not finish. They count as neither mended nor found, and make the exit code 1.

Each fault takes three runs, each with its own --max-cost. The faults are public, so a model may have seen their fixes.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from corpus import corpus

HERE = Path(__file__).parent
BINARY = Path(os.environ.get("REGREEN_BIN", HERE / "../target/release/regreen")).resolve()
NEAR = 2


@dataclass
class Tally:
    mended: int = 0
    exact: int = 0
    found: int = 0
    false: int = 0
    errors: int = 0
    tokens: int = 0
    cost: float = 0.0
    """In US dollars; not a number where a price is unknown."""

    def __add__(self, other: Tally) -> Tally:
        return Tally(*(getattr(self, field.name) + getattr(other, field.name) for field in fields(self)))

    def __str__(self) -> str:
        counts = " ".join(f"{name}={value}" for name, value in vars(self).items() if name != "cost")
        return f"{counts} cost=" + (f"${self.cost:.2f}" if self.cost >= 0 else "unknown")


@dataclass
class Trial:
    case: corpus.Case
    tree: Path
    flags: list[str]
    tally: Tally

    def regreen(self, *args: str) -> Any:
        command = [str(BINARY), *args, *self.flags, "--quiet", "--format", "json"]
        done = subprocess.run(command, cwd=self.tree, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if not done.stdout:
            sys.exit(done.stderr)
        report = json.loads(done.stdout)
        if done.returncode not in (0, 1) or report.get("status") == "already_green":
            self.tally.errors += 1
            print(f"{self.case['id']}: {args[0]}: {report.get('errors') or report.get('summary')}", file=sys.stderr)
        if usage := report.get("usage"):
            self.tally.tokens += usage["total_tokens"]
            self.tally.cost += float("nan") if usage["total_cost"] is None else usage["total_cost"]
        return report

    def review(self, before: bytes, after: bytes) -> list[Any]:
        """The model's findings on a change of the faulty file, in a history that does not give the answer away."""
        corpus.write(self.tree, {self.case["file"]: before})
        author = ["-c", "user.name=Developer", "-c", "user.email=dev@example.com"]
        corpus.run("git", "-C", self.tree, *author, "commit", "--all", "--amend", "--no-edit",
                   GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")  # fmt: skip
        corpus.write(self.tree, {self.case["file"]: after})
        findings = self.regreen("review", "--base", "HEAD", "--no-cache").get("findings", [])
        return [finding for finding in findings if finding["rule"] == "model"]

    def is_at_fault(self, finding: Any) -> bool:
        first = self.case["lines_b"][0]
        last = first + self.case["lines_a"][1] - self.case["lines_a"][0]
        if finding["file"] != self.case["file"] or finding["line"] is None:
            return False
        return bool(finding["line"] <= last + NEAR and (finding["end_line"] or finding["line"]) >= first - NEAR)

    def run(self) -> Tally:
        case, tally = self.case, self.tally
        corpus.make(case, self.tree)
        faulty, fixed = (self.tree / case["file"]).read_bytes(), corpus.pristine(case)[case["file"]]
        if self.regreen("fix", "--engine", "agent").get("status") == "fixed":
            result = corpus.score(case, self.tree)["result"]
            tally.mended, tally.exact = int(result != "fails"), int(result == "exact")
            corpus.run(BINARY, "-C", self.tree, "undo")
        tally.found = int(any(map(self.is_at_fault, self.review(fixed, faulty))))
        tally.false = sum(it["severity"] in ("critical", "major") for it in self.review(faulty, fixed))
        return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", required=True, help="PROVIDER/NAME, with its key in the environment")
    parser.add_argument("--manifest", type=Path, default=HERE / "corpus/faults.json")
    parser.add_argument("--only", default="", help="faults whose id holds this text")
    parser.add_argument("--limit", type=int, help="at most this many faults")
    args, flags = parser.parse_known_args()
    cases = [case for case in json.loads(args.manifest.read_text())["cases"] if args.only in case["id"]][: args.limit]
    if not cases:
        parser.error(f"no fault of {args.manifest} is chosen")
    if not BINARY.is_file():
        parser.error(f"{BINARY} is missing; run `cargo build --release`, or set REGREEN_BIN")

    total = Tally()
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            tally = Trial(case, Path(folder), ["--model", args.model, *flags], Tally()).run()
        print(case["id"], tally, flush=True)
        total += tally
    print(f"faults={len(cases)} {total}")
    return int(total.errors > 0)


if __name__ == "__main__":
    sys.exit(main())
