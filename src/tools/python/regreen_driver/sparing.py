"""Decides which tests of a run are only listed."""

from __future__ import annotations

import os
import time
from typing import Any

# After a failure that ends the run, in seconds. A quick suite thus reports all of its failures.
AFTER_A_FAILURE = 1.0


class Sparing:
    def __init__(self, orders: dict[str, Any]) -> None:
        self.known = set(orders["known"])
        self._sample = orders["sample"]
        self._tolerated = orders["stop_at_failure_but"]
        self._spent = self._spent_near = 0.0
        self._is_near = False
        self._stop_at: float | None = None

    def leaves_out(self, test: str, filename: str, function: Any) -> bool:
        """Asked just before the test would run, and perhaps earlier. Once true of a test, it stays so."""
        if self._stop_at is not None and time.monotonic() > self._stop_at:
            return True
        sample = self._sample
        if sample is None:
            return False
        mentions = getattr(getattr(function, "__code__", None), "co_names", ())
        self._is_near = (
            test in sample["tests"]
            or subject_of(filename) in sample["subjects"]
            or any(name in mentions for name in sample["functions"])
        )
        if self._is_near and self._spent_near < sample["near_seconds"]:
            return False
        return bool(self._spent >= sample["any_seconds"])

    def note(self, test: str, outcome: str, seconds: float) -> None:
        self._spent += seconds
        self._spent_near += seconds if self._is_near else 0.0
        ends_the_run = outcome == "failed" and self._tolerated is not None and test not in self._tolerated
        if ends_the_run and self._stop_at is None:
            self._stop_at = time.monotonic() + AFTER_A_FAILURE


def subject_of(filename: str) -> str:
    return os.path.basename(filename).split(".")[0].removeprefix("test_").removesuffix("_test")
