"""A warm worker: collects the tests once, then answers one line of JSON with another."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Iterator
from typing import Any, NoReturn

from .forks import in_fork
from .recorder import Orders, Recorder
from .screening import Candidate, Plan, Screen
from .single_tests import Framework, SingleTestRunner
from .swap import Subject


class Server:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.subjects: dict[str, Subject] = {}
        self.plans: dict[int, Plan] = {}
        self.screen: Screen | None = None
        # The step's shell has moved its input and output to these.
        self.orders, self.answers = os.fdopen(8, "rb"), os.fdopen(9, "wb")

    def serve(self, framework: Framework) -> NoReturn:
        self.framework = framework
        for descriptor in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        self.recorder.follow({**self.recorder.orders, "session": os.devnull, "coverage": False})
        # A fork has none of these threads, and may inherit a lock that one of them holds.
        self.answer({"can_fork": threading.active_count() == 1})
        for line in self.orders:
            order = json.loads(line)
            self.answer(getattr(self, order["do"])(order))
        os._exit(0)

    def answer(self, value: Any) -> None:
        self.answers.write(json.dumps(value).encode() + b"\n")
        self.answers.flush()

    def run(self, orders: Orders) -> Any:
        def work() -> Iterator[None]:
            self.recorder.follow(orders)
            tests = (
                self.framework.ids() if orders["tests"] is None else list(filter(self.framework.has, orders["tests"]))
            )
            steps = self.recorder.loading_steps if orders["coverage"] else []
            self.recorder.write(kind="loaded", framework=None, ids=tests, steps=steps)
            self.framework.run(tests[::-1] if orders["reversed"] else tests)
            if not self.recorder.out_of_time():
                self.recorder.end()
            yield None

        return in_fork(work, orders["seconds"], cap_memory=orders["patience"] is not None)

    def try_edits(self, order: Orders) -> Any:
        return self._screen().run(self._candidates(order), order["seconds"])

    def observe(self, order: Orders) -> Any:
        from .observing import Observer

        candidates, runner = self._candidates(order), self._screen().runner
        for candidate in candidates:
            runner.learn(candidate.plan.failing, should_pass=False)
            runner.learn(candidate.plan.passing, should_pass=True)
        return Observer(runner).run(candidates, order["seconds"])

    def _screen(self) -> Screen:
        if self.screen is None:
            loading_lines = {(path, line) for path, _, line in self.recorder.loading_steps}
            self.screen = Screen(SingleTestRunner(self.framework, self.recorder), loading_lines)
        return self.screen

    def _candidates(self, order: Orders) -> list[Candidate]:
        self.subjects.update((path, Subject(path, text)) for path, text in order["subjects"])
        self.plans.update((plan.pop("id"), Plan(**plan)) for plan in order["plans"])
        return [
            Candidate((group, index), self.plans[plan], self.subjects[path], *splice)
            for group, (path, plan, splices) in enumerate(order["groups"])
            for index, splice in enumerate(splices)
        ]
