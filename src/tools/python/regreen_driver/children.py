"""Follows traced tests into the Python processes that they start.

The processes share one file. Its first line says what to trace, and each later one is a step.
"""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from typing import Any, Optional

from .project import Project

# Names that file. `sitecustomize` looks for it.
VARIABLE = "REGREEN_TRACE"
HOOKS = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
Step = tuple[str, int, int]
Focus = Optional[dict[str, list[int]]]  # noqa: UP045


class Children:
    """The file outlasts a test, as a server that a shared fixture starts does."""

    def __init__(self, project: Project, focus: Focus) -> None:
        self._header = json.dumps([project.root, project.checkouts, focus]).encode() + b"\n"
        self._read_to = 0
        self.file = ""

    def start(self) -> None:
        # A test may clear the temporary folder.
        if not os.path.exists(self.file):
            descriptor, self.file = tempfile.mkstemp(prefix="regreen-steps-")
            self._read_to = os.write(descriptor, self._header)
            os.close(descriptor)
        self._saved = {name: os.environ.get(name) for name in (VARIABLE, "PYTHONPATH")}
        os.environ.update(self._variables(os.environ))
        self._start_process = start_process = subprocess.Popen.__init__

        def start_traced(process: Any, *args: Any, **named: Any) -> None:
            if named.get("env") is not None:
                named["env"] = {**named["env"], **self._variables(named["env"])}
            start_process(process, *args, **named)

        subprocess.Popen.__init__ = start_traced  # type: ignore[method-assign, assignment]

    def stop(self) -> list[Step]:
        subprocess.Popen.__init__ = self._start_process  # type: ignore[method-assign]
        for name, value in self._saved.items():
            os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value
        try:
            with open(self.file, "rb") as file:
                file.seek(self._read_to)
                lines = file.read().split(b"\n")[:-1]
        except OSError:
            return []
        self._read_to += sum(len(line) + 1 for line in lines)
        return [(path, left, reached) for path, left, reached in map(json.loads, lines)]

    def _variables(self, others: Mapping[str, str]) -> dict[str, str]:
        path = others.get("PYTHONPATH")
        return {VARIABLE: self.file, "PYTHONPATH": f"{HOOKS}{os.pathsep}{path}" if path else HOOKS}


def what_to_trace(file: str) -> tuple[Project, Focus]:
    with open(file, "rb") as lines:
        root, checkouts, focus = json.loads(lines.readline())
    return Project(root, checkouts), focus


def open_report(file: str) -> int | None:
    """None if a test has removed the file."""
    try:
        return os.open(file, os.O_WRONLY | os.O_APPEND)
    except OSError:
        return None


def report(descriptor: int, step: Step) -> None:
    """At once, since a pool ends its workers without warning."""
    try:
        os.write(descriptor, json.dumps(step).encode() + b"\n")
    except OSError:
        # A daemon closes every descriptor.
        return
