"""Tells apart candidates that pass the same tests, by replaying the tests' calls with varied inputs."""

from __future__ import annotations

import contextlib
import copy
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
from .variation import neighbours, shortened, written_down

CALLS_PER_TEST = 6
EXAMPLES_PER_TEST = 24
# Counting further would change no verdict.
MAX_EXAMPLES = 4
MAX_RECORDED_CALLS = 120
MAX_VARIED_CALLS = 240
MAX_FOLLOWED_CALLS = 40
CPU_PER_CALL = 0.02
# How long one pass over the calls may take; calls beyond it are dropped.
SECONDS_PER_PASS = 0.15
SECONDS_PER_CANDIDATE = 2 + 10 * SECONDS_PER_PASS
RAISED = "raises "
HUNG = "hangs"
IMMUTABLE = (str, bytes, int, float, type(None))
ARGUMENT_LETTERS, RESULT_LETTERS = 80, 120


class Call(NamedTuple):
    function: FunctionType
    args: list[Any]
    kwargs: dict[str, Any]

    def written_down(self) -> str:
        args, kwargs = copy.deepcopy((self.args, self.kwargs))
        given = [*map(written_down, args), *(f"{name}={written_down(value)}" for name, value in kwargs.items())]
        return f"{self.function.__qualname__}({', '.join(shortened(one, ARGUMENT_LETTERS) for one in given)})"


class Sample(NamedTuple):
    """A call, how it is written, and its result."""

    call: Call
    text: str
    result: str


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
        failing_ids = [test for plan in plans for test in plan.failing_ids]
        failing = list(map(without_defaults, self._record(failing_ids, CALLS_PER_TEST)))
        passing = self._record([test for plan in plans for test in plan.passing_ids], CALLS_PER_TEST)
        warnings.simplefilter("ignore")
        seen = self._steady(passing)
        varied = self._steady(list(itertools.islice(vary(failing, passing), MAX_VARIED_CALLS)))
        # A call may leave state behind for the next, so the unedited code gets the same fork that an edit gets.
        control = in_fork(lambda: [self._replayed(seen), self._replayed(varied)], SECONDS_PER_CANDIDATE)
        if not varied or len(control) < 2:
            return
        seen, varied = (
            [sample._replace(result=result) for sample, result in zip(samples, results)]
            for samples, results in zip((seen, varied), control)
        )
        for candidate in candidates:
            if time.monotonic() < deadline:
                found = in_fork(lambda c=candidate: self._compare(c, seen, varied), SECONDS_PER_CANDIDATE)  # type: ignore[misc]
                yield found[0] if found else None

    def _compare(self, edit: Candidate, seen: list[Sample], varied: list[Sample]) -> Iterator[Any]:
        undo: Undo = []
        edit.apply(self.runner, undo)
        changed = sum(sample.result != result for sample, result in zip(seen, self._replayed(seen)))
        results = self._replayed(varied)
        followed = [sample.call for sample in seen[:: 1 + len(seen) // MAX_FOLLOWED_CALLS]]
        new_paths = [self._path(call, edit, True) for call in followed]
        # Only with the edit does a failing test get past its first wrong result, to the examples after it.
        mended = map(without_defaults, self._record(edit.plan.failing_ids, EXAMPLES_PER_TEST))
        asked = self._steady(list(mended))
        take_back(undo)
        old_paths = [self._path(call, edit, False) for call in followed]
        detours = [old != new for old, new in zip(old_paths, new_paths) if old]
        examples = (sample for sample in asked if self._replay(sample.call) != sample.result)
        tested = {sample.text for sample in seen + asked}
        yield {
            "replays": [
                {"call": text, "is_tested": text in tested, "before": outcome(before), "after": outcome(after)}
                for (_, text, before), after in zip(varied, results)
            ],
            "examples": len(list(itertools.islice(examples, MAX_EXAMPLES))),
            "changed_results": changed / max(1, len(seen)),
            "changed_paths": sum(detours) / max(1, len(detours)),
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

    def _steady(self, calls: list[Call]) -> list[Sample]:
        """The different calls that give the same result twice on the code as it is now."""
        steady: dict[tuple[str, str], Call] = {}
        deadline = time.process_time() + 2 * SECONDS_PER_PASS
        for call in itertools.takewhile(lambda _: time.process_time() < deadline, calls):
            result = self._replay(call)
            if result == self._replay(call):
                # An argument's own `__repr__` may raise.
                with contextlib.suppress(Exception):
                    steady.setdefault((call.written_down(), result), call)
        return [Sample(call, text, result) for (text, result), call in steady.items()]

    def _replayed(self, samples: list[Sample]) -> list[str]:
        return [self._replay(sample.call) for sample in samples]

    def _replay(self, call: Call, seconds: float = CPU_PER_CALL) -> str:
        self.runner.live.clear_caches()
        try:
            try:
                self.runner.watch.start_cpu(seconds, 0.5)
                args, kwargs = copy.deepcopy((call.args, call.kwargs))
                result = call.function(*args, **kwargs)
                # What returns nothing may work on its arguments.
                mutable = [arg for arg in args if result is None and not isinstance(arg, IMMUTABLE)]
                return f"None, leaving {', '.join(map(written_down, mutable))}" if mutable else written_down(result)
            finally:
                self.runner.watch.stop()
        except Hung:
            return HUNG
        except BaseException as error:
            return RAISED + type(error).__name__

    def _record(self, tests: list[str], per_test: int) -> list[Call]:
        """The outermost calls into the source that can be made again."""
        # By the code that they have now, which an edit may have swapped.
        functions = {id(same[0].__code__): same[0] for same in self.runner.live.functions.values() if len(same) == 1}
        calls: list[Call] = []
        latest: list[Call] = []
        within: list[FrameType] = []

        def notice(frame: FrameType, event: str, _arg: Any) -> None:
            if event == "return" and within and frame is within[0]:
                within.clear()
            elif event == "call" and not within and (call := self._call_of(frame, functions)):
                within.append(frame)
                latest.append(call)
                # A failing test ends at the call that matters, so the last ones are kept.
                del latest[:-per_test]

        for test in dict.fromkeys(tests):
            if len(calls) < MAX_RECORDED_CALLS and self.runner.profiles.get(test):
                within.clear()
                sys.setprofile(notice)
                self.runner.passes(test)
                sys.setprofile(None)
                calls += reversed(latest)
                latest.clear()
        return calls

    def _call_of(self, frame: FrameType, functions: dict[int, FunctionType]) -> Call | None:
        code, values = frame.f_code, frame.f_locals
        function = functions.get(id(code))
        if not function or not self.runner.project.source(code.co_filename) or code.co_flags & inspect.CO_COROUTINE:
            return None
        names = inspect.getargs(code)
        if code.co_flags & inspect.CO_GENERATOR and frame.f_lineno != code.co_firstlineno:
            return None
        try:
            args = [values[name] for name in names.args[: code.co_argcount]] + list(values.get(names.varargs or "", ()))
            kwargs = {name: values[name] for name in names.args[code.co_argcount :]} | values.get(names.varkw or "", {})
            return Call(function, *copy.deepcopy((args, kwargs)))
        except Exception:
            return None


def outcome(result: str) -> dict[str, Any]:
    return {"text": shortened(result, RESULT_LETTERS), "is_error": result == HUNG or result.startswith(RAISED)}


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
