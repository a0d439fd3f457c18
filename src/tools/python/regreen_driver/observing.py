"""Tells apart candidates that pass the same tests, by replaying the tests' calls with varied inputs."""

from __future__ import annotations

import copy
import hashlib
import inspect
import itertools
import sys
import time
import warnings
from collections.abc import Iterator
from types import FrameType, FunctionType
from typing import Any, NamedTuple

from .forks import in_fork
from .screening import Candidate
from .single_tests import SingleTestRunner
from .swap import Undo, take_back
from .timers import Hung
from .variation import neighbours, written_down

CALLS_PER_TEST = 6
MAX_RECORDED_CALLS = 120
MAX_VARIED_CALLS = 240
MAX_FOLLOWED_CALLS = 40
CPU_PER_CALL = 0.02
# How long one pass over the calls may take; calls beyond it are dropped.
SECONDS_PER_PASS = 0.15
RAISED = "raised "


class Call(NamedTuple):
    function: FunctionType
    args: list[Any]
    kwargs: dict[str, Any]


class Observer:
    def __init__(self, runner: SingleTestRunner) -> None:
        self.runner = runner

    def run(self, candidates: list[Candidate], seconds: float) -> list[Any]:
        """One behaviour a candidate, or nothing if there are no calls to replay."""
        found = in_fork(lambda: self._observe(candidates, time.monotonic() + seconds), seconds + 2)
        return (found + [None] * len(candidates))[: len(candidates)] if found else []

    def _observe(self, candidates: list[Candidate], deadline: float) -> Iterator[Any]:
        self.runner.watch.install()
        plans = list({id(candidate.plan): candidate.plan for candidate in candidates}.values())
        failing = list(map(without_defaults, self._record([test for plan in plans for test in plan.failing_ids])))
        passing = self._record([test for plan in plans for test in plan.passing_ids])
        warnings.simplefilter("ignore")
        seen = self._steady(passing)
        varied = self._steady(list(itertools.islice(vary(failing, passing), MAX_VARIED_CALLS)))
        if not varied:
            return
        for candidate in candidates:
            if time.monotonic() < deadline:
                found = in_fork(lambda c=candidate: self._compare(c, seen, varied), 1 + 10 * SECONDS_PER_PASS)  # type: ignore[misc]
                yield found[0] if found else None

    def _compare(self, edit: Candidate, seen: list[tuple[Call, str]], varied: list[tuple[Call, str]]) -> Iterator[Any]:
        undo: Undo = []
        followed = [call for call, _ in seen[:: 1 + len(seen) // MAX_FOLLOWED_CALLS]]
        old_paths = [self._path(call, edit, False) for call in followed]
        edit.apply(self.runner, undo)
        detours = [old != self._path(call, edit, True) for call, old in zip(followed, old_paths) if old]
        changed = sum(self._replay(call) != before for call, before in seen)
        pairs = [(before, self._replay(call)) for call, before in varied]
        take_back(undo)
        raises = sum(after.startswith(RAISED) and not before.startswith(RAISED) for before, after in pairs)
        # Which error an input provokes says little; that it provokes one is behaviour.
        results = [RAISED if after.startswith(RAISED) else after for _, after in pairs]
        yield {
            "signature": hashlib.sha256(ascii(results).encode()).hexdigest(),
            "changed_results": changed / max(1, len(seen)),
            "changed_paths": sum(detours) / max(1, len(detours)),
            "new_errors": raises / len(pairs),
            "drift": sum(before != after for before, after in pairs) / len(pairs),
        }

    def _path(self, call: Call, edit: Candidate, is_applied: bool) -> set[int]:
        """The lines that the call runs in the edited function, by their old numbers, less the edited ones."""
        unit, first = edit.unit(), edit.subject.line_at(edit.start)
        last = edit.subject.line_at(edit.end)
        shift = edit.text.count("\n") - (last - first) if is_applied else 0
        end, lines = edit.subject.line_at(unit.end - 1) + shift, set()

        def follow(frame: FrameType, event: str, _arg: Any) -> Any:
            code, line = frame.f_code, frame.f_lineno or 0
            if event == "call":
                is_near = unit.first_line <= code.co_firstlineno < end
                is_edited = is_near and self.runner.project.relative(code.co_filename) == edit.subject.path
                return follow if is_edited else None
            if event == "line" and not first <= line <= last + shift and line <= end:
                lines.add(line - shift if line > first else line)
            return follow

        sys.settrace(follow)
        self._replay(call, 5 * CPU_PER_CALL)
        sys.settrace(None)
        return lines

    def _steady(self, calls: list[Call]) -> list[tuple[Call, str]]:
        """The calls that give the same result twice on the unedited code, with that result."""
        steady, deadline = [], time.process_time() + 2 * SECONDS_PER_PASS
        for call in itertools.takewhile(lambda _: time.process_time() < deadline, calls):
            result = self._replay(call)
            if result == self._replay(call):
                steady.append((call, result))
        return steady

    def _replay(self, call: Call, seconds: float = CPU_PER_CALL) -> str:
        self.runner.live.clear_caches()
        try:
            try:
                self.runner.watch.start_cpu(seconds, 0.5)
                args, kwargs = copy.deepcopy((call.args, call.kwargs))
                result = call.function(*args, **kwargs)
                # What returns nothing works on its arguments.
                return written_down(args if result is None else result)
            finally:
                self.runner.watch.stop()
        except Hung:
            return RAISED + "nothing, and hung"
        except BaseException as error:
            return RAISED + type(error).__name__

    def _record(self, tests: list[str]) -> list[Call]:
        """The outermost calls into the source that can be made again."""
        calls: list[Call] = []
        latest: list[Call] = []
        within: list[FrameType] = []

        def notice(frame: FrameType, event: str, _arg: Any) -> None:
            if event == "return" and within and frame is within[0]:
                within.clear()
            elif event == "call" and not within and (call := self._call_of(frame)):
                within.append(frame)
                latest.append(call)
                # A failing test ends at the call that matters, so the last ones are kept.
                del latest[:-CALLS_PER_TEST]

        for test in dict.fromkeys(tests):
            if len(calls) < MAX_RECORDED_CALLS and self.runner.profiles.get(test):
                within.clear()
                sys.setprofile(notice)
                self.runner.passes(test)
                sys.setprofile(None)
                calls += reversed(latest)
                latest.clear()
        return calls

    def _call_of(self, frame: FrameType) -> Call | None:
        code, values = frame.f_code, frame.f_locals
        functions = self.runner.live.functions.get(id(code), [])
        if (
            len(functions) != 1
            or not self.runner.project.source(code.co_filename)
            or code.co_flags & inspect.CO_COROUTINE
        ):
            return None
        names = inspect.getargs(code)
        if code.co_flags & inspect.CO_GENERATOR and frame.f_lineno != code.co_firstlineno:
            return None
        try:
            args = [values[name] for name in names.args[: code.co_argcount]] + list(values.get(names.varargs or "", ()))
            kwargs = {name: values[name] for name in names.args[code.co_argcount :]} | values.get(names.varkw or "", {})
            return Call(functions[0], *copy.deepcopy((args, kwargs)))
        except Exception:
            return None


def without_defaults(call: Call) -> Call:
    """So that an edited default shows. Only for failing tests: a passing one may have spelt the value out."""
    args, defaults, count = list(call.args), call.function.__defaults__ or (), call.function.__code__.co_argcount
    while count - len(defaults) < len(args) <= count and args[-1] is defaults[len(args) - 1 - count]:
        args.pop()
    return call._replace(args=args)


def vary(failing: list[Call], passing: list[Call]) -> Iterator[Call]:
    """Takes turns among the calls, and gives those of failing tests more turns."""
    sources = [variations(call, failing + passing) for call in failing[:12]]
    sources = sources * 3 + [variations(call, failing) for call in passing[:: max(1, len(passing) // 12)]]
    return (call for turn in itertools.zip_longest(*sources) for call in turn if call)


def variations(call: Call, others: list[Call]) -> Iterator[Call]:
    yield call
    kin = [other for other in others if other.function is call.function and other is not call]
    options = [
        [
            call._replace(args=[*call.args[:index], value, *call.args[index + 1 :]])
            for value in neighbours(arg) + [other.args[index] for other in kin if index < len(other.args)][:8]
        ]
        for index, arg in enumerate(call.args)
    ]
    options += [
        [call._replace(kwargs={**call.kwargs, k: v}) for v in neighbours(arg)] for k, arg in call.kwargs.items()
    ]
    yield from (varied for turn in itertools.zip_longest(*options) for varied in turn if varied)
