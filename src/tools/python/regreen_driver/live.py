"""Finds the objects in memory that were made from the project's source."""

from __future__ import annotations

import functools
import gc
from collections import defaultdict
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .project import Project

CACHED = type(functools.lru_cache(len))


class Live:
    def __init__(self, project: Project) -> None:
        self.functions: dict[int, list[FunctionType]] = defaultdict(list)
        self.modules: dict[str, list[ModuleType]] = defaultdict(list)
        self.caches: list[Any] = []
        self._codes: dict[tuple[str, str, int], list[CodeType]] = defaultdict(list)
        gc.unfreeze()
        for value in gc.get_objects():
            if type(value) is FunctionType:
                code = value.__code__
                path = project.relative(code.co_filename)
                if path:
                    if id(code) not in self.functions:
                        self._codes[path, code.co_name, code.co_firstlineno].append(code)
                    self.functions[id(code)].append(value)
            elif type(value) is CACHED:
                wrapped = getattr(getattr(value, "__wrapped__", None), "__code__", None)
                if wrapped and project.relative(wrapped.co_filename):
                    self.caches.append(value)
        # Frozen objects are never visited by the collector, so forks do not copy their pages.
        gc.freeze()
        for path, module in project.modules():
            self.modules[path].append(module)

    def codes(self, path: str, name: str, first_line: int) -> list[CodeType]:
        return self._codes.get((path, name, first_line), [])

    def aliases(self, name: str, value: object) -> list[tuple[dict[str, Any], str]]:
        """Where the project's modules hold `value`. Small values are shared, so their name must match too."""
        shared = value is None or type(value) in (bool, int, str, bytes, tuple)
        spaces = [vars(module) for modules in self.modules.values() for module in modules]
        if shared:
            return [(space, name) for space in spaces if name in space and space[name] is value]
        return [(space, key) for space in spaces for key, held in space.items() if held is value]

    def clear_caches(self) -> None:
        for cache in self.caches:
            cache.cache_clear()
