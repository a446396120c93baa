"""How many cores and how much memory this process may use."""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from . import cgroups
from .errors import LifeError, TooLarge, quoted

ALWAYS_AFFORDABLE = 32 << 20
LEAST_MEMORY = 1 << 20
UNITS = {None: 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}


def allowed_cpus() -> set[int]:
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def usable_cores() -> int:
    return min([len(allowed_cpus()), *_cores_by_quota()])


@cache  # every new colony asks, and reading the files takes longer than loading a small grid
def _cores_by_quota() -> list[int]:
    return cgroups.cores()


def queued_seconds() -> float:
    """How long this thread has been ready to run with no core free. Only Linux tells."""
    with suppress(OSError):
        return int(Path("/proc/thread-self/schedstat").read_bytes().split()[1]) / 1e9
    return 0


def free_memory() -> int:
    import psutil  # only large grids ask, and small runs should start quickly

    limits = [psutil.virtual_memory().available, *cgroups.free_memory()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        cap, _ = process.rlimit(psutil.RLIMIT_AS)
        if cap != psutil.RLIM_INFINITY:
            limits.append(max(0, cap - process.memory_info().vms))
    return min(limits)


def memory_of_family(pid: int) -> int:
    """The bytes that a process and all its descendants hold."""
    import psutil

    total = 0
    with suppress(psutil.Error):  # one of them has just ended
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            total += process.memory_info().rss
    return total


def require_memory(needed: int, what: str, hint: str) -> None:
    if needed > ALWAYS_AFFORDABLE and needed > (free := free_memory()):
        raise TooLarge(
            f"{what} needs {in_bytes(needed)} of memory and {in_bytes(free)} is free; {hint}"
        )


def parse_memory(size: object) -> int | None:
    """Bytes, from a number or from text such as "500M" or "1.5 GiB". None stays None."""
    if size is None:
        return None
    match = re.fullmatch(r"(\d{1,18}(?:\.\d*)?) *(?:([kmgt])i?)?b?", str(size).strip().lower())
    count = int(float(match[1]) * UNITS[match[2]]) if match else 0
    if not LEAST_MEMORY <= count < 1 << 60:
        raise LifeError(f"cannot use {quoted(size)} of memory; give at least 1M, like 500M or 2G")
    return count


def in_bytes(count: float) -> str:
    return f"{count / 2**30:,.1f} GiB" if count >= 2**30 else f"{count / 2**20:.0f} MiB"
