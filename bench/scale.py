"""Runs jobs of the usual size and of ten times that, and gives the ratios of their time and memory.

Usage: python3 bench/scale.py [BINARY [ROW ...]], with a Python that has pytest first on PATH.
The rows are large_change, many_files, many_tests, large_file, large_patch and own_time.
"""

from __future__ import annotations

import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from latency import EXAMPLE
from releases import commit
from scripted import BINARY, Model, measure


def functions(count: int, first: int = 0) -> str:
    """Five lines and about 100 bytes each."""
    return "".join(
        f"def rate_{number}(amount, limit):\n    if amount > limit:\n        return {number}\n    return amount\n\n"
        for number in range(first, first + count)
    )


def large_change(root: Path, scale: int) -> list[str]:
    for number in range(20 * scale):
        (root / f"invoice/rates_{number}.py").write_text(functions(100, 100 * number))
    return ["review"]


def many_files(root: Path, scale: int) -> list[str]:
    for number in range(10_000 * scale):
        folder = root / f"modules/part_{number // 500}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"module_{number}.py").write_text(functions(1, number % 500))
    commit(root)
    return ["fix", "--dry-run"]


def many_tests(root: Path, scale: int) -> list[str]:
    for number in range(20 * scale):
        tests = "".join(f"def test_{row}():\n    assert line_total({row}, 1) == {row}\n\n" for row in range(100))
        (root / f"tests/test_rows_{number}.py").write_text(f"from invoice.totals import line_total\n\n{tests}")
    commit(root)
    return ["fix", "--dry-run"]


def large_file(root: Path, scale: int) -> list[str]:
    file = root / "invoice/rates.py"
    file.write_text(functions(10_000 * scale))
    commit(root)
    file.write_text(file.read_text().replace("amount > limit", "amount >= limit", 1))
    return ["verify", "--base=HEAD", "--policy=feature"]


def large_patch(root: Path, scale: int) -> list[str]:
    for number in range(20 * scale):
        (root / f"invoice/rates_{number}.py").write_text(functions(550, 550 * number))
    return ["verify", "--base=HEAD", "--policy=feature"]


def own_time(root: Path) -> None:
    """What 100,000 files add to a job. pytest is kept from looking at them, so that the time is regreen's own."""
    with (root / "pyproject.toml").open("a") as config:
        config.write('\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n')
    commit(root)
    totals = root / "invoice/totals.py"
    faulty = totals.read_text()

    def seconds(*command: str) -> float:
        return statistics.median(measure(list(command), root).seconds for _ in range(3))

    def jobs() -> dict[str, float]:
        fix = seconds(BINARY, "fix", "--dry-run", "--model=none")
        totals.write_text(faulty.replace("quantity > BULK", "quantity >= BULK"))
        verify = seconds(BINARY, "verify", "--base=HEAD", "--model=none")
        totals.write_text(faulty)
        return {"fix": fix, "verify": verify}

    alone = jobs()
    many_files(root, 10)
    status = seconds("git", "status")
    for job, among_files in jobs().items():
        added = among_files - alone[job]
        print(f"100,000 files add {added:.1f} s to `{job}`: {added / status:.1f} times `git status` ({status:.2f} s)")


def example(scratch: str) -> Path:
    root = Path(shutil.copytree(EXAMPLE, Path(scratch) / "project"))
    commit(root)
    return root


JOBS: dict[str, Callable[[Path, int], list[str]]] = {
    "`review` of 10,000 and 100,000 new lines": large_change,
    "`fix` among 10,000 and 100,000 files": many_files,
    "`fix` with 2,000 and 20,000 tests": many_tests,
    "`verify` of an edit in a file of 1 and 10 MB": large_file,
    "`verify` of 1 and 10 MB of new code": large_patch,
}

if __name__ == "__main__":
    model = Model({"submit_findings": {"findings": []}, "submit_verdict": {"approved": True, "reason": "It holds."}})
    print("| Job | Seconds | Ratio | Largest process, MB | Ratio |\n|---|---|---|---|---|")
    rows = sys.argv[2:]
    for name, prepare in JOBS.items():
        if rows and prepare.__name__ not in rows:
            continue
        runs = []
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as scratch:
                root = example(scratch)
                runs.append(measure([BINARY, *prepare(root, scale)], root, model.variables))
        small, large = runs
        time = f"{small.seconds:.1f}, {large.seconds:.1f} | {large.seconds / small.seconds:.1f}"
        memory = f"{small.megabytes:.0f}, {large.megabytes:.0f} | {large.megabytes / small.megabytes:.1f}"
        print(f"| {name} | {time} | {memory} |", flush=True)
    if not rows or "own_time" in rows:
        with tempfile.TemporaryDirectory() as scratch:
            own_time(example(scratch))
