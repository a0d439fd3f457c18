"""Writes each test's result as a line of JSON the moment it is known, so that a crash loses nothing."""

from __future__ import annotations

import contextlib
import errno
import json
import os
import re
import time
import traceback
from typing import TYPE_CHECKING, Any

from . import details
from .installed import stale_copy
from .project import Project
from .sparing import Sparing
from .timers import Hung, Watch

if TYPE_CHECKING:
    from .dependencies import Dependencies
    from .tracing import Tracer

Orders = dict[str, Any]
Record = dict[str, Any]
OUTCOMES = ["passed", "skipped", "failed"]
MAX_MESSAGE = 4000
MAX_FRAMES = 40
MAX_DETAILED = 30
PRINTED_FRAME = re.compile(r'File "([^"\n]+)", line (\d+)')


class Recorder:
    def __init__(self, project: Project, orders: Orders, dependencies: Dependencies | None = None) -> None:
        self.project = project
        self.dependencies = dependencies
        self.sparing = Sparing(orders["sparing"])
        self.watch = Watch(project)
        self.current: Record = {}
        # What the framework knows of the present test: its parameters, and both sides of an `==` that failed.
        self.parameters: dict[str, object] = {}
        self.compared: tuple[object, object] | None = None
        self._detailed = 0
        self._started = 0.0
        self.follow(orders)

    def follow(self, orders: Orders) -> None:
        self.orders = orders
        self._file = os.open(orders["session"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
        self._pid = os.getpid()
        self._deadline = time.monotonic() + orders["budget"] if orders["budget"] else None
        self.tracer: Tracer | None = None
        if orders["coverage"]:
            from .tracing import Tracer

            self.tracer = Tracer(self.project, orders["focus"])

    def write(self, **record: Any) -> None:
        # A test that forks must not report twice.
        if os.getpid() == self._pid:
            os.write(self._file, json.dumps(record).encode() + b"\n")

    def out_of_time(self) -> bool:
        return self._deadline is not None and time.monotonic() > self._deadline

    def start_loading(self) -> None:
        if self.tracer:
            self.tracer.start(with_children=False)

    def loaded(self, framework: str | None, ids: list[str]) -> None:
        self.loading_steps = self.tracer.stop() if self.tracer else []
        self.write(kind="loaded", framework=framework, ids=ids, steps=self.loading_steps)

    def load_failed(self, test: str, filename: str, error: BaseException | None, message: str = "") -> None:
        self.current = self._new(test, filename, None) | {"load_error": True}
        self.note("failed", error, message)
        self.write(kind="result", **self.current)

    def list_only(self, tests: list[tuple[str, str]]) -> None:
        """Each is an id and a file's name."""
        self.write(kind="listed", tests=[(printable(test), self.project.relative(name)) for test, name in tests])

    def start(self, test: str, filename: str, line: int | None) -> None:
        self.current = self._new(test, filename, line)
        self.parameters, self.compared = {}, None
        self.write(kind="started", **self.current)
        if self.dependencies:
            self.dependencies.start_test(test)
        self._started = time.perf_counter()
        if self.orders["patience"]:
            self.watch.start_wall(self.orders["patience"])
        if self.tracer:
            self.tracer.start()

    def note(self, outcome: str, error: BaseException | None = None, message: str = "") -> None:
        """The worst outcome stands, with the first error that caused it."""
        record = self.current
        if OUTCOMES.index(outcome) <= OUTCOMES.index(record.get("outcome", "failed")):
            return
        record.update(outcome=outcome, message=printable(message))
        if error is not None:
            record.update(self._describe(error))
            record["message"] = printable(trimmed(f"{message}\n{record['message']}"))
            if self.wants_details():
                self._add_details(error)

    def wants_details(self) -> bool:
        """Nobody reads those of a warm worker's runs, or of the hundredth failure."""
        return not self.orders["serve"] and self._detailed < MAX_DETAILED

    def note_printed(self, text: str) -> None:
        if text.strip() and self.wants_details():
            self.current.setdefault("details", []).append(printable(f"It printed:\n{text.rstrip(os.linesep)}"))

    def _add_details(self, error: BaseException) -> None:
        self._detailed += 1
        # These run the project's own `__repr__` and `__eq__`.
        with contextlib.suppress(Exception):
            for line in details.describe(self.project, error, self.parameters, self.compared):
                self.current.setdefault("details", []).append(printable(line))

    def finish(self) -> None:
        if self.tracer:
            self.current["steps"] = self.tracer.stop()
        if self.orders["patience"]:
            self.watch.stop()
        seconds = time.perf_counter() - self._started
        self.sparing.note(self.current["id"], self.current["outcome"], seconds)
        if self.dependencies:
            own = self.dependencies.finish_test()
            test = None if self.current.get("listed") else self.current["id"]
            self.write(kind="dependencies", test=test, own=own, shared=self.dependencies.newly_shared())
        self.write(kind="result", seconds=seconds, **self.current)

    def end(self) -> None:
        if self.dependencies:
            self.write(kind="dependencies", own=[], shared=self.dependencies.newly_shared(between_tests=True))
        stale = stale_copy(self.project, os.path.join(self.project.root, self.orders["folder"]))
        self.write(kind="end", loaded_from_original=self.project.loaded_from_original(), stale_copy=stale)

    def _new(self, test: str, filename: str, line: int | None) -> Record:
        return {"id": printable(test), "outcome": "passed", "file": self.project.relative(filename), "line": line}

    def _describe(self, error: BaseException) -> Record:
        chain = causes(error)
        stack = [(f.f_code.co_filename, line) for link in chain for f, line in traceback.walk_tb(link.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            stack.append((error.filename, error.lineno))
        message = "".join([*traceback.format_exception_only(type(error), error), said_by_child(error)])
        # Another process's traceback arrives as text.
        printed = "\n".join([said_by_child(error), *(str(link.args[0]) for link in chain if has_text(link))])
        stack += [(name, int(line)) for name, line in PRINTED_FRAME.findall(printed)]
        frames = [(path, line) for name, line in stack if line and (path := self.project.relative(name))]
        own_lines = [line for path, line in frames if path == self.current["file"]]
        return {
            "message": message.lstrip(),
            "frames": frames if len(frames) <= MAX_FRAMES else frames[:5] + frames[5 - MAX_FRAMES :],
            "raised_in": printable(raised_in(chain[-1])),
            "line": own_lines[0] if own_lines else self.current["line"],
            "cut_short": isinstance(error, Hung),
            "lacks": next(filter(None, map(lacking, chain)), None),
        }


def causes(error: BaseException) -> list[BaseException]:
    """The error, then what it was raised from."""
    chain = [error]
    while len(chain) < 5 and (cause := chain[-1].__cause__ or chain[-1].__context__):
        chain.append(cause)
    return chain


def raised_in(error: BaseException) -> str:
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    return files[-1] if files else ""


def has_text(error: BaseException) -> bool:
    return bool(error.args) and isinstance(error.args[0], str)


def said_by_child(error: BaseException) -> str:
    """What a command that failed wrote to its standard error."""
    said = getattr(error, "stderr", None) if type(error).__name__ == "CalledProcessError" else None
    return said.decode(errors="replace") if isinstance(said, bytes) else said or ""


def lacking(error: BaseException) -> Record | None:
    """What the error says is missing from the test's surroundings."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        return {"what": "module", "name": error.name}
    if type(error).__name__ == "PackageNotFoundError" and error.args:
        return {"what": "distribution", "name": str(error.args[0])}
    if type(error).__name__ == "FixtureLookupError":
        return {"what": "fixture", "name": str(getattr(error, "argname", ""))}
    if isinstance(error, KeyError) and error.args:
        raised_in = [frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(error.__traceback__)]
        return {"what": "variable", "name": str(error.args[0])} if raised_in[-1:] == ["os"] else None
    if isinstance(error, OSError):
        if error.errno in (errno.ECONNREFUSED, errno.ENETUNREACH) or type(error).__name__ == "gaierror":
            return {"what": "network", "name": ""}
        if error.errno == errno.EROFS:
            return {"what": "path", "name": str(error.filename)}
    return None


def trimmed(text: str) -> str:
    """A space at the end may be what is wrong."""
    return text.lstrip().rstrip("\n")


def printable(text: str) -> str:
    if len(text) > MAX_MESSAGE:
        text = f"{text[: MAX_MESSAGE // 2]} [...] {text[-MAX_MESSAGE // 2 :]}"
    return text.encode("utf-8", "backslashreplace").decode()
