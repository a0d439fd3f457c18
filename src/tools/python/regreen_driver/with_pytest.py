"""The pytest plug-in: reports each test, and lets a server run single tests again and again."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from typing import Any

import pytest

from .ids import Names, requested
from .sessions import Session

Wrapper = Generator[None, Any, None]
# These only work when pytest's own hooks run around the test.
HOOKED_FIXTURES = {"caplog", "capsys", "capsysbinary", "capteesys", "capfd", "capfdbinary", "subtests"}
NO_TESTS_COLLECTED = 5
PLAIN_MARKS = {"parametrize", "skipif", "usefixtures"}
SKIPPING_MARKS = {"skip", "skipif", "xfail"}
# Skipping a test costs as much as running a quick one. After this many, the others are taken out of the run.
SKIPS_BEFORE_DROPPING = 500


class Plugin:
    def __init__(self, session: Session) -> None:
        self.listening = session
        self.orders, self.recorder, self.server = session.orders, session.recorder, session.server
        tests = self.orders["tests"]
        # A conftest.py or a whole project that failed to load hid every test.
        everything = tests is None or any(test.endswith(("conftest.py", ".")) for test in tests)
        self.wanted = None if everything else set(tests)
        self.id_by_item: dict[Any, str] = {}
        self.items: dict[str, Any] = {}
        self.has_loaded = False
        self.hooks_matter = True
        self.is_left_out = False
        self.skips, self.drop_at = 0, SKIPS_BEFORE_DROPPING

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: Any, args: list[str]) -> Wrapper:
        self.names = Names(self.orders, root_of(early_config))
        options = early_config.known_args_namespace
        if not self.orders["as_written"]:
            # One process and no second tracer, whatever the project's options say.
            args += ["-n0"] if hasattr(options, "numprocesses") else []
            if hasattr(options, "no_cov"):
                options.no_cov = True
                args.append("--no-cov")
        if self.server:
            # Candidates are compiled from their source, as pytest's rewriting of assertions would not have it.
            sys.meta_path[:] = [finder for finder in sys.meta_path if type(finder).__name__ != "AssertionRewritingHook"]
        self.recorder.start_loading()
        failure = (yield).excinfo
        if failure and hasattr(failure[1], "path"):
            path = str(failure[1].path)
            name = self.names.prefix + os.path.relpath(path, root_of(early_config))
            self.recorder.load_failed(name, path, failure[1].__cause__ or failure[1])
            self.recorder.loaded("pytest", [])
            self.recorder.end()

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: Any) -> None:
        # None of these can change whether the run passes. The last failures of the user's own runs could.
        carry_on = {"maxfail": 0, "continue_on_collection_errors": True, "usepdb": False, "stepwise": False}
        vars(config.option).update(carry_on, lf=False)
        shorten_tracebacks(config)
        if self.orders["select"]:
            config.args[:] = self.orders["select"]
        # Before pytest 7, the hook that prunes has other arguments.
        if self.wanted is not None and hasattr(pytest, "version_tuple"):
            paths = {os.path.join(self.names.start, test.split("::")[0]) for test in self.wanted}
            if all(map(os.path.exists, paths)):
                config.pluginmanager.register(Pruner(paths))

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self) -> None:
        """Each of xdist's workers is a session of its own."""
        self.listening.let_children_report()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        report = (yield).get_result()
        if report.failed:
            call = getattr(report, "call", None)
            error = call.excinfo.value if call and call.excinfo else None
            if type(error).__name__ in ("CollectError", "ConftestImportFailure"):
                error = error.__cause__ or error  # type: ignore[union-attr]
            message = "" if error else str(report.longrepr)
            self.recorder.load_failed(self.names.prefix + (report.nodeid or "."), path_of(collector), error, message)

    def id_of(self, item: Any) -> str:
        if item not in self.id_by_item:
            self.id_by_item[item] = self.names.name(item.nodeid, path_of(item))
        return self.id_by_item[item]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Wrapper:
        # Before another plug-in shuffles them.
        for item in items:
            self.id_of(item)
        yield
        if self.wanted is not None:
            items[:] = [item for item in items if requested(self.wanted, self.id_of(item), (":", "/"))]
        done = set(self.orders["done"])
        items[:] = [item for item in items if self.id_of(item) not in done]
        if self.orders["reversed"]:
            items.reverse()
        if self.recorder.dependencies:
            self.recorder.dependencies.expect([self.id_of(item) for item in items])
        known = self.recorder.sparing.known
        if known:
            self.recorder.list_only([(self.id_of(item), path_of(item)) for item in items if self.id_of(item) in known])
            items[:] = [item for item in items if self.id_of(item) not in known]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> Wrapper:
        self.items = {} if session.config.option.collectonly else {self.id_of(item): item for item in session.items}
        self.session, self.has_loaded = session, True
        self.recorder.loaded("pytest", list(self.items))
        if self.server:
            hooks = [getattr(session.config.hook, f"pytest_runtest_{name}") for name in ("setup", "call", "protocol")]
            owners = {impl.function.__module__ for hook in hooks for impl in hook.get_hookimpls()}
            self.hooks_matter = any(not owner.startswith(("_pytest", __name__)) for owner in owners)
            self.server.serve(self)
        yield

    def pytest_sessionfinish(self, session: Any) -> None:
        if self.recorder.sparing.known and session.exitstatus == NO_TESTS_COLLECTED:
            session.exitstatus = 0
        if self.has_loaded:
            self.recorder.end()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        # A worker of xdist is told its tests by their positions.
        if self.skips >= self.drop_at and not hasattr(item.config, "workerinput"):
            self.drop_left_out(item)
            self.drop_at *= 2
        defined_in, line, _ = item.location
        # An inherited test's line is in another file.
        is_its_file = os.path.abspath(os.path.join(root_of(item.config), defined_in)) == path_of(item)
        self.recorder.start(self.id_of(item), path_of(item), line + 1 if is_its_file and line is not None else None)
        self.call_reported = self.is_left_out = False
        if self.recorder.dependencies:
            self.recorder.dependencies.use_fixtures(getattr(item, "fixturenames", ()))
        self.recorder.parameters = getattr(getattr(item, "callspec", None), "params", {})
        # `pytest.exit` and Ctrl-C leave the test without a result.
        if (yield).excinfo is None:
            self.recorder.current["listed"] = self.is_left_out and self.recorder.current["outcome"] == "skipped"
            if not self.call_reported:
                self.recorder.note("failed", message="The test's body never reported a result.")
            self.recorder.finish()
            if self.recorder.out_of_time():
                item.session.shouldstop = "out of time"

    def pytest_runtest_setup(self, item: Any) -> None:
        """Comes after the marks that skip a test, and before its fixtures. Only a run tells how `xfail` ends."""
        if self.leaves_out(item) and not item.get_closest_marker("xfail"):
            self.is_left_out = True
            self.skips += 1
            # A floor of coverage cannot hold for a part of the tests.
            coverage = item.config.pluginmanager.getplugin("_cov")
            if coverage:
                coverage.options.cov_fail_under = 0
            pytest.skip("only listed")

    def leaves_out(self, item: Any) -> bool:
        return self.recorder.sparing.leaves_out(self.id_of(item), path_of(item), getattr(item, "function", None))

    def drop_left_out(self, current: Any) -> None:
        """Lists the later tests that would be left out, unless a mark may give them another outcome."""
        items = current.session.items
        # The next one stays, since pytest will tear down only what that one does not need.
        start = items.index(current) + 2
        kept, dropped = [], []
        for item in items[start:]:
            if self.leaves_out(item) and not any(mark.name in SKIPPING_MARKS for mark in item.iter_markers()):
                dropped.append((self.id_of(item), path_of(item)))
            else:
                kept.append(item)
        self.recorder.list_only(dropped)
        items[start:] = kept

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        dependencies = self.recorder.dependencies
        if not dependencies or fixturedef.scope == "function":
            yield
            return
        dependencies.start_shared_fixture()
        outcome = yield
        dependencies.finish_shared_fixture(fixturedef.argname, None if outcome.excinfo else outcome.get_result())

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        if self.recorder.dependencies and fixturedef.scope != "function":
            self.recorder.dependencies.drop_shared_fixture(fixturedef.argname)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Wrapper:
        report = (yield).get_result()
        self.error = call.excinfo.value if call.excinfo else None
        # The exception is read from pytest's own call, so a hook that rewrites the report hides nothing.
        if report.passed and self.error is not None and not hasattr(report, "wasxfail"):
            self.recorder.note("failed", self.error)

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        self.recorder.compared = (left, right) if op == "==" else None

    def pytest_runtest_logreport(self, report: Any) -> None:
        error, self.error = getattr(self, "error", None), None
        if report.failed and "Doctest" in type(report.longrepr).__name__ and error is not None:
            self.note_example(getattr(error, "failures", [error])[0])
        elif report.failed:
            self.recorder.note("failed", error, str(report.longrepr) if error is None else "")
        elif report.skipped and not hasattr(report, "context"):
            self.recorder.note("skipped")
        if report.when == "teardown" and (self.recorder.current.get("outcome") == "failed" or self.wanted is not None):
            self.recorder.note_printed(report.capstdout + report.capstderr)
        self.call_reported = getattr(self, "call_reported", False) or report.when == "call" or not report.passed

    def note_example(self, failure: Any) -> None:
        """pytest's own text for a doctest opens with the examples that passed."""
        example = failure.example
        if failure.test.lineno is not None:
            self.recorder.current["line"] = failure.test.lineno + example.lineno + 1
        if hasattr(failure, "exc_info"):
            self.recorder.note("failed", failure.exc_info[1])
        else:
            wanted, got = example.want.strip() or "nothing", failure.got.strip() or "nothing"
            self.recorder.note("failed", message=f"`{example.source.strip()}`: expected {wanted}, got {got}")

    def has(self, test: str) -> bool:
        return test in self.items

    def ids(self) -> list[str]:
        return list(self.items)

    def run(self, tests: list[str]) -> None:
        items = [self.items[test] for test in tests]
        for item, following in zip(items, [*items[1:], None]):
            if not self.recorder.out_of_time():
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)

    def has_short_cut(self, test: str) -> bool:
        item = self.items[test]
        return (
            not self.hooks_matter
            and isinstance(item, pytest.Function)
            and HOOKED_FIXTURES.isdisjoint(item.fixturenames)
            and all(mark.name in PLAIN_MARKS for mark in item.iter_markers())
        )

    def attempt(self, test: str, short_cut: bool) -> bool:
        """Whether the test passes. Fixtures of wider scope stay set up for the next attempt."""
        item, state = self.items[test], SetUpState(self.session)
        state.tear_down_to(item.parent)
        if not short_cut:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=item.parent)
            return bool(self.recorder.current["outcome"] == "passed")
        record = self.recorder.current = {"outcome": "passed", "file": None, "line": None}
        if not item._request:
            item._initrequest()
        try:
            state.set_up(item)
            item.runtest()
        finally:
            # A unittest case keeps its failures here instead of raising them.
            failures = vars(item).pop("_excinfo", None)
            try:
                state.tear_down_to(item.parent)
            finally:
                item._request, item.funcargs = False, None
        return not failures and record["outcome"] == "passed"


