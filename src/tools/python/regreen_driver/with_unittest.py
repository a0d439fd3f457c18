"""Joins a run of unittest's: reports each test, and lets a server run single tests again and again."""

from __future__ import annotations

import copy
import importlib
import os
import sys
import unittest
from collections.abc import Iterator
from typing import Any

from .ids import Names, requested
from .recorder import Orders, Recorder
from .sessions import Session

EVENTS = ("startTest", "stopTest", "addError", "addFailure", "addSkip", "addSubTest")
EXPECTED_FAILURES = ("addExpectedFailure", "addUnexpectedSuccess")


def run(session: Session, suite: Any, result: Any) -> Any:
    """Runs the runner's own suite with its own result, unless only some of its tests are asked for."""
    orders, recorder = session.orders, session.recorder
    cases = Cases(recorder, Names(orders, os.getcwd()), suite)
    if not orders["as_written"]:
        cases.narrow(orders)
        suite = unittest.TestSuite(cases.by_id.values())
    recorder.loaded("django" if "django.test.runner" in sys.modules else "unittest", cases.ids())
    if recorder.dependencies:
        recorder.dependencies.expect(cases.ids())
    if session.server:
        session.server.serve(cases)
    listener = Result(recorder, cases.by_id, result)
    for event in EVENTS + EXPECTED_FAILURES:
        if hasattr(result, event):
            setattr(result, event, in_turn(getattr(listener, event), getattr(result, event)))
    result.failfast = False
    # Django's parallel runner pickles the cases.
    if orders["as_written"] and spares_any(orders["sparing"]) and not hasattr(suite, "subsuites"):
        for test, case in cases.by_id.items():
            listener.run_unless_spared(test, case)
    suite.run(result)
    recorder.end()
    return result


def spares_any(sparing: Orders) -> bool:
    return bool(sparing["known"] or sparing["sample"]) or sparing["stop_at_failure_but"] is not None


def in_turn(first: Any, second: Any) -> Any:
    def call(*args: Any, **kwargs: Any) -> Any:
        first(*args, **kwargs)
        return second(*args, **kwargs)

    return call


def flatten(suite: Any) -> Iterator[Any]:
    for member in suite:
        yield from flatten(member) if isinstance(member, unittest.BaseTestSuite) else [member]


def file_of(case: Any) -> str:
    return getattr(sys.modules.get(type(case).__module__), "__file__", None) or "<unknown>"


def is_load_failure(case: Any) -> bool:
    return type(case).__name__ == "_FailedTest"


class Cases:
    def __init__(self, recorder: Recorder, names: Names, suite: Any) -> None:
        self.recorder, self.names = recorder, names
        self.by_id: dict[str, Any] = {}
        first_by_name: dict[str, Any] = {}
        for case in flatten(suite):
            if is_load_failure(case):
                self._add_load_failure(case._testMethodName, case._exception)
                continue
            name = case.id()
            # A class that one test module imports from another is loaded twice.
            if first_by_name.setdefault(name, case) is case or first_by_name[name] != case:
                script = os.path.splitext(os.path.basename(file_of(case)))[0]
                self.by_id[names.name(name.replace("__main__", script, 1), file_of(case))] = case

    def narrow(self, orders: Orders) -> None:
        selected = {name.removesuffix(".py").strip("/").replace("/", ".") for name in orders["select"]}
        done = set(orders["done"])
        ids = [test for test in self.by_id if test not in done]
        for wanted in (selected or None, None if orders["tests"] is None else set(orders["tests"])):
            if wanted is not None:
                ids = [test for test in ids if requested(wanted, test, (".",))]
        self.by_id = {test: self.by_id[test] for test in (reversed(ids) if orders["reversed"] else ids)}

    def _add_load_failure(self, name: str, error: BaseException) -> None:
        # unittest keeps only the text of the error; importing again gives its frames.
        try:
            importlib.import_module(name)
        except (Exception, SystemExit) as again:
            error = again
        paths = (os.path.join(folder, *name.split(".")) + ".py" for folder in sys.path)
        self.recorder.load_failed(self.names.prefix + name, next(filter(os.path.exists, paths), "<unknown>"), error)

    def has(self, test: str) -> bool:
        return test in self.by_id

    def ids(self) -> list[str]:
        return list(self.by_id)

    def run(self, tests: list[str]) -> None:
        cases = {test: copy.copy(self.by_id[test]) for test in tests}
        unittest.TestSuite(cases.values()).run(Result(self.recorder, cases))

    def has_short_cut(self, test: str) -> bool:
        return True

    def attempt(self, test: str, short_cut: bool) -> bool:
        result = Verdict()
        unittest.TestSuite([copy.copy(self.by_id[test])]).run(result)
        return result.passed and not result.failed


