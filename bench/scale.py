"""Runs jobs of the usual size and of ten times that, and gives the ratios of their time and memory.

Usage: python3 bench/scale.py [BINARY], with a Python that has pytest first on PATH.
"""

from __future__ import annotations

import shutil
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


JOBS: dict[str, Callable[[Path, int], list[str]]] = {
    "`review` of 10,000 and 100,000 new lines": large_change,
    "`fix` among 10,000 and 100,000 files": many_files,
    "`fix` with 2,000 and 20,000 tests": many_tests,
    "`verify` of an edit in a file of 1 and 10 MB": large_file,
}

if __name__ == "__main__":
    model = Model({"submit_findings": {"findings": []}, "submit_verdict": {"approved": True, "reason": "It holds."}})
    print("| Job | Seconds | Ratio | Largest process, MB | Ratio |\n|---|---|---|---|---|")
    for name, prepare in JOBS.items():
        runs = []
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as scratch:
                root = Path(shutil.copytree(EXAMPLE, Path(scratch) / "project"))
                commit(root)
                runs.append(measure([BINARY, *prepare(root, scale)], root, model.variables))
        small, large = runs
        time = f"{small.seconds:.1f}, {large.seconds:.1f} | {large.seconds / small.seconds:.1f}"
        memory = f"{small.megabytes:.0f}, {large.megabytes:.0f} | {large.megabytes / small.megabytes:.1f}"
        print(f"| {name} | {time} | {memory} |", flush=True)
