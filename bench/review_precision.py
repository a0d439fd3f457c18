"""Runs the checks that need no model on release-to-release diffs, and counts their false findings.

Usage: python3 bench/review_precision.py [BINARY]

A finding is false unless review_labels.json says why it is true. Exits 1 on a false critical finding, or on one
false finding in 2,000 changed lines.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

from releases import CLICK, Pair, git, repository
from scripted import BINARY, measure

PAIRS = [
    CLICK,
    Pair("Python", "pypi", "werkzeug", "2.3.8", "3.1.3"),
    Pair("Python", "pypi", "httpx", "0.25.0", "0.28.1"),
    Pair("Python", "pypi", "sqlite-utils", "3.30", "3.38"),
    Pair("JavaScript", "npm", "express", "4.18.2", "5.1.0"),
    Pair("JavaScript", "npm", "undici", "6.19.8", "7.2.0"),
    Pair("JavaScript", "npm", "knex", "2.3.0", "3.1.0"),
    Pair("TypeScript", "npm", "rxjs", "7.0.0", "7.8.1", "src"),
    Pair("TypeScript", "npm", "@tanstack/query-core", "4.36.1", "5.59.0", "src"),
    Pair("Rust", "crates", "ureq", "2.6.2", "2.12.1"),
    Pair("Rust", "crates", "rusqlite", "0.29.0", "0.32.1"),
    Pair("Go", "conda", "go", "1.22.12", "1.24.13", "go/src/net/http"),
    Pair("Java", "npm", "@capacitor/android", "4.0.0", "6.2.0"),
    Pair("Java", "npm", "react-native-svg", "13.4.0", "15.8.0", "android"),
]


def main() -> int:
    labels = json.loads(Path(__file__).with_name("review_labels.json").read_text())["true"]
    lines, found, false = 0, 0, []
    print("| Language | Releases | Changed lines | Findings | False |\n|---|---|---|---|---|")
    for pair in PAIRS:
        root = repository(pair)
        command = [BINARY, "review", "change", "--model=none", "--fail-on=never", "--format=json"]
        report = json.loads(measure(command, root).output)
        # Vendored, generated and lock files would flatter the rate.
        reviewed = {file["path"] for file in report["files"] if file["reviewed"]}
        changed = sum(count for path, count in changed_lines(root).items() if path in reviewed)
        wrong = [finding for finding in report["findings"] if finding["fingerprint"] not in labels]
        print(f"| {pair.language} | {pair} | {changed:,} | {len(report['findings'])} | {len(wrong)} |")
        lines, found = lines + changed, found + len(report["findings"])
        false += [finding | {"package": pair.name} for finding in wrong]
    print(f"| | All | {lines:,} | {found} | {len(false)} |\n")
    for finding in false:
        print("{fingerprint} {severity} {rule} {package} {file}:{line}: {message}".format(**finding))
    return int(any(finding["severity"] == "critical" for finding in false) or len(false) * 2000 >= lines)


def changed_lines(root: Path) -> dict[str, int]:
    fields, counts = iter(git(root, "diff", "--numstat", "-z", "main", "change").split("\0")[:-1]), {}
    for record in fields:
        added, removed, path = record.split("\t", 2)
        if not path:
            _, path = next(fields), next(fields)
        counts[path] = 0 if added == "-" else int(added) + int(removed)
    return counts


if __name__ == "__main__":
    sys.exit(main())
