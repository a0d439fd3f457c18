"""Times `verify` of each checkout's last commit, in plain runs of its tests.

Usage: python3 bench/real_suites.py BINARY CHECKOUT COMMAND [CHECKOUT COMMAND ...]

COMMAND is the project's own test command. regreen finds that by itself, and starts with no stored results.
"""

from __future__ import annotations

import shlex
import statistics
import sys
from pathlib import Path

from scripted import BINARY, measure

VERIFY = [BINARY, "verify", "--base=HEAD~", "--policy=feature", "--model=none", "--no-checks", "--jobs=1"]

if __name__ == "__main__":
    ratios = []
    print("| Project | A plain run, s | `verify`, in plain runs |\n|---|---|---|")
    for checkout, command in zip(map(Path, sys.argv[2::2]), sys.argv[3::2]):
        plain = measure(shlex.split(command), checkout).seconds
        ratios.append(measure(VERIFY, checkout).seconds / plain)
        print(f"| {checkout.name} | {plain:.0f} | {ratios[-1]:.2f} |", flush=True)
    print(f"| Median | | {statistics.median(ratios):.2f} |")
