"""What each test depends on: the functions that it ran, the files that it read and the state that it shares."""

from __future__ import annotations

import linecache
import os
import sys
import threading
from collections.abc import Iterable
from types import CodeType, FrameType
from typing import Any

from .project import Project
from .state import SURROUNDINGS, State

# Each is a kind and its subject, as regreen's `Dependency` reads them.
Dependency = tuple[str, Any]
UNSEEN: Dependency = ("unseen", None)
SPAWNING = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty"}
OPENING = {"open", "sqlite3.connect"}
# These open a source file for someone else,
GO_BETWEENS = ("pathlib", "tokenize", "linecache", "inspect")
# and these do so to run it, or to quote it.
LOADERS = ("importlib", "_frozen_importlib", "_pytest", "doctest", "coverage", "regreen_driver")


class Calls:
    """The code that has run. Neither way uses `settrace`, which the project's own coverage may need."""

    def __init__(self) -> None:
        self._seen: dict[int, CodeType] = {}
        self._profiler: Any = None
        self._monitoring: Any = getattr(sys, "monitoring", None)
        if self._monitoring:
            tool, events = 4, self._monitoring.events
            self._monitoring.use_tool_id(tool, "regreen")
            for event in (events.PY_START, events.PY_RESUME):
                self._monitoring.register_callback(tool, event, self._note_once)
            self._monitoring.set_events(tool, events.PY_START | events.PY_RESUME)
        else:
            import _lsprof

            threading.setprofile(self._note_in_thread)
            self._profiler = _lsprof.Profiler()
            self.resume()

    def _note_once(self, code: CodeType, _offset: int) -> Any:
        self._seen[id(code)] = code
        return self._monitoring.DISABLE

    def _note_in_thread(self, frame: FrameType, event: str, _arg: Any) -> None:
        if event == "call":
            self._seen[id(frame.f_code)] = frame.f_code

    def take(self) -> list[CodeType] | None:
        """Since the last `resume`. None if another profiler has taken this one's place."""
        seen, self._seen = self._seen, {}
        if self._monitoring:
            return list(seen.values())
        is_replaced = sys.getprofile() is not self._profiler
        if is_replaced:
            return None
        self._profiler.disable()
        entries = self._profiler.getstats()
        self._profiler.clear()
        return [*list(seen.values()), *(entry.code for entry in entries if isinstance(entry.code, CodeType))]

    def resume(self) -> None:
        if self._monitoring:
            self._monitoring.restart_events()
        elif sys.getprofile() is None:
            self._profiler.enable(subcalls=False, builtins=False)


class Dependencies:
    """Whatever is used outside a test, or on behalf of several, is shared by all."""

    def __init__(self, project: Project, spared_writes: dict[str, list[str]]) -> None:
        """`spared_writes` has the state that each spared test would have changed."""
        self._project = project
        self._spared_writes = spared_writes
        self._positions: dict[str, int] = {}
        self._written: set[str] = set()
        self._state = State(project)
        self._noticed: set[Dependency] = set()
        self._own: set[Dependency] = set()
        self._shared: set[Dependency] = set()
        self._sent: set[Dependency] = set()
        self._mentions: set[str] = set()
        self._group: str | None = None
        self._open_fixtures = 0
        self._calls = Calls()
        sys.addaudithook(self._audit)

    def expect(self, tests: list[str]) -> None:
        """All of them in their order, the spared ones too."""
        self._positions = {test: position for position, test in enumerate(tests)}

    def start_test(self, test: str) -> None:
        self._collect(self._shared)
        position = self._positions.get(test, len(self._positions))
        for earlier in [other for other in self._spared_writes if self._positions.get(other, -1) < position]:
            self._written.update(self._spared_writes.pop(earlier))
        # Between two classes or files, the framework sets things up.
        group = test.partition("[")[0].replace("::", ".").rpartition(".")[0]
        if group != self._group:
            self._group = group
            self._state.changes()
        # Or only the first test to ask for a file's source would be seen to read it.
        for filename in [name for name in list(linecache.cache) if self._project.relative(name)]:
            del linecache.cache[filename]
        self._own, self._mentions = set(), {SURROUNDINGS}
        self._calls.resume()

    def use_fixtures(self, names: Iterable[str]) -> None:
        self._mentions.update(names)

    def start_shared_fixture(self) -> None:
        self._collect(self._shared if self._open_fixtures else self._own)
        self._open_fixtures += 1
        self._note_writes()
        self._calls.resume()

    def finish_shared_fixture(self, name: str, value: Any) -> None:
        self._collect(self._shared)
        self._open_fixtures -= 1
        self._state.watch_fixture(name, value)
        self._state.changes()
        self._calls.resume()

    def drop_shared_fixture(self, name: str) -> None:
        self._state.forget_fixture(name)

    def finish_test(self) -> list[dict[str, Any]]:
        self._collect(self._own)
        self._note_writes()
        own = self._own
        own.update(("reads", name) for name in self._mentions & self._written)
        self._written.update(name for kind, name in own if kind == "writes")
        # A module is loaded once, by whichever test comes first.
        if any(kind == "function" and subject[1] == "<module>" for kind, subject in own):
            self._shared |= own
        self._calls.resume()
        return [{kind: subject} for kind, subject in own]

    def newly_shared(self, between_tests: bool = False) -> list[dict[str, Any]]:
        if between_tests:
            self._collect(self._shared)
            self._calls.resume()
        news, self._shared = self._shared - self._sent, set()
        self._sent |= news
        return [{kind: subject} for kind, subject in news if kind not in ("reads", "writes")]

    def _note_writes(self) -> None:
        self._own.update(("writes", name) for name in self._state.changes())

    def _collect(self, into: set[Dependency]) -> None:
        codes = self._calls.take()
        noticed, self._noticed = self._noticed, set()
        into |= noticed
        self._mentions.update(path for kind, path in noticed if kind == "file")
        if codes is None:
            into.add(UNSEEN)
        for code in codes or ():
            path = self._project.relative(code.co_filename)
            if path:
                into.add(("function", (path, code.co_name)))
                self._mentions.update(code.co_names)
            elif code.co_name == "start" and "multiprocessing" in code.co_filename:
                into.add(UNSEEN)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in SPAWNING:
            self._noticed.add(UNSEEN)
        elif event in OPENING and not issubclass(type(args[0]), int):
            # An error here would be the test's.
            try:
                self._note_file(os.path.abspath(os.fsdecode(args[0])), args[2] if event == "open" else 0)
            except Exception:
                self._noticed.add(UNSEEN)

    def _note_file(self, filename: str, flags: int) -> None:
        path = None if "__pycache__" in filename else self._project.relative(filename)
        if not path or path.endswith(".py") and is_being_loaded(sys._getframe(1).f_back):
            return
        self._noticed.add(("file", path))
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._noticed.add(("writes", path))


def is_being_loaded(frame: FrameType | None) -> bool:
    while frame and str(frame.f_globals.get("__name__")).startswith(("regreen_driver.dependencies", *GO_BETWEENS)):
        frame = frame.f_back
    return frame is None or str(frame.f_globals.get("__name__")).startswith(LOADERS)
