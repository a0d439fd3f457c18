"""Makes faults in published JavaScript, Rust and Go packages, at run time.

A real fault is one small hunk put back as it was in an earlier release. A seeded one is one operator or number
changed at random, from a fixed seed. Either is kept only if the package still builds and a test then fails.
"""

from __future__ import annotations

import difflib
import json
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from releases import CACHE, commit, download, git, unpack

FAULTS_A_PROJECT = 5
MAX_REAL = 2
MAX_HUNK_LINES = 4
MAX_HUNKS_TRIED = 10
SWAPS = {
    " < ": " <= ", " <= ": " < ", " > ": " >= ", " >= ": " > ", " + ": " - ", " - ": " + ", " * ": " / ",
    " == ": " != ", " != ": " == ", " === ": " !== ", " !== ": " === ", " && ": " || ", " || ": " && ",
    " 0": " 1", " 1": " 2", " true": " false", " false": " true",
}  # fmt: skip


@dataclass(frozen=True)
class Toolchain:
    registry: str
    prepare: str
    test: str
    failure: str
    """Finds a failing test's name in the output."""
    test_one: str
    """Builds what is needed and runs the test called NAME; for JavaScript, that is its file."""


TOOLCHAINS = {
    "JavaScript": Toolchain(
        "npm",
        "npm pkg delete devDependencies scripts && npm pkg set scripts.test='node --test' && npm install --silent",
        "node --test --test-reporter=tap",
        r"location: '(?:.*?/)?(test/[^:']+)",
        "node --test NAME",
    ),
    "Rust": Toolchain(
        "crates",
        "cargo generate-lockfile",
        "cargo test --offline --tests",
        r"test (\S+) \.\.\. FAILED",
        "cargo test --offline --tests -- --exact NAME",
    ),
    "Go": Toolchain(
        "debian",
        "[ -e go.mod ] || go mod init MODULE",
        "go test -vet=off .",
        r"--- FAIL: (\w+)",
        "go test -vet=off -count=1 -run '^NAME$' .",
    ),
}


@dataclass(frozen=True)
class Project:
    language: str
    name: str
    version: str
    sources: str
    """Globs."""
    older: str = ""
    folder: str = ""


@dataclass(frozen=True)
class Fault:
    kind: str
    file: str
    text: str
    test: str = ""


def shell(command: str, root: Path) -> tuple[int, str]:
    done = subprocess.run(["timeout", "60", "sh", "-c", command], cwd=root, capture_output=True, errors="replace")
    return done.returncode, done.stdout + done.stderr


def fetch(project: Project, version: str, into: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        archive = download(TOOLCHAINS[project.language].registry, project.name, version, Path(scratch))
        unpack(archive, project.folder, Path(scratch) / "files")
        into.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["cp", "-R", Path(scratch) / "files" / project.folder, into], check=True)


def sources(project: Project, root: Path) -> Iterator[tuple[str, list[str], int]]:
    """Each file's name and lines, and how many of those come before its own tests."""
    for path in sorted(path for glob in project.sources.split() for path in root.glob(glob)):
        if not path.stem.endswith("_test"):
            lines = path.read_text().splitlines(keepends=True)
            yield str(path.relative_to(root)), lines, (lines + ["#[cfg(test)]\n"]).index("#[cfg(test)]\n")


def is_code(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(("//", "/*", "*", "#"))


def reverted_hunks(project: Project, root: Path) -> Iterator[Fault]:
    with tempfile.TemporaryDirectory() as scratch:
        fetch(project, project.older, Path(scratch) / "older")
        older = {name: lines for name, lines, _ in sources(project, Path(scratch) / "older")}
    for name, lines, end in sources(project, root):
        old = older.get(name, lines)
        for tag, a1, a2, b1, b2 in difflib.SequenceMatcher(None, old, lines, autojunk=False).get_opcodes():
            is_small = max(a2 - a1, b2 - b1) <= MAX_HUNK_LINES
            if tag != "equal" and is_small and b2 <= end and any(map(is_code, lines[b1:b2])):
                yield Fault("real", name, "".join(lines[:b1] + old[a1:a2] + lines[b2:]))


def seeded_swaps(project: Project, root: Path) -> Iterator[Fault]:
    places = [
        (name, lines, row, found)
        for name, lines, end in sources(project, root)
        for row in range(end)
        if is_code(lines[row])
        for found in re.finditer("|".join(re.escape(it) + ("" if it[-1] == " " else r"\b") for it in SWAPS), lines[row])
    ]
    random.Random(1).shuffle(places)
    for name, lines, row, found in places:
        line = lines[row][: found.start()] + SWAPS[found[0]] + lines[row][found.end() :]
        yield Fault("seeded", name, "".join([*lines[:row], line, *lines[row + 1 :]]))


def failing(faults: Iterator[Fault], toolchain: Toolchain, root: Path) -> Iterator[Fault]:
    for fault in faults:
        (root / fault.file).write_text(fault.text)
        code, output = shell(toolchain.test, root)
        git(root, "checkout", "-q", fault.file)
        # A name that is no longer defined breaks the program as a build error would.
        if code != 124 and (test := re.search(toolchain.failure, output)) and "ReferenceError" not in output:
            yield Fault(fault.kind, fault.file, fault.text, test[1])


def prepare(project: Project) -> tuple[Path, list[Fault]]:
    """A repository whose tag `good` is the release, and its faults. Both are cached."""
    root = CACHE / "faults" / f"{project.name}-{project.version}".replace("/", "-")
    record, toolchain = root.with_name(f"{root.name}.json"), TOOLCHAINS[project.language]
    if not record.exists():
        subprocess.run(["rm", "-rf", root], check=True)
        fetch(project, project.version, root)
        (root / ".gitignore").write_text("target\nnode_modules\n")
        for command in (toolchain.prepare.replace("MODULE", project.folder.partition("src/")[2]), toolchain.test):
            code, output = shell(command, root)
            if code:
                raise SystemExit(f"{project.name}: `{command}` failed:\n{output}")
        commit(root)
        git(root, "tag", "good")
        hunks = islice(reverted_hunks(project, root), MAX_HUNKS_TRIED if project.older else 0)
        faults = list(islice(failing(hunks, toolchain, root), MAX_REAL))
        faults += islice(failing(seeded_swaps(project, root), toolchain, root), FAULTS_A_PROJECT - len(faults))
        record.write_text(json.dumps([asdict(fault) for fault in faults]))
    return root, [Fault(**fields) for fields in json.loads(record.read_text())]
