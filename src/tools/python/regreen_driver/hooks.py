"""Waits in each Python process of a step for a test framework to be imported, and then joins it."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable

from . import sessions


def install(folder: str) -> None:
    sessions.prepare(folder)
    sys.meta_path.insert(0, AfterImport({"_pytest.config": join_pytest, "unittest.suite": join_unittest}))


def join_pytest(module: Any) -> None:
    get_config = module.get_config

    def get_config_and_listen(*args: Any, **kwargs: Any) -> Any:
        config = get_config(*args, **kwargs)
        session = sessions.begin()
        if session:
            from .with_pytest import Plugin

            config.pluginmanager.register(Plugin(session))
            config.add_cleanup(session.close)
        return config

    module.get_config = get_config_and_listen


def join_unittest(module: Any) -> None:
    """Every runner that builds on unittest ends by calling one suite with a result."""
    call = module.BaseTestSuite.__call__

    def call_and_listen(suite: Any, result: Any, *args: Any, **kwargs: Any) -> Any:
        session = sessions.begin()
        if not session:
            return call(suite, result, *args, **kwargs)
        from . import with_unittest

        try:
            return with_unittest.run(session, suite, result)
        finally:
            session.close()

    module.BaseTestSuite.__call__ = call_and_listen


class AfterImport:
    """A finder that finds nothing itself, and calls an action once its module has been executed."""

    def __init__(self, actions: dict[str, Callable[[ModuleType], None]]) -> None:
        self.actions = actions

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        action = self.actions.pop(name, None)
        if action is None:
            return None
        finders = (finder for finder in sys.meta_path if hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_act(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name:
                action(module)

        spec.loader.exec_module = execute_and_act  # type: ignore[method-assign]
        return spec
