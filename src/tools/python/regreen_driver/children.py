"""Follows a traced test into the Python processes that it starts. They write their steps to one file."""

from __future__ import annotations

import json
import os
import tempfile

from .project import Project

# `sitecustomize` looks for it.
VARIABLE = "REGREEN_TRACE"
Step = tuple[str, int, int]


class Children:
    def __init__(self, project: Project) -> None:
        descriptor, self.file = tempfile.mkstemp(prefix="regreen-steps-")
        os.close(descriptor)
        self._saved = {name: os.environ.get(name) for name in (VARIABLE, "PYTHONPATH")}
        hooks = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [hooks, self._saved["PYTHONPATH"]]))
        os.environ[VARIABLE] = json.dumps([project.root, project.original_root, self.file])

    def close(self) -> list[Step]:
        for name, value in self._saved.items():
            os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value
        try:
            with open(self.file, encoding="utf-8") as file:
                lines = file.read().split("\n")[:-1]
            os.remove(self.file)
        except OSError:
            # A test may clear the temporary folder.
            return []
        return [(path, left, reached) for path, left, reached in map(json.loads, lines)]


def open_report(file: str) -> int | None:
    """None if the test that started this process is over."""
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
