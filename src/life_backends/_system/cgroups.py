"""The limits that Linux sets on a container or a scheduler's job, in either version of cgroups."""

import math
from contextlib import suppress
from pathlib import Path

MEMBERSHIP, ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def free_memory() -> list[int]:
    """What each limit leaves. Cached files do not count as used, since they give way."""
    free = []
    for group in _groups("memory"):
        statistics = _words(group / "memory.stat")
        used = dict(zip(statistics[::2], statistics[1::2], strict=False))
        for limit in _words(group / "memory.max") + _words(group / "memory.limit_in_bytes"):
            if limit.isdigit():
                free.append(max(0, int(limit) - int(used.get("anon", used.get("total_rss", 0)))))
    return free


def cores() -> list[int]:
    """How many each quota of processor time could keep busy."""
    counts = []
    for group in _groups("cpu"):
        old = _words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us")
        match _words(group / "cpu.max") or old:
            case [quota, period] if quota.isdigit():
                counts.append(math.ceil(int(quota) / int(period)))
    return counts


def _groups(controller: str) -> list[Path]:
    """Our own group and all above it, since each one's limit holds."""
    groups = []
    with suppress(OSError):
        for line in MEMBERSHIP.read_text(errors="surrogateescape").splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                root = ROOT / controller if controllers else ROOT  # version 2 names no controller
                own = Path(path.lstrip("/"))
                groups += [root / folder for folder in (own, *own.parents)]
    return groups


def _words(file: Path) -> list[str]:
    with suppress(OSError):
        return file.read_text().split()
    return []
