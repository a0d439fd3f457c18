"""Runs single tests as fast as each one allows, having first measured what it allows."""

from __future__ import annotations

import contextlib
import importlib
import time
import traceback
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from .forks import in_fork
from .live import Live
from .recorder import Recorder
from .tracing import Tracer

Line = tuple[str, int]
# Limits on a test's CPU time: never less than the floor, and this many times what it took.
CPU_FLOOR = 0.016
CPU_FACTOR = 6


class Framework(Protocol):
    def ids(self) -> list[str]: ...

    def has(self, test: str) -> bool: ...

    def run(self, tests: list[str]) -> None:
        """Runs tests the framework's own way, reporting to the recorder."""

    def has_short_cut(self, test: str) -> bool: ...

    def attempt(self, test: str, short_cut: bool) -> bool:
        """Whether the test passes. It may raise instead of saying no."""


class Profile(NamedTuple):
    """How a test behaves on the unedited code."""

    short_cut: bool
    cpu_limit: float
    wall_limit: float
    # For a failing test: the lines that it runs, and those of them that it skips when it runs again.
    lines: set[Line]
    first_time_only: set[Line]
    # Those that it runs in other processes, where an edit in memory may not reach.
    in_children: set[Line]


class SingleTestRunner:
    def __init__(self, framework: Framework, recorder: Recorder) -> None:
        self.framework, self.project, self.watch = framework, recorder.project, recorder.watch
        self.live = Live(self.project)
        # None for a test whose result cannot be reproduced here.
        self.profiles: dict[str, Profile | None] = {}
        # False if the last attempt raised before any of the project's code ran: the fault is then ours.
        self.reached_project = True

    def passes(self, test: str) -> bool:
        profile = self.profiles[test]
        return profile is not None and self._attempt(test, profile.short_cut, profile.cpu_limit, profile.wall_limit)

    def _attempt(self, test: str, short_cut: bool, cpu_limit: float, wall_limit: float) -> bool:
        self.live.clear_caches()
        self.reached_project = True
        try:
            try:
                self.watch.start_cpu(cpu_limit, wall_limit)
                return self.framework.attempt(test, short_cut)
            finally:
                self.watch.stop()
        except BaseException as error:
            files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
            self.reached_project = any(map(self.project.relative, files))
            return False

    def learn(self, tests: list[dict[str, Any]], should_pass: bool) -> None:
        """Each test has an `id`, the `seconds` that it took from files, and whether it `hangs`."""
        unknown = [test for test in tests if test["id"] not in self.profiles]
        self.profiles.update((test["id"], None) for test in unknown)
        unknown = [test for test in unknown if self.framework.has(test["id"])]
        # A failing test gets a fork to itself, to show what it only does the first time.
        for together in [unknown] if should_pass and unknown else [[test] for test in unknown]:
            patience = 5 + 30 * sum(test["seconds"] for test in together)
            found = in_fork(lambda together=together: self._measure(together, should_pass), patience)  # type: ignore[misc]
            for test, short_cut, cpu_limit, wall_limit, *traces, modules in found:
                lines, again, in_children = ({(path, line) for path, _, line in steps} for steps in traces)
                self.profiles[test] = Profile(short_cut, cpu_limit, wall_limit, lines, lines - again, in_children)
                self._import(modules)

    def _measure(self, tests: list[dict[str, Any]], should_pass: bool) -> Iterator[Any]:
        self.watch.install()
        for test in tests:
            name, limit = test["id"], 0.1 if test["hangs"] else 1 + 10 * test["seconds"]
            for short_cut in [True, False] if self.framework.has_short_cut(name) else [False]:
                traces: list[Any] = [[], [], []]
                results = []
                if not should_pass:
                    tracer = Tracer(self.project)
                    for run in (0, 1):
                        tracer.start()
                        results.append(self._attempt(name, short_cut, limit, 5 * limit))
                        traces[run] = tracer.stop()
                    traces[2] = tracer.steps_of_children
                cpu, wall = time.process_time(), time.monotonic()
                if not test["hangs"]:
                    results.append(self._attempt(name, short_cut, limit, 5 * limit))
                cpu, wall = time.process_time() - cpu, time.monotonic() - wall
                if self.reached_project and all(result == should_pass for result in results):
                    modules = [m.__name__ for path, m in self.project.modules() if path not in self.live.modules]
                    # The first run in a fork pays for cold caches and copied pages.
                    cpu_limit = CPU_FLOOR + CPU_FACTOR * cpu + 2 * test["seconds"]
                    yield name, short_cut, cpu_limit, 0.5 + 10 * (wall + cpu_limit), *traces, modules
                    break

    def _import(self, modules: list[str]) -> None:
        """Code that tests import late has to be in memory before it can be swapped."""
        known = len(self.live.modules)
        for name in modules:
            with contextlib.suppress(Exception):
                importlib.import_module(name)
        if modules and len(dict(self.project.modules())) > known:
            self.live = Live(self.project)
