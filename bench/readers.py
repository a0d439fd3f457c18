"""Gives each reader of a project's files, and of its tools' output, 90 kB and ten times that.

Usage: python3 bench/readers.py [BINARY [ROW ...]]. A row is chosen by any part of its name.

The figure is CPU time, less that of the same job on one entry. Files are also tried past their limit of 1 MiB.
"""

from __future__ import annotations

import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from releases import commit
from scripted import BINARY, measure

USUAL_BYTES = 90_000
ROUNDS = 3
READ_THE_PLAN = ("doctor", "--quick")
HEAR_TESTS = ("fix", "--engine=none", "--test=cat output")
HEAR_A_CHECK = ("fix", "--engine=none", "--test=true", "--check=cat output; exit 1")
PYTHON_PROJECT = {"pyproject.toml": '[project]\nname = "shop"\n', "test_shop.py": "def test_shop():\n    pass\n"}


@dataclass
class Reader:
    """A file of `head`, then `entry` over and over with `%` counting up, then `tail` with `%` as their number."""

    name: str
    file: str
    head: str
    entry: str
    tail: str = ""
    job: tuple[str, ...] = READ_THE_PLAN
    exit_code: int = 0

    def seconds(self, size: int) -> float:
        count = max(1, size // len(self.entry.replace("%", "00000")))
        entries = "".join(self.entry.replace("%", f"{number:05}") for number in range(count))
        files = PYTHON_PROJECT | {self.file: self.head + entries + self.tail.replace("%", str(count))}
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch)
            for name, text in files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_text(text)
            commit(root)
            runs = [measure([BINARY, *self.job], root, code=self.exit_code) for _ in range(ROUNDS)]
        return statistics.median(run.cpu for run in runs)


READERS = [
    Reader(
        "GitHub workflow",
        ".github/workflows/ci.yml",
        "on: push\njobs:\n",
        "  job%:\n    runs-on: ubuntu-latest\n    steps:\n      - run: ./build % && ruff check .\n",
    ),
    Reader("GitLab CI", ".gitlab-ci.yml", "", "job%:\n  script:\n    - ./build %\n    - ruff check .\n"),
    Reader(
        "pre-commit config",
        ".pre-commit-config.yaml",
        "repos:\n- repo: local\n  hooks:\n",
        "  - {id: hook%, entry: ruff check, language: system, files: '^part%/'}\n",
    ),
    Reader("Package scripts", "package.json", '{"scripts": {', '"task%": "node build.js %",\n', '"test": "true"}}'),
    Reader("One shell script", ".gitlab-ci.yml", "job:\n  script: |\n", "    ./build % && ruff check .\n"),
    Reader("tox.ini", "tox.ini", "[testenv]\ncommands = pytest\n", "[testenv:part%]\ncommands = pytest part%\n"),
    Reader(
        "noxfile.py", "noxfile.py", "import nox\n", "\n@nox.session\ndef part_%(session):\n    session.run('pytest')\n"
    ),
    Reader("Makefile", "Makefile", "test:\n\tpytest\n", "PART% = part%\npart%: $(PART%).c\n\tcc $(PART%).c\n"),
    Reader("TAP", "output", "TAP version 13\n", "ok - adds the row %\n", "1..%\n", job=HEAR_TESTS),
    Reader(
        "A check's problems", "output", "", "test_shop.py:1:1: E501 part_% is long\n", job=HEAR_A_CHECK, exit_code=1
    ),
]

if __name__ == "__main__":
    print("| Reader | CPU s at 90 kB | At 900 kB | Ratio | At 9 MB, refused |\n|---|---|---|---|---|")
    for reader in READERS:
        if sys.argv[2:] and not any(row in reader.name for row in sys.argv[2:]):
            continue
        least = reader.seconds(0)
        usual, large = (reader.seconds(USUAL_BYTES * scale) - least for scale in (1, 10))
        ratio = f"{large / usual:.0f}" if usual >= 0.02 else "too quick to tell"
        refused = f"{reader.seconds(USUAL_BYTES * 100) - least:.2f}" if reader.job == READ_THE_PLAN else ""
        print(f"| {reader.name} | {usual:.2f} | {large:.2f} | {ratio} | {refused} |", flush=True)
