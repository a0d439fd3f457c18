"""Times `verify`, the stop hook and `fix` on a slow suite, in plain runs of that suite, beside pytest-testmon.

Usage: python3 bench/slow_suite.py [BINARY [ROW ...]], with a Python that has pytest first on PATH.
The rows are verify, hook, testmon and fix.

The suite is twenty modules behind one package that imports them all, each with half a second of tests. They
sleep, so that a busy machine does not stretch them. Everything runs with one job.
"""

from __future__ import annotations

import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from releases import CACHE, commit, git
from scripted import BINARY, measure

MODULES = 20
ROUNDS = 3
TESTMON = "pytest-testmon==2.1.3"
PYTEST = ["-m", "pytest", "-q", "-p", "no:cacheprovider"]
MODULE = """\
def fee_{n}(weight):
    if weight >= 10:
        return weight * {rate}
    return {rate}
"""
TEST = """

def test_a_weight_of_{weight}():
    time.sleep(0.1)
    assert shop.fee_{n}({weight}) == {fee}
"""

Timings = Iterator[tuple[str, float]]


def create(root: Path) -> None:
    for folder in ("shop", "tests"):
        (root / folder).mkdir(parents=True)
    (root / ".gitignore").write_text("__pycache__/\n.testmondata*\n")
    (root / "pyproject.toml").write_text('[tool.pytest.ini_options]\npythonpath = ["."]\n')
    (root / "shop/__init__.py").write_text("".join(f"from .zone_{n} import fee_{n}\n" for n in range(MODULES)))
    for n in range(MODULES):
        rate = n + 2
        (root / f"shop/zone_{n}.py").write_text(MODULE.format(n=n, rate=rate))
        tests = [TEST.format(n=n, weight=w, fee=w * rate if w >= 10 else rate) for w in (1, 9, 10, 11, 40)]
        (root / f"tests/test_zone_{n}.py").write_text("import time\n\nimport shop\n" + "".join(tests))
    commit(root)
    git(root, "checkout", "-qb", "change")


def replace(root: Path, module: int, old: str, new: str) -> None:
    file = root / f"shop/zone_{module}.py"
    file.write_text(file.read_text().replace(old, new))


def rewrite(root: Path, module: int) -> None:
    """An edit to one function that changes no result."""
    replace(root, module, "weight >= 10", "10 <= weight")


def verify(root: Path) -> Timings:
    rewrite(root, 7)
    yield "`verify` of a green change", measure([BINARY, "verify", "--base=main", "--jobs=1"], root).seconds


def hook(root: Path) -> Timings:
    home = root.parent / "home"
    home.mkdir()

    def stop(expected: str) -> float:
        run = measure([BINARY, "hook", "stop", "--jobs=1"], root, {"HOME": str(home), "REGREEN_STATE": str(home)})
        if expected not in run.output:
            sys.exit(f"the hook answered {run.output}")
        return run.seconds

    rewrite(root, 3)
    yield "The hook's first stop", stop("{}")
    rewrite(root, 7)
    yield "The hook after an edit to one function", stop("{}")
    (root / "README.md").write_text("Fees go by weight.\n")
    yield "The hook after an edit to prose", stop("{}")
    replace(root, 12, ">=", ">")
    yield "The hook after an edit that breaks a test", stop("test_a_weight_of_10")


def testmon(root: Path) -> Timings:
    folder = CACHE / TESTMON
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", TESTMON], check=True)
    command = [str(folder / "bin/python"), "-m", "pytest", "-q", "--testmon"]
    measure(command, root)
    rewrite(root, 7)
    yield f"{TESTMON} after an edit to one function", measure(command, root).seconds


def fix(root: Path) -> Timings:
    # In the user's own change its repair would only be suggested.
    git(root, "checkout", "-q", "main")
    replace(root, 7, ">=", ">")
    git(root, "commit", "-qam", "Change a bound")
    yield "`fix` of a one-token fault", measure([BINARY, "fix", "--model=none", "--jobs=1"], root).seconds


ROWS: dict[str, Callable[[Path], Timings]] = {row.__name__: row for row in (verify, hook, testmon, fix)}

if __name__ == "__main__":
    ratios: dict[str, list[float]] = {}
    plain_runs = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as scratch:
            original = Path(scratch) / "original"
            create(original)
            plain_runs.append(measure([sys.executable, *PYTEST], original).seconds)
            for row in sys.argv[2:] or ROWS:
                for name, seconds in ROWS[row](shutil.copytree(original, Path(scratch) / row / "project")):
                    ratios.setdefault(name, []).append(seconds / plain_runs[-1])
    print(f"A plain run: {statistics.median(plain_runs):.1f} s\n\n| | In plain runs |\n|---|---|")
    for name, values in ratios.items():
        print(f"| {name} | {statistics.median(values):.2f} |")
