"""Puts an edit of a file into effect in memory, without importing anything again.

A function gets new code. Any other statement is run again, with those that build on it.
"""

from __future__ import annotations

import abc
import ast
import bisect
import functools
import importlib
import itertools
from collections.abc import Iterator
from types import CodeType
from typing import Any, Callable

from .live import Live

Undo = list[Callable[[], object]]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
ABSENT = object()
FUTURE = importlib.import_module("__future__")


class Unswappable(Exception):
    """The edit can only be tried from files."""


class Subject:
    """One file, cut into the units that can be swapped alone."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.data = text.encode()
        self.line_starts = [0, *itertools.accumulate(map(len, self.data.splitlines(keepends=True)))]
        try:
            self.body = ast.parse(text).body
        except (SyntaxError, ValueError):
            self.body = []
        futures = [n for n in self.body if isinstance(n, ast.ImportFrom) and n.module == "__future__"]
        self.flags = sum({getattr(FUTURE, name.name).compiler_flag for node in futures for name in node.names})
        self.units = list(self._units(self.body, []))
        self.starts = [unit.start for unit in self.units]

    def _units(self, body: list[ast.stmt], classes: list[ast.ClassDef]) -> Iterator[Unit]:
        for node in body:
            if isinstance(node, ast.ClassDef):
                yield from self._units(node.body, [*classes, node])
            elif isinstance(node, (ast.If, ast.Try)) and any(isinstance(n, FUNCTIONS) for n in ast.walk(node)):
                handlers = [handler.body for handler in getattr(node, "handlers", [])]
                for branch in [node.body, *handlers, node.orelse]:
                    yield from self._units(branch, classes)
            else:
                yield Unit(self, node, classes)

    def line_at(self, offset: int) -> int:
        return bisect.bisect_right(self.line_starts, offset)

    def unit_at(self, start: int, end: int) -> Unit:
        index = bisect.bisect_right(self.starts, start) - 1
        if index < 0 or end > self.units[index].end:
            raise Unswappable
        return self.units[index]


class Unit:
    """A function, a method, or another statement of a module or class."""

    def __init__(self, subject: Subject, node: ast.stmt, classes: list[ast.ClassDef]) -> None:
        self.subject, self.node, self.classes = subject, node, classes
        self.first_line = min([node.lineno, *(line.lineno for line in getattr(node, "decorator_list", []))])
        self.start = subject.line_starts[self.first_line - 1]
        self.end = subject.line_starts[node.end_lineno or node.lineno]

    def apply(self, start: int, end: int, text: str, live: Live, undo: Undo) -> None:
        """Adds to `undo` as it goes, so that a failure half way can be taken back too."""
        data, node = self.subject.data, self.node
        edited = (data[self.start : start] + text.encode() + data[end : self.end]).decode()
        if isinstance(node, FUNCTIONS) and start > self.subject.line_starts[node.lineno - 1]:
            in_header = start < self.subject.line_starts[node.body[0].lineno - 1]
            self._swap_function(node.name, edited, in_header, live, undo)
        elif self.classes:
            self._run_in_class(edited, live, undo)
        else:
            self._run_in_module(edited, live, undo)

    def _placed(self, edited: str, header: str = "if 1:") -> str:
        """The text at its own line and indentation, which it may keep under any header."""
        if not edited[:1].isspace():
            return "\n" * (self.first_line - 1) + edited
        return "\n" * (self.first_line - 2) + header + "\n" + edited

    def _compile(self, source: str | ast.Module, filename: str) -> CodeType:
        return compile(source, filename, "exec", self.subject.flags, dont_inherit=True)

    def _swap_function(self, name: str, edited: str, in_header: bool, live: Live, undo: Undo) -> None:
        codes = live.codes(self.subject.path, name, self.first_line)
        if not codes:
            raise Unswappable
        # In its class, so that private names and `super()` compile as they did.
        header = f"class {self.classes[-1].name}:" if self.classes else "if 1:"
        compiled = self._compile(self._placed(edited, header), codes[0].co_filename)
        new = next((c for c in nested(compiled) if (c.co_name, c.co_firstlineno) == (name, self.first_line)), None)
        if new is None or new.co_freevars != codes[0].co_freevars:
            raise Unswappable
        for old in codes:
            replace_code(old, new, live, undo)
        if in_header:
            arguments = next(n.args for n in ast.walk(ast.parse(self._placed(edited))) if isinstance(n, FUNCTIONS))
            for function in (function for old in codes for function in live.functions[id(old)]):
                scope = dict(vars(self._class_in(function.__globals__))) if self.classes else {}
                value = functools.partial(evaluate, space=function.__globals__, scope=scope)
                named = {arg.arg: value(d) for arg, d in zip(arguments.kwonlyargs, arguments.kw_defaults) if d}
                assign(function, "__defaults__", tuple(map(value, arguments.defaults)) or None, undo)
                assign(function, "__kwdefaults__", named or None, undo)

    def _class_in(self, space: dict[str, Any]) -> Any:
        found = space.get(self.classes[0].name)
        for inner in self.classes[1:]:
            found = getattr(found, inner.name, None)
        if not isinstance(found, type):
            raise Unswappable
        return found

    def _spaces(self, live: Live) -> list[dict[str, Any]]:
        if self.subject.path not in live.modules:
            raise Unswappable
        return [vars(module) for module in live.modules[self.subject.path]]

    def _run_in_class(self, edited: str, live: Live, undo: Undo) -> None:
        # A decorator or a metaclass has already made something else of the class's body.
        if self.classes[-1].decorator_list or "super()" in edited:
            raise Unswappable
        for space in self._spaces(live):
            owner = self._class_in(space)
            if type(owner) not in (type, abc.ABCMeta) or issubclass(owner, tuple):
                raise Unswappable
            scope = dict(vars(owner))
            for code in self._with_related(edited, self.classes[-1].body, space["__file__"]):
                exec(code, space, scope)
            for name, value in scope.items():
                if vars(owner).get(name, ABSENT) is not value and name != "__annotations__":
                    assign(owner, name, value, undo)

    def _run_in_module(self, edited: str, live: Live, undo: Undo) -> None:
        for space in self._spaces(live):
            before = dict(space)
            undo.append(functools.partial(restore, space, before))
            for code in self._with_related(edited, self.subject.body, space["__file__"]):
                exec(code, space)
            for name, old in before.items():
                if space.get(name, old) is not old:
                    for other, key in live.aliases(name, old):
                        undo.append(functools.partial(other.__setitem__, key, old))
                        other[key] = space[name]

    def _with_related(self, edited: str, body: list[ast.stmt], filename: str) -> list[CodeType]:
        """The edited statement, after those that make what it changes and before those that use it."""
        if not hasattr(self, "_related"):
            before, after = related(self.node, body)
            self._related = [self._compile(ast.Module(part, []), filename) for part in (before, after)]
        return [self._related[0], self._compile(self._placed(edited), filename), self._related[1]]


def related(node: ast.stmt, body: list[ast.stmt]) -> tuple[list[ast.stmt], list[ast.stmt]]:
    plain = [other for other in body if not isinstance(other, (*FUNCTIONS, ast.ClassDef, ast.Import, ast.ImportFrom))]
    dirty = written(node)
    before = [other for other in plain if other.lineno < node.lineno and written(other) & dirty]
    after = []
    for other in plain:
        if other.lineno > node.lineno and any(isinstance(n, ast.Name) and n.id in dirty for n in ast.walk(other)):
            after.append(other)
            dirty |= written(other)
    return before, after


def written(statement: ast.stmt) -> set[str]:
    """The names that it binds, or changes through an item, an attribute or a method."""
    names = {statement.name} if isinstance(statement, FUNCTIONS) else set()
    for node in [] if names else ast.walk(statement):
        target: Any = node.value.func if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else node
        if isinstance(getattr(node, "ctx", None), ast.Store) or (target is not node and hasattr(target, "attr")):
            while isinstance(target, (ast.Attribute, ast.Subscript)):
                target = target.value
            names |= {target.id} if isinstance(target, ast.Name) else set()
    return names


def evaluate(node: ast.expr, space: dict[str, Any], scope: dict[str, Any]) -> Any:
    return eval(compile(ast.Expression(node), "<default>", "eval"), space, scope)


def inner_codes(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if type(constant) is CodeType]


def nested(code: CodeType) -> Iterator[CodeType]:
    for inner in inner_codes(code):
        yield inner
        yield from nested(inner)


def replace_code(old: CodeType, new: CodeType, live: Live, undo: Undo) -> None:
    """Reaches closures that were made at import too, such as a decorator's wrappers."""
    if old.co_freevars == new.co_freevars:
        for function in live.functions.get(id(old), ()):
            undo.append(functools.partial(setattr, function, "__code__", old))
            function.__code__ = new
    counterparts = inner_codes(new)
    for inner in inner_codes(old):
        index = next((i for i, other in enumerate(counterparts) if other.co_name == inner.co_name), None)
        if index is not None:
            replace_code(inner, counterparts.pop(index), live, undo)


def assign(owner: object, name: str, value: object, undo: Undo) -> None:
    old = vars(owner).get(name, ABSENT) if isinstance(owner, type) else getattr(owner, name)
    undo.append(
        functools.partial(delattr, owner, name) if old is ABSENT else functools.partial(setattr, owner, name, old)
    )
    setattr(owner, name, value)


def restore(space: dict[str, Any], before: dict[str, Any]) -> None:
    for name in space.keys() - before.keys():
        del space[name]
    space.update(before)


def take_back(undo: Undo) -> None:
    while undo:
        undo.pop()()
