"""Runs work in a fork, so that whatever it breaks or leaks dies with it."""

from __future__ import annotations

import contextlib
import json
import os
import resource
import select
import signal
import time
from collections.abc import Iterable
from typing import Any, Callable

# A candidate that allocates without end gets a MemoryError, before the sandbox stops the whole worker.
SPARE_MEMORY = 400 << 20


def in_fork(work: Callable[[], Iterable[Any]], seconds: float, cap_memory: bool = True) -> list[Any]:
    """What `work` yielded before it ended, died or ran out of time."""
    reader, writer = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            os.setpgid(0, 0)
            if cap_memory:
                _cap_memory()
            child = os.getpid()
            for value in work():
                # Code under test may have forked and come back here twice.
                if os.getpid() != child:
                    break
                line = json.dumps(value).encode() + b"\n"
                while line:
                    line = line[os.write(writer, line) :]
        finally:
            with contextlib.suppress(BaseException):
                os.write(writer, b"\0")
            os._exit(0)
    os.close(writer)
    received, deadline = bytearray(), time.monotonic() + seconds
    while not received.endswith(b"\0") and select.select([reader], [], [], max(0, deadline - time.monotonic()))[0]:
        chunk = os.read(reader, 1 << 16)
        if not chunk:
            break
        received += chunk
    os.close(reader)
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(OSError):
            kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    return [json.loads(line) for line in received.replace(b"\0", b"").split(b"\n")[:-1]]


def _cap_memory() -> None:
    with contextlib.suppress(OSError, ValueError), open("/proc/self/statm", encoding="ascii") as file:
        limit = int(file.read().split()[5]) * resource.getpagesize() + SPARE_MEMORY
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
