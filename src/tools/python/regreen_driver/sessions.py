"""One run of a framework, which reports to a file of its own. A run that the tests start is no session."""

from __future__ import annotations

import itertools
import json
import os
import sys
from typing import TYPE_CHECKING, Any

from .project import Project

if TYPE_CHECKING:
    from .dependencies import Dependencies
    from .recorder import Recorder
    from .server import Server

VARIABLES = ("REGREEN_HOOKS", "PATH", "PYTHONPATH")


class Process:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        with open(os.path.join(folder, "orders.json"), encoding="utf-8") as file:
            self.orders: dict[str, Any] = json.load(file)
        self.project = Project(self.orders["root"], self.orders["checkouts"])
        self.serials = itertools.count()
        self.session: Session | None = None
        self.early_recorder: Recorder | None = None
        self.dependencies: Dependencies | None = None

    def new_recorder(self) -> Recorder:
        from .recorder import Recorder

        path = os.path.join(self.folder, "sessions", f"{os.getpid()}-{next(self.serials)}.python")
        orders = {**self.orders, "session": os.devnull if self.orders["serve"] else path}
        return Recorder(self.project, orders, self.dependencies)


class Session:
    def __init__(self, process: Process) -> None:
        self.process, self.orders = process, process.orders
        self.recorder, process.early_recorder = process.early_recorder or process.new_recorder(), None
        self.server: Server | None = None
        if self.orders["serve"]:
            from . import server

            self.server = server.Server(self.recorder)
        self.saved = {name: os.environ[name] for name in VARIABLES if name in os.environ}
        for name, value in self.saved.items():
            others = [entry for entry in value.split(os.pathsep) if not entry.startswith(process.folder)]
            if others and name != "REGREEN_HOOKS":
                os.environ[name] = os.pathsep.join(others)
            else:
                del os.environ[name]

    def let_children_report(self) -> None:
        os.environ.update(self.saved)

    def close(self) -> None:
        """A script may go on to start another framework."""
        self.let_children_report()
        self.process.session = None


process: Process


def prepare(folder: str) -> None:
    global process
    process = Process(folder)
    process.project.redirect_imports()
    sparing = process.orders["sparing"]
    if sparing["trace"] and sys.implementation.name == "cpython":
        from .dependencies import Dependencies

        process.dependencies = Dependencies(process.project, sparing["writes"])
    # Only pytest says when it starts to load the project. Others may have done so before they are imported.
    if process.orders["coverage"] and not process.orders["expects_pytest"]:
        process.early_recorder = process.new_recorder()
        process.early_recorder.start_loading()


def begin() -> Session | None:
    if process.session:
        return None
    process.session = Session(process)
    return process.session