class Verdict(unittest.TestResult):
    """Pass or fail, and nothing that takes time to write down."""

    passed = failed = False

    def addSuccess(self, test: Any) -> None:  # noqa: N802
        self.passed = True

    def addError(self, test: Any, err: Any) -> None:  # noqa: N802
        self.failed = self.failfast = True

    addFailure = addError  # noqa: N815

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:  # noqa: N802
        if err:
            self.addError(test, err)


class Result(unittest.TestResult):
    """Passes each event on to the recorder. `runner_result` is the one that can stop the run, if not this."""

    def __init__(self, recorder: Recorder, cases: dict[str, Any], runner_result: Any = None) -> None:
        super().__init__()
        self.recorder = recorder
        self.runner_result = self if runner_result is None else runner_result
        self.waiting = {id(case): (test, case) for test, case in cases.items()}
        # A runner may report a copy of a case, and a case that is loaded twice runs twice.
        self.id_by_name = {case.id(): test for test, case in cases.items()}
        self.is_running = False

    def run_unless_spared(self, test: str, case: Any) -> None:
        run, sparing = case.run, self.recorder.sparing

        def run_or_list(result: Any = None) -> Any:
            del case.run
            method = getattr(type(case), getattr(case, "_testMethodName", ""), None)
            is_skipped = any(getattr(marked, "__unittest_skip__", False) for marked in (case, method))
            if is_skipped or test not in sparing.known and not sparing.leaves_out(test, file_of(case), method):
                return run(result)
            self.waiting.pop(id(case), None)
            self.recorder.list_only([(test, file_of(case))])
            # A run of no tests is an error to unittest.
            result.testsRun += 1
            return result

        case.run = run_or_list

    def startTest(self, test: Any) -> None:  # noqa: N802
        if is_load_failure(test):
            return
        name, _ = self.waiting.pop(id(test), (self.id_by_name.get(test.id(), test.id()), test))
        code = getattr(getattr(test, getattr(test, "_testMethodName", ""), None), "__code__", None)
        filename = file_of(test)
        self.recorder.start(name, filename, code.co_firstlineno if code and code.co_filename == filename else None)
        self.is_running = True

    def stopTest(self, test: Any) -> None:  # noqa: N802
        if self.is_running:
            self.recorder.finish()
        self.is_running = False
        if self.recorder.out_of_time():
            self.runner_result.shouldStop = True

    def addError(self, test: Any, err: Any) -> None:  # noqa: N802
        self._note(test, "failed", err[1])

    addFailure = addError  # noqa: N815

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:  # noqa: N802
        if err:
            self.recorder.note("failed", err[1], subtest._subDescription())

    def addSkip(self, test: Any, reason: str) -> None:  # noqa: N802
        if not hasattr(test, "_subDescription"):
            self._note(test, "skipped", None)

    def addExpectedFailure(self, test: Any, err: Any) -> None:  # noqa: N802
        self.recorder.note("skipped")

    def addUnexpectedSuccess(self, test: Any) -> None:  # noqa: N802
        self.recorder.note("failed", message="It is marked as an expected failure, and passed.")

    def _note(self, test: Any, outcome: str, error: BaseException | None) -> None:
        if is_load_failure(test):
            return
        if self.is_running:
            self.recorder.note(outcome, error)
            return
        # Outside any test. For "setUpClass (module.Class)", the tests that it holds take its outcome.
        if isinstance(test, unittest.TestCase):
            step, owner, held = "", test.id(), [test]
        else:
            step, _, owner = test.id().rstrip(")").partition(" (")
            held = [case for _, case in self.waiting.values() if case.id().startswith(owner + ".")]
        if step and not (held and step.startswith("setUp")) and error:
            self.recorder.load_failed(owner, "<unknown>", error, step)
            return
        for case in held:
            self.startTest(case)
            self.recorder.note(outcome, error, step)
            self.stopTest(case)
