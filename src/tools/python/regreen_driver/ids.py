"""Test ids that are unique across projects, and the same from one run to the next."""

from __future__ import annotations

import functools
import os
import re

from .recorder import Orders, printable


class Names:
    """Names the tests of one session, in the order in which they are defined."""

    def __init__(self, orders: Orders, folder: str) -> None:
        """`folder` is what the framework's own ids start from."""
        home = os.path.realpath(os.path.join(orders["root"], orders["python_home"]))
        below = os.path.relpath(os.path.realpath(folder), home)
        self.prefix = "" if below.split(os.sep)[0] in (".", "..") else f"{below}/"
        self.start = home if self.prefix else folder
        self._volatile = re.compile(orders["volatile"])
        self._uses: dict[str, int] = {}

    def name(self, test: str, filename: str) -> str:
        def masked(found: re.Match[str]) -> str:
            return found[0] if found[0] in source_of(filename) else "*"

        function, bracket, row = test.partition("[")
        name = printable(self.prefix + function + bracket + self._volatile.sub(masked, row))
        uses = self._uses[name] = self._uses.get(name, 0) + 1
        return name if uses == 1 else f"{name}#{uses}"


@functools.cache
def source_of(filename: str) -> str:
    try:
        with open(filename, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def requested(wanted: set[str], test: str, separators: tuple[str, ...]) -> bool:
    """Whether the test is wanted by its own id, or by that of a file or class which holds it."""
    ends = (at for at, character in enumerate(test) if character in separators)
    return test in wanted or any(test[:end] in wanted for end in ends)
