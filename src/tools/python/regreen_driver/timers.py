"""Ends a test that will not end by itself."""

from __future__ import annotations

import os
import signal
from types import FrameType

from .project import Project


class Hung(BaseException):
    """Not an Exception, so that the code under test is unlikely to swallow it."""


class Watch:
    """Raises `Hung` in the main thread, and ends the process if that does not help."""

    MAX_IGNORED = 20
    # How long a test that still makes progress may run on, in seconds of CPU.
    MAX_EXTENSION = 2.0

    def __init__(self, project: Project) -> None:
        self._project = project
        self._armed = False
        self._raised = 0
        self._limit = self._extension = 0.0
        self._entry: FrameType | None = None

    def start_wall(self, seconds: float) -> None:
        self._armed, self._raised, self._limit = True, 0, seconds
        signal.signal(signal.SIGALRM, self._expire)
        signal.setitimer(signal.ITIMER_REAL, seconds, 0.05)
        self._arm_backstop()

    def install(self) -> None:
        """Comes before `start_cpu`, which is called too often to set handlers itself."""
        signal.signal(signal.SIGALRM, self._expire)
        signal.signal(signal.SIGPROF, self._tick)

    def start_cpu(self, seconds: float, wall: float) -> None:
        """CPU time does not stretch on a busy machine, so the limit can be tight."""
        self._armed, self._raised, self._limit, self._extension, self._entry = True, 0, seconds, 0.0, None
        signal.setitimer(signal.ITIMER_PROF, seconds / 2, seconds / 2)
        signal.setitimer(signal.ITIMER_REAL, wall, 0.05)
        self._arm_backstop()

    def stop(self) -> None:
        self._armed, self._entry = False, None
        for timer in (signal.ITIMER_PROF, signal.ITIMER_REAL, signal.ITIMER_VIRTUAL):
            signal.setitimer(timer, 0)

    def _arm_backstop(self) -> None:
        # Python runs no handler during a long call into C; this signal's default action ends the process.
        signal.setitimer(signal.ITIMER_VIRTUAL, 2 * self._limit + 0.03)

    def _tick(self, number: int, frame: FrameType | None) -> None:
        """A mended test may run far longer than it did while it failed early, so progress buys time."""
        entry, caller = None, frame
        while caller:
            if self._project.source(caller.f_code.co_filename):
                entry = caller
            caller = caller.f_back
        self._extension += self._limit / 2
        if (entry is not None and entry is self._entry) or self._extension > self._limit + self.MAX_EXTENSION:
            self._expire(number, frame)
        self._entry = entry or self._entry
        self._arm_backstop()

    def _expire(self, _number: int, _frame: FrameType | None) -> None:
        if self._armed:
            self._raised += 1
            if self._raised > self.MAX_IGNORED:
                os._exit(70)
            raise Hung(f"the test was still running after {self._limit:.3g}s")
