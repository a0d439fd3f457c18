"""Which files are the project's own, and making sure that their sandboxed copies are what runs."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


def inside(path: str, folder: str) -> str | None:
    """`path` relative to `folder`, unless it is elsewhere or part of an environment kept there."""
    if not is_under(path, folder):
        return None
    relative = path[len(folder) + 1 :]
    prefix = os.path.realpath(sys.prefix)
    in_environment = prefix.startswith(folder + os.sep) and path.startswith(prefix + os.sep)
    return None if in_environment or "site-packages" in relative else relative


class Project:
    def __init__(self, root: str, checkouts: list[str]) -> None:
        """`checkouts` are the user's own, and the repository's other worktrees."""
        self.root = os.path.realpath(root)
        # The longest first, since a worktree may lie in another.
        self.checkouts = sorted(set(checkouts) - {self.root}, key=len, reverse=True)
        self._relative: dict[str, str | None] = {}

    def relative(self, filename: str) -> str | None:
        """The repository path of one of the project's files."""
        if filename not in self._relative:
            real = "" if filename.startswith("<") else os.path.realpath(filename)
            self._relative[filename] = inside(real, self.root)
        return self._relative[filename]

    def source(self, filename: str) -> str | None:
        """Like `relative`, for code under test alone."""
        path = self.relative(filename)
        if path is None:
            return None
        *folders, name = path.split("/")
        is_test = name.startswith("test_") or name.endswith("_test.py") or name in ("conftest.py", "tests.py")
        return None if is_test or "tests" in folders else path

    def modules(self) -> Iterator[tuple[str, ModuleType]]:
        """Each loaded module of the project, tests too, with its path."""
        for filename, module in loaded_files():
            path = self.relative(filename)
            if path:
                yield path, module

    def redirect_imports(self) -> None:
        """An editable install points at one checkout, while the tests may run in a copy or in another worktree."""
        if not self.checkouts:
            return
        moved = [copy for copy in map(self._in_copy, sys.path) if copy]
        sys.path[:] = [self._in_copy(entry) or entry for entry in sys.path]
        if moved:
            os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*moved, os.environ.get("PYTHONPATH")]))
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if path is not None:
            return None
        finders = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, None, target) for finder in finders)), None)
        copy = self._in_copy(spec.origin) if spec and spec.origin and spec.has_location else None
        return importlib.util.spec_from_file_location(name, copy) if copy else spec

    def _in_copy(self, path: str) -> str | None:
        real = os.path.realpath(path)
        for checkout in self.checkouts:
            is_nearer_to_root = is_under(real, self.root) and len(self.root) > len(checkout)
            if is_under(real, checkout) and not is_nearer_to_root:
                relative = inside(real, checkout)
                return None if relative is None else os.path.join(self.root, relative)
        return None

    def loaded_from_original(self) -> str | None:
        """A file that was imported from another checkout than the one that should run."""
        if not self.checkouts:
            return None
        return next((filename for filename, _ in loaded_files() if self._in_copy(filename)), None)


def loaded_files() -> Iterator[tuple[str, ModuleType]]:
    for module in list(sys.modules.values()):
        # Asking a lazy module for an attribute would load it.
        if issubclass(type(module), ModuleType):
            filename = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(filename, str):
                yield filename, module
