"""Tries candidates by the hundred in one fork, with controls for the state that they may leak."""

from __future__ import annotations

import mmap
import struct
import time
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from .forks import in_fork
from .single_tests import SingleTestRunner
from .swap import Subject, Undo, Unit, Unswappable, take_back

PROGRESS = struct.Struct("qq")
# A batch whose control fails is split and tried again, down to this size.
SMALLEST_RETRY = 4


class Plan:
    def __init__(self, failing: list[dict[str, Any]], probes: int, passing: list[dict[str, Any]]) -> None:
        self.failing, self.passing = failing, passing
        self.failing_ids = [test["id"] for test in failing]
        self.probe_ids = self.failing_ids[:probes]
        self.passing_ids = [test["id"] for test in passing]


class Candidate(NamedTuple):
    key: tuple[int, int]
    plan: Plan
    subject: Subject
    start: int
    end: int
    text: str

    def unit(self) -> Unit:
        return self.subject.unit_at(self.start, self.end)

    def apply(self, runner: SingleTestRunner, undo: Undo) -> None:
        self.unit().apply(self.start, self.end, self.text, runner.live, undo)


class Screen:
    def __init__(self, runner: SingleTestRunner, loading_lines: set[tuple[str, int]]) -> None:
        self.runner = runner
        self.loading_lines = loading_lines
        # Shared with forks: the candidate in hand, and how many have been tried.
        self.progress = mmap.mmap(-1, PROGRESS.size)
        self.killers: dict[str, int] = {}

    def run(self, candidates: list[Candidate], seconds: float) -> dict[str, Any]:
        self.deadline = time.monotonic() + seconds
        self.tried = 0
        routes: dict[str, list[Candidate]] = {"shared": [], "alone": [], "declined": []}
        for candidate in candidates:
            self.runner.learn(candidate.plan.failing[: len(candidate.plan.probe_ids)], should_pass=False)
            routes[self._route(candidate)].append(candidate)
        shared, alone, declined = routes.values()
        found = self._probe(shared) + [event for candidate in alone for event in self._probe([candidate], False)]
        by_key = {candidate.key: candidate for candidate in candidates}
        declined += [by_key[tuple(key)] for kind, key in found if kind == "declined"]
        hopeful = [by_key[tuple(key)] for kind, key in found if kind == "mends"]
        survivors, near_misses = self._sift(hopeful, {candidate.key for candidate in alone})
        keys = [candidate.key for candidate in declined]
        return {"tried": self.tried, "survivors": survivors, "near_misses": near_misses, "declined": keys}

    def _route(self, candidate: Candidate) -> str:
        profiles = [profile for profile in map(self.runner.profiles.get, candidate.plan.probe_ids) if profile]
        try:
            unit = candidate.unit()
        except Unswappable:
            return "declined"
        if not profiles:
            return "declined"
        line = (candidate.subject.path, candidate.subject.line_at(candidate.start))
        if any(line in profile.in_children for profile in profiles):
            return "declined"
        if any(line in profile.first_time_only for profile in profiles):
            return "alone"
        # A function's body that ran at import, and never in the test, has already done its work.
        in_body = hasattr(unit.node, "args") and line[1] >= unit.node.body[0].lineno  # type: ignore[attr-defined]
        spent = in_body and line in self.loading_lines and not any(line in profile.lines for profile in profiles)
        return "declined" if spent else "shared"

    def _probe(self, candidates: list[Candidate], control: bool = True) -> list[Any]:
        """Which candidates make a probe pass."""
        found: list[Any] = []
        while candidates and time.monotonic() < self.deadline:
            PROGRESS.pack_into(self.progress, 0, 0, 0)
            events = in_fork(lambda batch=candidates: self._probe_here(batch, control), self._patience())  # type: ignore[misc]
            reached, tried = PROGRESS.unpack(self.progress)
            done, candidates = candidates[: reached + 1], candidates[reached + 1 :]
            if ["leaked"] in events and len(done) > SMALLEST_RETRY:
                found += self._probe(done[: len(done) // 2]) + self._probe(done[len(done) // 2 :])
            else:
                self.tried += tried
                found += [event for event in events if len(event) == 2]
        return found

    def _patience(self) -> float:
        return max(0.0, self.deadline - time.monotonic()) + 3

    def _probe_here(self, candidates: list[Candidate], control: bool) -> Iterator[Any]:
        runner, tried = self.runner, 0
        runner.watch.install()
        warnings.filterwarnings("ignore", category=SyntaxWarning)
        undo: Undo = []
        for index, candidate in enumerate(candidates):
            if time.monotonic() > self.deadline:
                break
            PROGRESS.pack_into(self.progress, 0, index, tried)
            try:
                if self._apply(candidate, undo):
                    tried += 1
                    PROGRESS.pack_into(self.progress, 0, index, tried)
                    if any(map(runner.passes, candidate.plan.probe_ids)):
                        yield "mends", candidate.key
            except Unswappable:
                yield "declined", candidate.key
            take_back(undo)
        if control and not self._unchanged(candidates[0].plan):
            yield ["leaked"]

    def _apply(self, candidate: Candidate, undo: Undo) -> bool:
        try:
            try:
                self.runner.watch.start_cpu(0.2, 5)
                candidate.apply(self.runner, undo)
            finally:
                self.runner.watch.stop()
        except Unswappable:
            raise
        except BaseException:
            return False
        return True

    def _unchanged(self, plan: Plan) -> bool:
        """The control: on the unedited code the probes still fail, and a passing test still passes."""
        witness = [test for test in plan.passing_ids if self.runner.profiles.get(test)][:1]
        return not any(map(self.runner.passes, plan.probe_ids)) and all(map(self.runner.passes, witness))

    def _sift(self, hopeful: list[Candidate], alone: set[tuple[int, int]]) -> tuple[list[Any], list[Any]]:
        """Runs the rest of each plan. A fork is only shared until a candidate survives in it."""
        survivors: list[Any] = []
        near_misses: list[Any] = []
        while hopeful and time.monotonic() < self.deadline + 1:
            batch = hopeful[:1] if hopeful[0].key in alone else hopeful
            for candidate in batch:
                self.runner.learn(candidate.plan.failing, should_pass=False)
                self.runner.learn(candidate.plan.passing, should_pass=True)
            events = in_fork(lambda batch=batch: self._sift_here(batch), self._patience() + 2)  # type: ignore[misc]
            for candidate, (mends, killer) in zip(batch, events):
                if killer:
                    self.killers[killer] = self.killers.get(killer, 0) + 1
                if mends:
                    (near_misses if killer else survivors).append([*candidate.key, mends])
            # If the fork died, the candidate in hand killed it.
            ended_well = events and (len(events) == len(batch) or events[-1][1] is None)
            hopeful = hopeful[len(events) + (0 if ended_well else 1) :]
        return survivors, near_misses

    def _sift_here(self, candidates: list[Candidate]) -> Iterator[Any]:
        runner = self.runner
        runner.watch.install()
        undo: Undo = []
        for candidate in candidates:
            plan, mends, killer = candidate.plan, [], None
            if self._apply(candidate, undo):
                usable = [test for test in plan.passing_ids if runner.profiles[test]]
                usable.sort(key=lambda test: -self.killers.get(test, 0))
                killer = next((test for test in usable if not runner.passes(test)), None)
                tests = plan.probe_ids if killer else plan.failing_ids
                mends = [index for index, test in enumerate(tests) if runner.passes(test)]
            take_back(undo)
            yield mends, killer
            if killer is None:
                return
            self.killers[killer] = self.killers.get(killer, 0) + 1
