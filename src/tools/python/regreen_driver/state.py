"""Notices what a test leaves behind in the project's globals, such as a filled cache. Later tests depend on that."""

from __future__ import annotations

import gc
import operator
import os
import sys
from collections import deque
from collections.abc import Iterable, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .project import Project

# The name under which the variables and the working folder are watched. Every test reads it.
SURROUNDINGS = "<surroundings>"
# How far one value is followed.
MAX_DEPTH = 5
MAX_OBJECTS = 200
# Only the length of a longer container is watched.
MAX_LENGTH = 2000
CONTAINERS = (dict, list, set, deque)
# Their objects change all the time, and hold nothing of the project's.
RESTLESS_PACKAGES = {"logging", "_pytest", "pytest", "_abc", "typing", "_io", "os"}
# unittest keeps these on each class of tests.
RESTLESS_NAMES = ("__", "@", "tearDown_exceptions", "_class_cleanups", "_classSetupFailed")


class Watched:
    """One value, and the objects below it that can change."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self.objects: list[Any] = []
        self.long: list[Any] = []
        level = [value]
        for _ in range(MAX_DEPTH):
            level = [part for item in level for part in self._take(item)]
        self.parts = gc.get_referents(*self.objects)
        self.lengths = list(map(len, self.long))

    def _take(self, item: Any) -> list[Any]:
        """Returns what lies below it. Only its type is asked, since a lazy proxy would wake."""
        kind = type(item)
        if kind is FunctionType:
            return [*(item.__closure__ or ()), *(item.__defaults__ or ()), item.__kwdefaults__, item.__dict__]
        if kind is not dict and not gc.is_tracked(item) or len(self.objects) >= MAX_OBJECTS:
            return []
        if issubclass(kind, (type, ModuleType, CodeType)) or str(kind.__module__).split(".")[0] in RESTLESS_PACKAGES:
            return []
        if kind in CONTAINERS and len(item) > MAX_LENGTH:
            self.long.append(item)
            return []
        if kind is dict and "__spec__" in item:
            return []
        self.objects.append(item)
        return gc.get_referents(item)[:MAX_LENGTH]

    def is_intact(self) -> bool:
        return same(self.parts, gc.get_referents(*self.objects)) and self.lengths == list(map(len, self.long))


class Namespace:
    """The names of a module or a class."""

    def __init__(self, names: Mapping[str, Any]) -> None:
        self._names = names
        self._watched: dict[str, Watched] = {}
        self._update()

    def changes(self) -> list[str]:
        """Since the last call. One pass in C settles the usual case, that there are none."""
        if same(self._parts, self._all_parts()) and self._lengths == list(map(len, self._long)):
            return []
        return self._update()

    def forget(self, name: str) -> None:
        self._watched.pop(name, None)

    def _all_parts(self) -> list[Any]:
        return [*self._names.values(), *gc.get_referents(*self._objects)]

    def _update(self) -> list[str]:
        current = {name: value for name, value in list(self._names.items()) if is_state(name, value)}
        changed = [name for name in self._watched if name not in current]
        for name in changed:
            del self._watched[name]
        for name, value in current.items():
            watched = self._watched.get(name)
            if watched is None or watched.value is not value or not watched.is_intact():
                self._watched[name] = Watched(value)
                changed.append(name)
        self._objects = [item for watched in self._watched.values() for item in watched.objects]
        self._long = [item for watched in self._watched.values() for item in watched.long]
        self._parts, self._lengths = self._all_parts(), list(map(len, self._long))
        return changed


class State:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._namespaces: dict[Any, Namespace] = {}
        self._fixtures: dict[str, Any] = {}
        self._namespaces["fixtures"] = Namespace(self._fixtures)
        self._modules_seen = 0
        self._surroundings = surroundings()

    def watch_fixture(self, name: str, value: Any) -> None:
        self._fixtures[name] = value

    def forget_fixture(self, name: str) -> None:
        """Its tear-down is no test's doing."""
        self._fixtures.pop(name, None)
        self._namespaces["fixtures"].forget(name)

    def changes(self) -> set[str]:
        """The names whose values have changed since the last call."""
        changed = {name for namespace in self._namespaces.values() for name in namespace.changes()}
        before, self._surroundings = self._surroundings, surroundings()
        if before != self._surroundings:
            changed.add(SURROUNDINGS)
        if self._modules_seen != len(sys.modules):
            self._modules_seen = len(sys.modules)
            self._watch_new(module for _, module in self._project.modules())
        return changed

    def _watch_new(self, modules: Iterable[ModuleType]) -> None:
        for module in modules:
            if id(module) in self._namespaces:
                continue
            names = object.__getattribute__(module, "__dict__")
            self._namespaces[id(module)] = Namespace(names)
            for value in list(names.values()):
                if issubclass(type(value), type) and vars(value).get("__module__") == names.get("__name__"):
                    self._namespaces[id(value)] = Namespace(vars(value))


def is_state(name: Any, value: Any) -> bool:
    return isinstance(name, str) and not name.startswith(RESTLESS_NAMES) and not issubclass(type(value), ModuleType)


def same(these: list[Any], those: list[Any]) -> bool:
    return len(these) == len(those) and all(map(operator.is_, these, those))


def surroundings() -> tuple[dict[str, str], str]:
    variables = dict(os.environ)
    variables.pop("PYTEST_CURRENT_TEST", None)
    try:
        return variables, os.getcwd()
    except OSError:
        return variables, ""
