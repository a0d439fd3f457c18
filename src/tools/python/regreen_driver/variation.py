"""Values near a given one, and results written down so that they can be compared."""

from __future__ import annotations

import datetime
import itertools
import re
from collections.abc import Iterator
from typing import Any

ADDRESS = re.compile(r"0x[0-9a-f]{6,}")
MAX_ITEMS = 30


def neighbours(value: Any, depth: int = 0) -> list[Any]:
    """Values of the same type, the nearest first."""
    kind = type(value)
    if kind is bool:
        return [not value]
    if kind is int:
        return [value + 1, value - 1, 0, value * 2 + 1, value // 2, -value, 1, value * 10]
    if kind is float:
        return [value + 0.5, value - 0.5, 0.0, value * 2.25, value / 3, -value]
    if kind in (str, bytes):
        space = " " if kind is str else b" "
        halves = value[len(value) // 2 :], value[: len(value) // 2]
        return [value[:-1], value[1:], value.swapcase(), value + value, space + value + space, *halves, value[:0]]
    if kind in (list, tuple):
        near = [value[:-1], value[1:], value[::-1], value + value[:1], value[:0]]
        for index in sorted({0, len(value) - 1}) if value and depth < 2 else []:
            near += [
                kind([*value[:index], item, *value[index + 1 :]]) for item in neighbours(value[index], depth + 1)[:3]
            ]
        return near
    if kind is dict and value and depth < 2:
        key = next(iter(value))
        rest = {other: item for other, item in value.items() if other is not key}
        return [rest, {}, *({**value, key: item} for item in neighbours(value[key], depth + 1)[:3])]
    if kind in (set, frozenset):
        return [kind(sorted(value, key=repr)[1:]), kind()]
    if kind is range and len(value) < 1000:
        return [range(value.start, value.stop + step, value.step) for step in (1, -1, 3)] + [range(0)]
    if kind is datetime.timedelta:
        return [value * 2, value / 2, -value, value + datetime.timedelta(seconds=1)]
    if kind in (datetime.date, datetime.datetime) and 2 < value.year < 9998:
        return [value + datetime.timedelta(days=days) for days in (1, -1, 40, -400)]
    return []


def written_down(value: Any, depth: int = 0) -> str:
    """Reads the start of an iterator, and the fields of an object that has no text of its own."""
    if depth > 4:
        return "..."
    if isinstance(value, dict):
        parts: Any = (f"{written_down(k, depth + 1)}:{written_down(v, depth + 1)}" for k, v in value.items())
    elif isinstance(value, (set, frozenset)):
        parts = sorted(written_down(item, depth + 1) for item in value)
    elif isinstance(value, (list, tuple, Iterator)):
        parts = (written_down(item, depth + 1) for item in value)
    elif type(value).__repr__ is object.__repr__ and hasattr(value, "__dict__"):
        parts = [written_down(vars(value), depth + 1)]
    else:
        return ADDRESS.sub("", repr(value))[:2000]
    name = "iterator" if isinstance(value, Iterator) else type(value).__name__
    return f"{name}({','.join(itertools.islice(parts, MAX_ITEMS))})"
