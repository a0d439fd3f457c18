"""Line and branch coverage of the project's own code."""

from __future__ import annotations

import dis
import itertools
import os
import sys
import threading
from types import CodeType, FrameType
from typing import Any

from . import children
from .project import Project

Steps = dict[tuple[int, int], int]
# A function is let go once it has run this many lines without taking a new step.
STALE_AFTER = 20_000


class Tracer:
    def __init__(self, project: Project, focus: children.Focus = None) -> None:
        self._project = project
        self._focus = {path: set(lines) for path, lines in focus.items()} if focus else None
        # By id, since hashing a code object is slow. The object is kept so that its id stays its own.
        self._paths: dict[int, tuple[str | None, CodeType]] = {}
        self._steps: dict[str, Steps] = {}
        self._credit: dict[int, list[int]] = {}
        self._clock = itertools.count()
        self._children = children.Children(project, focus)
        self._follows_children = False
        # Set in a child process, which has no other way to tell its steps.
        self._report: int | None = None
        self.steps_of_children: list[children.Step] = []
        os.register_at_fork(after_in_child=self._carry_on_in_fork)

    def start(self, with_children: bool = True) -> None:
        self._steps, self._credit = {}, {}
        self._follows_children = with_children
        if with_children:
            self._children.start()
        threading.settrace(self._enter)
        sys.settrace(self._enter)

    def stop(self) -> list[children.Step]:
        """Each step as path, line left and line reached, the latest last. 0 is outside the function."""
        sys.settrace(None)
        threading.settrace(None)  # type: ignore[arg-type, unused-ignore]
        timed = [(at, path, step) for path, steps in list(self._steps.items()) for step, at in list(steps.items())]
        self.steps_of_children = self._children.stop() if self._follows_children else []
        self._follows_children = False
        return [(path, *step) for _, path, step in sorted(timed)] + self.steps_of_children

    @classmethod
    def start_in_child(cls) -> None:
        file = os.environ[children.VARIABLE]
        if (report := children.open_report(file)) is not None:
            tracer = cls(*children.what_to_trace(file))
            tracer._report = report
            tracer.start(with_children=False)

    def _carry_on_in_fork(self) -> None:
        if self._follows_children:
            self._report, self._follows_children = children.open_report(self._children.file), False

    def _path(self, code: CodeType) -> str | None:
        path = self._project.source(code.co_filename)
        if path and self._focus is not None:
            lines = self._focus.get(path, set())
            return path if any(line in lines for _, line in dis.findlinestarts(code)) else None
        return path

    def _enter(self, frame: FrameType, _event: str, _arg: Any) -> Any:
        code = frame.f_code
        known = self._paths.get(id(code))
        if known is None:
            known = self._paths[id(code)] = (self._path(code), code)
        if known[0] is None:
            return None
        credit = self._credit.setdefault(id(code), [STALE_AFTER])
        if credit[0] <= 0:
            return None
        path = known[0]
        steps, clock, last = self._steps.setdefault(path, {}), self._clock, 0

        def follow(frame: FrameType, event: str, _arg: Any) -> Any:
            nonlocal last
            if event != "exception":
                step = (last, (frame.f_lineno or 0) if event == "line" else 0)
                if step in steps:
                    credit[0] -= 1
                else:
                    credit[0] = STALE_AFTER
                    if self._report is not None:
                        children.report(self._report, (path, *step))
                steps[step], last = next(clock), step[1]
                if credit[0] <= 0:
                    frame.f_trace_lines = False
            return follow

        return follow
