"""Line and branch coverage of the project's own code."""

from __future__ import annotations

import dis
import itertools
import sys
import threading
from types import CodeType, FrameType
from typing import Any

from .project import Project

Steps = dict[tuple[int, int], int]
# A function is let go once it has run this many lines without taking a new step.
STALE_AFTER = 20_000


class Tracer:
    def __init__(self, project: Project, focus: dict[str, list[int]] | None = None) -> None:
        self._project = project
        self._focus = {path: set(lines) for path, lines in focus.items()} if focus else None
        # By id, since hashing a code object is slow. The object is kept so that its id stays its own.
        self._paths: dict[int, tuple[str | None, CodeType]] = {}
        self._steps: dict[str, Steps] = {}
        self._credit: dict[int, list[int]] = {}
        self._clock = itertools.count()

    def start(self) -> None:
        self._steps, self._credit = {}, {}
        threading.settrace(self._enter)
        sys.settrace(self._enter)

    def stop(self) -> list[tuple[str, int, int]]:
        """Each step as path, line left and line reached, the latest last. 0 is outside the function."""
        sys.settrace(None)
        threading.settrace(None)  # type: ignore[arg-type, unused-ignore]
        timed = [(at, path, step) for path, steps in list(self._steps.items()) for step, at in list(steps.items())]
        return [(path, *step) for _, path, step in sorted(timed)]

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
        steps, clock, last = self._steps.setdefault(known[0], {}), self._clock, 0

        def follow(frame: FrameType, event: str, _arg: Any) -> Any:
            nonlocal last
            if event != "exception":
                step = (last, (frame.f_lineno or 0) if event == "line" else 0)
                credit[0] = credit[0] - 1 if step in steps else STALE_AFTER
                steps[step], last = next(clock), step[1]
                if credit[0] <= 0:
                    frame.f_trace_lines = False
            return follow

        return follow
