"""Reviews every tracked file of each checkout as new code, and lists what is taken for a secret.

Usage: python3 bench/secret_alarms.py BINARY CHECKOUT...

Public projects hold no live secrets, so each finding is a false alarm or a credential made for a test.
"""

from __future__ import annotations

import json
import sys
import tempfile
from pathlib import Path

from releases import git
from scripted import BINARY, measure


def alarms(checkout: Path) -> tuple[int, list[str]]:
    """The lines that were reviewed, and the findings among them."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        git(root, "clone", "-q", "--shared", str(checkout.resolve()), ".")
        git(root, "checkout", "-q", "--orphan", "all-new")
        command = [BINARY, "review", "--staged", "--model=none", "--fail-on=never", "--format=json"]
        report = json.loads(measure(command, root).output)
        reviewed = [root / file["path"] for file in report["files"] if file["reviewed"]]
        lines = sum(file.read_bytes().count(b"\n") for file in reviewed if file.is_file())
    secrets = [finding for finding in report["findings"] if finding["rule"] == "secret"]
    return lines, ["{severity} {file}:{line}: {message}".format(**finding) for finding in secrets]


if __name__ == "__main__":
    total_lines = total_findings = 0
    for checkout in map(Path, sys.argv[2:]):
        lines, findings = alarms(checkout)
        print(f"{checkout.name}: {len(findings)} in {lines:,} lines", *findings, sep="\n  ", flush=True)
        total_lines, total_findings = total_lines + lines, total_findings + len(findings)
    print(f"All: {total_findings} in {total_lines:,} lines")