class SetUpState:
    """pytest's stack of what is set up. Its methods were renamed after 6.2."""

    def __init__(self, session: Any) -> None:
        self.state = session._setupstate
        self.is_old = hasattr(self.state, "prepare")

    def set_up(self, item: Any) -> None:
        (self.state.prepare if self.is_old else self.state.setup)(item)

    def tear_down_to(self, node: Any) -> None:
        self.state.teardown_exact(*([None, node] if self.is_old else [node]))


class Pruner:
    """Keeps pytest from importing test files that hold no wanted test."""

    def __init__(self, paths: set[str]) -> None:
        self.paths = paths

    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        path = str(collection_path)
        if not path.endswith(".py") or path.endswith("__init__.py") or path in self.paths:
            return None
        return None if any(str(folder) in self.paths for folder in collection_path.parents) else True


def shorten_tracebacks(config: Any) -> None:
    """Rendering one costs far more than most tests, and only its frames are used."""
    from _pytest.nodes import Node

    render = Node._repr_failure_py

    def render_unless_ours(node: Any, excinfo: Any, *args: Any, **kwargs: Any) -> Any:
        # A test may run pytest in this process, and read what that prints.
        return excinfo.exconly() if node.config is config else render(node, excinfo, *args, **kwargs)

    Node._repr_failure_py = render_unless_ours  # type: ignore[method-assign, assignment, unused-ignore]


def path_of(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)


def root_of(config: Any) -> str:
    return str(getattr(config, "rootpath", None) or config.rootdir)
