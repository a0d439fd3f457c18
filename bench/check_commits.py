"""Replays real commits that only mend formatting, lint or types, and has `regreen fix` start from the red parent.

Usage: python3 bench/check_commits.py [--cases N] CHECKOUT...

Each CHECKOUT is a clean clone whose dependencies are installed, and in which `git config replay.test` gives the
test command. A commit is a case if its subject says that it mends such a thing, a check of the files that it edits
fails before it and passes with it, and the tests pass on both sides. That check is named with --check, since old
commits rarely have today's CI files. A case is green if the check and the tests pass once the patch is applied.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import subprocess
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

BINARY = Path(os.environ.get("REGREEN_BIN", Path(__file__).parent / "../target/release/regreen")).resolve()
SUBJECT = re.compile(r"(?i)fmt|format|lint|flake|black|isort|ruff|mypy|clippy|prettier|pep ?8|unused|vet\b")
ACTIVATE = ". .venv/bin/activate && "
# The kind of each check, the extensions that it reads, and its command, to which `{}` adds the files.
CHECKS = [
    ("format", (".py",), "black --check {}"),
    ("format", (".py",), "ruff format --check {}"),
    ("format", (".py",), "isort --check-only {}"),
    ("format", (".js", ".ts"), "npx --no-install prettier --check {}"),
    ("format", (".go",), 'test -z "$(gofmt -l {})"'),
    ("format", (".rs",), "cargo fmt --check"),
    ("other", (".py",), "ruff check {}"),
    ("other", (".py",), "flake8 {}"),
    ("other", (".py",), "mypy {}"),
    ("other", (".js", ".ts"), "npx --no-install eslint {}"),
    ("other", (".go",), "go vet ./..."),
    ("other", (".rs",), "cargo clippy --offline -- -D warnings"),
]


class Checkout:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.test = self.git("config", "replay.test").strip()
        self.prefix = ACTIVATE if self.test.startswith(ACTIVATE) else ""

    def git(self, *args: str) -> str:
        return subprocess.check_output(["git", *args], cwd=self.path, text=True, errors="replace")

    def go_to(self, commit: str) -> None:
        self.git("checkout", "-qf", "--detach", commit)

    def passes(self, command: str) -> bool:
        words = ["timeout", "120", "sh", "-c", self.prefix + command]
        variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.run(words, cwd=self.path, env=variables, capture_output=True).returncode == 0

    def has_tool(self, command: str) -> bool:
        match command.split():
            case ["npx", _, tool, *_]:
                return (self.path / "node_modules/.bin" / tool).exists()
            case [tool, *_] if self.prefix:
                return (self.path / ".venv/bin" / tool).exists()
        return True

    def cases(self, depth: int) -> Iterator[tuple[str, str, str]]:
        """Each commit with the kind of its check and the check itself. Leaves the checkout at its parent."""
        for row in self.git("log", "--no-merges", "--min-parents=1", f"-{depth}", "--format=%h %s").splitlines():
            commit, _, subject = row.partition(" ")
            if SUBJECT.search(subject) and (found := self.mended_check(commit)):
                yield commit, *found

    def mended_check(self, commit: str) -> tuple[str, str] | None:
        edited = self.git("diff", "--name-only", "--diff-filter=M", f"{commit}~", commit).splitlines()
        for kind, extensions, command in CHECKS:
            files = [file for file in edited if file.endswith(extensions)]
            if not files or not self.has_tool(command):
                continue
            check = command.format(shlex.join(files))
            self.go_to(commit)
            if not self.passes(check):
                continue
            self.go_to(f"{commit}~")
            if self.passes(check):
                continue
            self.go_to(commit)
            is_green = self.passes(self.test)
            self.go_to(f"{commit}~")
            return (kind, check) if is_green and self.passes(self.test) else None
        return None

    def fix(self, check: str) -> tuple[str, str]:
        """regreen's status, and what became of the project."""
        flags = ["--dry-run", "--model=none", "--format=json", "--base=HEAD", "--budget=5s", "--no-checks"]
        steps = ["--test", self.test.removeprefix(self.prefix), "--check", check]
        report = json.loads(subprocess.run([BINARY, "fix", *flags, *steps], cwd=self.path, capture_output=True).stdout)
        if not report["patch"]:
            return report["status"], "red"
        subprocess.run(["git", "apply", "-"], cwd=self.path, input=report["patch"].encode(), check=True)
        if not self.passes(self.test):
            return report["status"], "broken"
        return report["status"], "green" if self.passes(check) else "red"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", nargs="+", type=Path, metavar="CHECKOUT")
    parser.add_argument("--cases", type=int, default=4, help="cases to run in each")
    parser.add_argument("--depth", type=int, default=400, help="commits to look at in each")
    args = parser.parse_args()
    totals: Counter[tuple[str, str]] = Counter()
    for path in args.checkouts:
        checkout = Checkout(path)
        if checkout.git("status", "--porcelain", "--untracked-files=no"):
            parser.error(f"{path} has uncommitted changes")
        home = checkout.git("branch", "--show-current").strip() or checkout.git("rev-parse", "HEAD").strip()
        try:
            for commit, kind, check in islice(checkout.cases(args.depth), args.cases):
                status, outcome = checkout.fix(check)
                totals[kind, outcome] += 1
                print(path.name, commit, kind, outcome, status, check[:100], flush=True)
        finally:
            checkout.git("checkout", "-qf", home)
    for (kind, outcome), number in sorted(totals.items()):
        print(kind, outcome, number)


if __name__ == "__main__":
    main()
