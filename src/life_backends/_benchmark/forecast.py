"""Finds out, at little cost, that a backend is too slow for a job. Only that job is evidence."""

import math
from collections.abc import Iterator
from contextlib import suppress

from .._backends.spec import BackendSpec
from .._core.capabilities import capabilities_of
from .._core.grid import PackedGrid, size_of
from .rounds import account_for_round
from .workloads import Job

SMALLEST_PART = 64
LEEWAY = 3  # a soup's first generations may cost this many times its later ones
SHORTEST_EVIDENCE = 0.005  # seconds


def hopeless_seconds(spec: BackendSpec, job: Job, allowed: float) -> float | None:
    """About what the job would take, if that is far more than is allowed."""
    for part in _middle_parts(job):
        with suppress(Exception):  # it need not take this size
            seconds = _from_first_generations(spec, part)
            # The rest of the grid may cost as much again, or nothing at all.
            if seconds > LEEWAY * allowed:
                return seconds
            scale = _area(job) / _area(part)
            if scale <= 4 and seconds * scale < allowed and job.game.boundary != "plane":
                return None
    return _from_ever_longer_calls(spec, job, allowed)


def _area(job: Job) -> int:
    return math.prod(size_of(job.start))


def _middle_parts(job: Job) -> Iterator[Job]:
    (width, height), side = size_of(job.start), SMALLEST_PART
    while min(side, width) * min(side, height) * 2 < _area(job):
        left, top = max(0, (width - side) // 16), max(0, (height - side) // 2)  # left is in bytes
        rows = job.start.rows(top, top + side)[:, left : left + side // 8]
        yield job._replace(start=PackedGrid(rows.copy(), min(side, width)))
        side *= 2


def _from_first_generations(spec: BackendSpec, job: Job) -> float:
    hints = capabilities_of(spec.backend)
    colonies, count = [job.load(spec)], min(hints.batch, job.generations)
    account_for_round(spec, job, colonies, count)  # it may compile for this size
    idle, busy = (
        account_for_round(spec, job, colonies, generations).own for generations in (0, count)
    )
    if hints.jumps or busy - idle < idle:  # then a few generations tell nothing of many
        return max(busy - idle, 0)
    return (busy - idle) * job.generations / count


def _from_ever_longer_calls(spec: BackendSpec, job: Job, allowed: float) -> float | None:
    hints = capabilities_of(spec.backend)
    colonies, count = [job.load(spec)], min(hints.batch, job.generations)
    account_for_round(spec, job, colonies, count)
    idle = account_for_round(spec, job, colonies, 0).own
    spent, left = 0.0, job.generations - count
    while left:
        count = min(2 * count, left)
        seconds = max(account_for_round(spec, job, colonies, count).own - idle, 0)
        spent, left = spent + seconds, left - count
        is_evidence = seconds > max(SHORTEST_EVIDENCE, idle) and not hints.jumps
        forecast = spent + seconds * left / count if is_evidence else spent
        if forecast > LEEWAY * allowed or spent > allowed:
            return forecast
    return None
