"""Prints the open Python faults as JSON: each file before and after its fix, and the faulty lines."""

from __future__ import annotations

import json
from pathlib import Path

import corpus
from corpus import Case

MANIFESTS = ["faults.json", "mined.json"]


def describe(case: Case) -> dict[str, str | int]:
    files, first = corpus.pristine(case), case["lines_b"][0]
    return {
        "faulty": corpus.reverted(case, files, [case])[case["file"]].decode(),
        "fixed": files[case["file"]].decode(),
        "first": first,
        "last": first + case["lines_a"][1] - case["lines_a"][0],
    }


def main() -> None:
    cases = [case for name in MANIFESTS for case in json.loads((Path(__file__).parent / name).read_text())["cases"]]
    print(json.dumps([describe(case) for case in cases if case.get("set", "open") == "open"]))


if __name__ == "__main__":
    main()
