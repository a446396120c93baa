"""The number of cores and the amount of memory that this process may use."""

import math
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from .errors import LifeError, TooLarge, short_repr

UNCHECKED_BYTES = 32 << 20  # smaller allocations are assumed to fit
MIN_MEMORY = 1 << 20
UNITS = {None: 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}

# Linux limits a container or a scheduler's job with cgroups, of which there are two versions.
MEMBERSHIP, ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def allowed_cpus() -> set[int]:
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def usable_cores() -> int:
    return min([len(allowed_cpus()), *_cores_by_quota()])


def queued_seconds() -> float:
    """Return the seconds that this thread has spent waiting for a free core (0 if not Linux)."""
    with suppress(OSError):
        return int(Path("/proc/thread-self/schedstat").read_bytes().split()[1]) / 1e9
    return 0


def free_memory() -> int:
    """Return the bytes that this process can still allocate, given cgroups and `ulimit -v`."""
    import psutil  # slow to import, and needed only for large grids

    limits = [psutil.virtual_memory().available, *_memory_left_by_cgroups()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        cap, _ = process.rlimit(psutil.RLIMIT_AS)
        if cap != psutil.RLIM_INFINITY:
            limits.append(max(0, cap - process.memory_info().vms))
    return min(limits)


def require_memory(needed: int, what: str, hint: str) -> None:
    """Raise TooLarge unless `needed` bytes of memory are free. Up to 32 MiB is not checked.

    In the error message, `what` names the thing that needs the memory, and `hint` says what to do.
    """
    if needed > UNCHECKED_BYTES and needed > (free := free_memory()):
        raise TooLarge(
            f"{what} needs {format_bytes(needed)} of memory "
            f"and {format_bytes(free)} is free; {hint}"
        )


def parse_memory(size: object) -> int | None:
    """Convert a number, or text such as "500M" or "1.5 GiB", to bytes. None stays None."""
    if size is None:
        return None
    match = re.fullmatch(r"(\d{1,18}(?:\.\d*)?) *(?:([kmgt])i?)?b?", str(size).strip().lower())
    count = int(float(match[1]) * UNITS[match[2]]) if match else 0
    if not MIN_MEMORY <= count < 1 << 60:
        raise LifeError(
            f"cannot use {short_repr(size)} of memory; give at least 1M, like 500M or 2G"
        )
    return count


def format_bytes(count: float) -> str:
    return f"{count / 2**30:,.1f} GiB" if count >= 2**30 else f"{count / 2**20:.0f} MiB"


def _memory_left_by_cgroups() -> list[int]:
    """Return the bytes left under each cgroup's memory limit. The page cache counts as free."""
    free = []
    for group in _cgroup_folders("memory"):
        statistics = _read_words(group / "memory.stat")
        used = dict(zip(statistics[::2], statistics[1::2], strict=False))
        for limit in _read_words(group / "memory.max") + _read_words(
            group / "memory.limit_in_bytes"
        ):
            if limit.isdigit():
                free.append(max(0, int(limit) - int(used.get("anon", used.get("total_rss", 0)))))
    return free


@cache  # reading these files takes longer than loading a small grid into a backend
def _cores_by_quota() -> list[int]:
    """Return the number of cores that each cgroup's CPU quota amounts to."""
    counts = []
    for group in _cgroup_folders("cpu"):
        old = _read_words(group / "cpu.cfs_quota_us") + _read_words(group / "cpu.cfs_period_us")
        match _read_words(group / "cpu.max") or old:
            case [quota, period] if quota.isdigit():
                counts.append(math.ceil(int(quota) / int(period)))
    return counts


def _cgroup_folders(controller: str) -> list[Path]:
    """Return the folders of the Linux cgroups that limit this process: its own, and ancestors.

    `controller` is the resource that is limited, "cpu" or "memory".
    """
    groups = []
    with suppress(OSError):
        for line in MEMBERSHIP.read_text(errors="surrogateescape").splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                root = ROOT / controller if controllers else ROOT  # version 2 names no controller
                own = Path(path.lstrip("/"))
                groups += [root / folder for folder in (own, *own.parents)]
    return groups


def _read_words(file: Path) -> list[str]:
    with suppress(OSError):
        return file.read_text().split()
    return []
