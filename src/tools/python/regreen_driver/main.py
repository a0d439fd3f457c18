"""The entry point: reads its orders from a JSON file and hands over to the test framework."""

from __future__ import annotations

import importlib.util
import json
import os
import sys

from .project import Project
from .recorder import Orders, Recorder


def load(path: str) -> tuple[Orders, Recorder]:
    with open(path, encoding="utf-8") as file:
        orders: Orders = json.load(file)
    project = Project(orders["root"], orders["original_root"])
    project.redirect_imports()
    return orders, Recorder(project, orders)


def main() -> int:
    orders, recorder = load(sys.argv.pop())
    # As with `python -m`, the working directory comes first, and this package's folder is not there.
    sys.path[:] = [entry or os.getcwd() for entry in sys.path[1:]]
    if sys.version_info < (3, 9):  # noqa: UP036
        recorder.write(kind="unusable", why="old_python")
        return 2
    server = None
    if orders["serve"]:
        from .server import Server

        server = Server(recorder)
    if orders["framework"] != "unittest" and importlib.util.find_spec("pytest"):
        from . import with_pytest

        return with_pytest.main(orders, recorder, server)
    if orders["framework"] == "pytest":
        recorder.write(kind="unusable", why="no_pytest")
        return 2
    from . import with_unittest

    return with_unittest.main(orders, recorder, server)
