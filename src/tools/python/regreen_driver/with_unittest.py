"""Runs unittest, reporting each test, and lets a server run single tests again and again."""

from __future__ import annotations

import copy
import importlib
import os
import sys
import unittest
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from .recorder import Orders, Recorder, printable, requested

if TYPE_CHECKING:
    from .server import Server


def main(orders: Orders, recorder: Recorder, server: Server | None) -> int:
    sys.argv[:] = ["unittest", *orders["args"]]
    recorder.start_loading()
    cases = Cases(recorder)
    if orders["args"]:
        cases.load_as_the_command_would()
    else:
        only = orders["only_files"]
        paths = [path for path in orders["test_files"] if only is None or recorder.project.relative(path) in only]
        modules = [cases.load_file(path) for path in paths]
        if orders["framework"] != "unittest" and any(map(written_for_pytest, modules)):
            recorder.write(kind="unusable", why="no_pytest")
            return 2
    selected = {name[:-3].replace("/", ".") if name.endswith(".py") else name.strip("/") for name in orders["select"]}
    ids = list(cases.by_id)
    for wanted in (selected or None, None if orders["tests"] is None else set(orders["tests"])):
        if wanted is not None:
            ids = [test for test in ids if requested(wanted, test, (".",))]
    cases.by_id = {test: cases.by_id[test] for test in (reversed(ids) if orders["reversed"] else ids)}
    recorder.loaded("unittest", list(cases.by_id))
    if server:
        server.serve(cases)
    cases.run(cases.ids())
    if not recorder.out_of_time():
        recorder.end()
    return int(cases.any_failed)


def written_for_pytest(module: ModuleType | None) -> bool:
    """Whether it has tests that unittest would pass over in silence."""
    if module is None or hasattr(module, "load_tests"):
        return False
    own = {name: value for name, value in vars(module).items() if getattr(value, "__module__", 0) == module.__name__}
    return any(
        (isinstance(value, FunctionType) and name.startswith("test_") and name != "test_suite")
        or (isinstance(value, type) and name.startswith("Test") and is_bare_test_class(value))
        for name, value in own.items()
    )


def is_bare_test_class(kind: type) -> bool:
    is_case_or_mixin = any(issubclass(relative, unittest.TestCase) for relative in [kind, *kind.__subclasses__()])
    return not is_case_or_mixin and any(name.startswith("test_") for name in vars(kind))


def flatten(suite: Any) -> Iterator[Any]:
    for member in suite:
        yield from flatten(member) if isinstance(member, unittest.BaseTestSuite) else [member]


class Cases:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.by_id: dict[str, Any] = {}
        self.any_failed = False

    def load_file(self, path: str) -> ModuleType | None:
        folder, name = os.path.split(os.path.abspath(path))
        name = name[:-3]
        while os.path.exists(os.path.join(folder, "__init__.py")):
            folder, package = os.path.split(folder)
            name = f"{package}.{name}"
        if folder not in sys.path:
            sys.path.insert(1, folder)
        try:
            module = importlib.import_module(name)
            if not os.path.samefile(module.__file__ or "", path):
                raise ImportError(f"{name} is also the name of {module.__file__}; rename one, or add __init__.py")
            self._add(unittest.defaultTestLoader.loadTestsFromModule(module))
        except unittest.SkipTest:
            return None
        except (Exception, SystemExit) as error:
            self.any_failed = True
            self.recorder.load_failed(name, path, error)
            return None
        return module

    def load_as_the_command_would(self) -> None:
        add = self._add

        class LoadOnly(unittest.TestProgram):
            def runTests(self) -> None:  # noqa: N802
                add(self.test)  # type: ignore[attr-defined, unused-ignore]

        LoadOnly(module=None)

    def _add(self, suite: Any) -> None:
        for case in flatten(suite):
            if type(case).__name__ == "_FailedTest":
                self._add_load_failure(case._testMethodName, case._exception)
                continue
            test = printable(case.id())
            # A class that one test module imports from another is loaded twice.
            if self.by_id.get(test, case) == case:
                self.by_id[test] = case
            else:
                self.by_id[f"{test}.{len(self.by_id)}"] = case

    def _add_load_failure(self, name: str, error: BaseException) -> None:
        # unittest keeps only the text of the error; importing again gives its frames.
        try:
            importlib.import_module(name)
        except (Exception, SystemExit) as again:
            error = again
        self.any_failed = True
        self.recorder.load_failed(name, name.replace(".", "/") + ".py", error)

    def has(self, test: str) -> bool:
        return test in self.by_id

    def ids(self) -> list[str]:
        return list(self.by_id)

    def run(self, tests: list[str]) -> None:
        cases = {test: copy.copy(self.by_id[test]) for test in tests}
        result = Result(self.recorder, cases)
        unittest.TestSuite(cases.values()).run(result)
        self.any_failed |= result.any_failed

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
    def __init__(self, recorder: Recorder, cases: dict[str, Any]) -> None:
        super().__init__()
        self.recorder = recorder
        self.waiting = {id(case): (test, case) for test, case in cases.items()}
        self.any_failed = False

    def startTest(self, test: Any) -> None:  # noqa: N802
        name, _ = self.waiting.pop(id(test), (test.id(), test))
        code = getattr(getattr(test, getattr(test, "_testMethodName", ""), None), "__code__", None)
        filename = getattr(sys.modules.get(type(test).__module__), "__file__", None) or "<unknown>"
        self.recorder.start(name, filename, code.co_firstlineno if code and code.co_filename == filename else None)

    def stopTest(self, test: Any) -> None:  # noqa: N802
        self.recorder.finish()
        self.shouldStop = self.recorder.out_of_time()

    def addError(self, test: Any, err: Any) -> None:  # noqa: N802
        self.any_failed = True
        self._note(test, "failed", err[1])

    addFailure = addError  # noqa: N815

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:  # noqa: N802
        if err:
            self.any_failed = True
            self.recorder.note("failed", err[1], subtest._subDescription())

    def addSkip(self, test: Any, reason: str) -> None:  # noqa: N802
        if not hasattr(test, "_subDescription"):
            self._note(test, "skipped", None)

    def addExpectedFailure(self, test: Any, err: Any) -> None:  # noqa: N802
        self.recorder.note("skipped")

    def addUnexpectedSuccess(self, test: Any) -> None:  # noqa: N802
        self.any_failed = True
        self.recorder.note("failed", message="It is marked as an expected failure, and passed.")

    def _note(self, test: Any, outcome: str, error: BaseException | None) -> None:
        if isinstance(test, unittest.TestCase):
            self.recorder.note(outcome, error)
            return
        # "setUpClass (module.Class)": the tests that it holds never start, so they take its outcome.
        step, _, owner = test.id().rstrip(")").partition(" (")
        held = [case for name, case in self.waiting.values() if name.startswith(owner + ".")]
        if not (held and step.startswith("setUp")) and error:
            self.recorder.load_failed(owner, "<unknown>", error, step)
            return
        for case in held:
            self.startTest(case)
            self.recorder.note(outcome, error, step)
            self.recorder.finish()
