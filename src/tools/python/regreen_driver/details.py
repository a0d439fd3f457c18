"""What a failure's own message leaves out: the values that it was about, and where two long ones differ."""

from __future__ import annotations

import linecache
import os
import re
import traceback
from collections.abc import Iterator, Mapping
from typing import Any

from .project import Project

MAX_VALUE = 300
MAX_NAMES = 6
MAX_DEPTH = 20
# The frameworks show values of up to this length whole.
SHORT = 60
NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
# regreen masks the secrets that it recognises, and would not recognise one that is cut short.
SECRET = re.compile(r"(?i)secret|passw|credential|private.key|api.?key|environ")
# Another object's repr may be slow, or may query a database.
DATA = (str, bytes, int, float, list, tuple, dict, set, frozenset, type(None))
DATA_MODULES = ("datetime", "decimal", "fractions", "pathlib")


def shown(value: object) -> str:
    text = repr(value)
    if SECRET.search(text):
        return "[masked]"
    return text if len(text) <= MAX_VALUE else f"{text[: MAX_VALUE - 60]} [...] {text[-50:]}"


def assignments(values: Mapping[str, object]) -> str:
    texts = {name: "[masked]" if SECRET.search(name) else shown(value) for name, value in values.items()}
    return ", ".join(f"{name} = {text}" for name, text in texts.items())


def is_data(value: object) -> bool:
    return type(value) in DATA or type(value).__module__ in DATA_MODULES


def describe(
    project: Project, error: BaseException, parameters: Mapping[str, object], compared: tuple[Any, Any] | None
) -> Iterator[str]:
    if parameters:
        yield f"Parameters: {assignments(parameters)}"
    if cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        yield f"It was raised while handling {shown(cause)}, where the stack ends."
    stack = list(traceback.walk_tb(error.__traceback__))
    own = [(frame, line) for frame, line in stack if line and project.relative(frame.f_code.co_filename)]
    for frame, line in own[:1] + own[1:][-1:]:
        filename, values = frame.f_code.co_filename, frame.f_locals
        names = [name for name in NAME.findall(linecache.getline(filename, line)) if name in values]
        new = [name for name in names if name not in parameters or parameters[name] is not values[name]]
        if data := [name for name in dict.fromkeys(new) if is_data(values[name])][:MAX_NAMES]:
            yield f"At {project.relative(filename)}:{line}: {assignments({name: values[name] for name in data})}"
    for frame, _ in stack:
        if "__unittest" in frame.f_globals and frame.f_code.co_name == "assertEqual":
            compared = frame.f_locals["first"], frame.f_locals["second"]
    if compared and isinstance(error, AssertionError) and all(map(is_data, compared)):
        if max(len(repr(side)) for side in compared) > SHORT:
            yield f"First difference{difference(*compared)}"


def difference(left: Any, right: Any, path: str = "") -> str:
    """Completes "First difference..."."""
    if path.count("[") < MAX_DEPTH:
        for key, one, other in pairs(left, right):
            if one != other:
                return difference(one, other, f"{path}[{key!r}]")
    at = f" at {path}" if path else ""
    if type(left) is type(right) and isinstance(left, (str, bytes)) and max(len(left), len(right)) > SHORT:
        same = len(os.path.commonprefix([left, right]))  # type: ignore[list-item]
        start, end = max(0, same - 30), same + 50
        return f"{at}, after {same} equal characters: {left[start:end]!r} != {right[start:end]!r}"
    if isinstance(left, (set, frozenset)) and isinstance(right, (set, frozenset)):
        return f"{at}: only left has {shown(left - right)}, only right has {shown(right - left)}"
    return f"{at}: {shown(left)} != {shown(right)}"


class Absent:
    def __repr__(self) -> str:
        return "(absent)"


def pairs(left: Any, right: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Each key or index of two containers of one kind, with what each holds there."""
    if type(left) is type(right) and isinstance(left, (list, tuple)):
        left, right = dict(enumerate(left)), dict(enumerate(right))
    if isinstance(left, dict) and isinstance(right, dict):
        for key in {**left, **right}:
            yield key, left.get(key, Absent()), right.get(key, Absent())
