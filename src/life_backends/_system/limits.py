"""Time and memory limits for a process and its descendants.

Time is measured as CPU time, so a busy machine does not make code exceed its limit.
"""

import time
from collections.abc import Callable
from contextlib import suppress

import psutil

MAX_BYTES = 2 << 30
IDLE_SHARE = 0.02  # code that uses less than this share of a core is blocked, not starved of CPU


class TimeLimit:
    """A time limit that does not count the time that code spends waiting for a busy CPU.

    It is reached once `seconds` have passed on the clock, and the code has either used that much
    CPU time or been almost idle.
    """

    def __init__(self, seconds: float, processor_seconds: Callable[[], float]) -> None:
        self._seconds, self._processor_seconds = seconds, processor_seconds
        self._began, self._used_before = time.monotonic(), processor_seconds()

    def is_reached(self) -> bool:
        elapsed = time.monotonic() - self._began
        if elapsed < self._seconds:  # code with many threads gets the full wall-clock time
            return False
        used = self._processor_seconds() - self._used_before
        return used > self._seconds or used < IDLE_SHARE * elapsed


def processor_seconds(pid: int) -> float:
    """Return the CPU time, in seconds, used by a process and all its descendants."""
    # The first four fields are the user and system times of a process and of its exited children.
    return _total(pid, lambda process: sum(process.cpu_times()[:4]))


def holds_more_than(max_bytes: int, pid: int) -> bool:
    """Return whether a process and its descendants together use over `max_bytes` of memory."""
    # Resident memory is cheap to read, but counts a shared page once for each process.
    return (
        _total(pid, lambda process: process.memory_info().rss) > max_bytes
        and _total(pid, _private_bytes) > max_bytes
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
            with suppress(psutil.Error):  # the process has just exited
                total += measure(process)
    return total
