"""Limits on a process and all that it starts, which other work on the machine does not use up."""

import time
from collections.abc import Callable
from contextlib import suppress

import psutil

MAX_BYTES = 2 << 30
IDLE_SHARE = 0.02  # of a core; code that uses less is asleep, and not just waiting its turn


class TimeLimit:
    """It is reached when the code has worked for so many seconds, or has slept for as long."""

    def __init__(self, seconds: float, processor_seconds: Callable[[], float]) -> None:
        self._seconds, self._processor_seconds = seconds, processor_seconds
        self._began, self._used_before = time.monotonic(), processor_seconds()

    def is_reached(self) -> bool:
        elapsed = time.monotonic() - self._began
        if elapsed < self._seconds:  # so many threads do not reach it any sooner
            return False
        used = self._processor_seconds() - self._used_before
        return used > self._seconds or used < IDLE_SHARE * elapsed


def processor_seconds(pid: int) -> float:
    """The first four times are a process's own, and those of its children that have ended."""
    return _total(pid, lambda process: sum(process.cpu_times()[:4]))


def holds_more_than(most_bytes: int, pid: int) -> bool:
    """The first sum is quick, but counts a page once for each process of a pool that shares it."""
    return (
        _total(pid, lambda process: process.memory_info().rss) > most_bytes
        and _total(pid, _private_bytes) > most_bytes
    )


def _private_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_full_info().uss
    except psutil.AccessDenied:  # macOS tells only root which pages another process shares
        return process.memory_info().rss


def _total(pid: int, measure: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):  # it has just ended
                total += measure(process)
    return total
