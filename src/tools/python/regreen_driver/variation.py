"""Values near a given one, and results written down so that they can be compared."""

from __future__ import annotations

import copy
import datetime
import itertools
import re
import zlib
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

ADDRESS = re.compile(r"0x[0-9a-f]{6,}")
BRACKETS: dict[type, tuple[str, str]] = {list: ("[", "]"), tuple: ("(", ")"), dict: ("{", "}")}
MAX_ITEMS = 30
MAX_LETTERS = 2000
MAX_VARIED_FIELDS = 6


def neighbours(value: Any, depth: int = 0) -> list[Any]:
    """Values of the same type, the nearest first."""
    kind = type(value)
    if kind is bool:
        return [not value]
    if kind is int:
        return [value + 1, value - 1, 0, value * 2 + 1, value // 2, -value, 1, value * 10, value + 2, value - 2]
    if kind is float:
        return [value + 0.5, value - 0.5, 0.0, value * 2.25, value / 3, -value]
    if kind in (str, bytes):
        space = " " if kind is str else b" "
        halves = value[len(value) // 2 :], value[: len(value) // 2]
        return [value[:-1], value[1:], value.swapcase(), value + value, space + value + space, *halves, value[:0]]
    if kind in (list, tuple) and not value:
        return [kind([1]), kind(["a"])]
    if kind in (list, tuple):
        near = [value[:-1], value[1:], value[::-1], value + value[:1], value[:0]]
        for index in sorted({0, len(value) - 1}) if depth < 2 else []:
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
    return with_other_fields(value, depth) if depth < 2 and is_record(value) else []


def with_other_fields(value: Any, depth: int) -> list[Any]:
    """Copies of an object that is only data, each with one field varied. Private state may have invariants."""
    is_named_tuple = isinstance(value, tuple)
    fields = value._asdict() if is_named_tuple else getattr(value, "__dict__", {})
    public = [name for name in fields if not name.startswith("_")][:MAX_VARIED_FIELDS]
    options = [[(name, near) for near in neighbours(fields[name], depth + 1)[:3]] for name in public]
    copies = []
    for name, near in filter(None, itertools.chain(*itertools.zip_longest(*options))):
        if isinstance(value, tuple):
            copies.append(value._replace(**{name: near}))  # type: ignore[attr-defined]
        else:
            copies.append(copy.copy(value))
            vars(copies[-1])[name] = near
    return copies


def is_record(value: Any) -> bool:
    is_dataclass = hasattr(type(value), "__dataclass_fields__") and hasattr(value, "__dict__")
    return is_dataclass or type(value) is SimpleNamespace or (isinstance(value, tuple) and hasattr(value, "_replace"))


def written_down(value: Any, depth: int = 0) -> str:
    """Much as `repr` has it, but reads the start of an iterator, and an object whose `repr` tells nothing."""
    if depth > 4:
        return "..."
    kind, name = type(value), type(value).__name__
    if isinstance(value, dict):
        parts: Any = (f"{written_down(k, depth + 1)}: {written_down(v, depth + 1)}" for k, v in value.items())
    elif isinstance(value, (set, frozenset)):
        parts = sorted(written_down(item, depth + 1) for item in value)
    elif isinstance(value, (list, tuple, Iterator)):
        parts = (written_down(item, depth + 1) for item in value)
        name = "iterator" if isinstance(value, Iterator) else name
    elif kind.__repr__ is object.__repr__ and hasattr(value, "__dict__"):
        parts = (f"{field}={written_down(held, depth + 1)}" for field, held in vars(value).items())
    elif ADDRESS.search(text := repr(value)) and kind.__str__ is not object.__str__ and kind not in (str, bytes):
        parts = [repr(ADDRESS.sub("", str(value))[:MAX_LETTERS])]
    else:
        return ADDRESS.sub("", text)[:MAX_LETTERS]
    opening, closing = BRACKETS.get(kind, (name + "(", ")"))
    return opening + ", ".join(itertools.islice(parts, MAX_ITEMS)) + closing


def shortened(text: str, length: int) -> str:
    """Different texts stay different, since what is cut off leaves its checksum."""
    printable = text.encode(errors="backslashreplace")
    if len(printable) <= length:
        return printable.decode()
    return f"{printable[:length].decode(errors='ignore')}…#{zlib.crc32(printable):08x}"
