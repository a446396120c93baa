"""The part of a benchmark that runs in the backend's own process."""

import gc
import time
import timeit
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._adapters.program import ProgramBackend
from .._backends.spec import BackendSpec
from .._core.capabilities import capabilities_of
from .._core.grid import grid_from
from . import rounds
from .rounds import Elapsed
from .workloads import Answer, Job, Played

# What the process holds between requests.
_jobs: list[Job] = []
_colonies: list[Played] = []
_idlers: list[Played] = []

REPEATS = 3
_CELLS = np.arange(1 << 16).astype(np.uint8)


class Startup(NamedTuple):
    """What a backend costs before it has done any work."""

    threads: int | None
    import_seconds: float
    first_call_seconds: float


class WarmUp(NamedTuple):
    """One colony's round, played to see how many will fit the budget."""

    load_seconds: float
    stepping: Elapsed
    peak_bytes: int | None
    idle_generations: int


def start_up(spec: BackendSpec, jobs: list[Job]) -> Startup:
    """It is given two jobs that are alike."""
    began = time.perf_counter()
    threads = capabilities_of(spec.backend).threads_used
    import_seconds = time.perf_counter() - began
    first, second = (load(spec, [job]) + advance(spec, job.generations).own for job in jobs)
    return Startup(threads, import_seconds, max(0.0, first - second))


def warm_up(spec: BackendSpec, to_compile: Job, job: Job) -> WarmUp:
    _colonies.clear()
    gc.collect()
    can_measure = _reset_peak_memory() and not issubclass(spec.backend, ProgramBackend)
    load(spec, [to_compile])
    advance(spec, 0)  # any compilation for this size and rule
    load_seconds, stepping = load(spec, [job]), advance(spec, job.generations)
    _colonies.clear()
    peak_bytes = _peak_memory() if can_measure else None
    return WarmUp(
        load_seconds, stepping, peak_bytes, capabilities_of(spec.backend).idle_generations
    )


def load(spec: BackendSpec, jobs: list[Job]) -> float:
    _colonies.clear()
    _jobs[:] = jobs
    began = time.perf_counter()
    _colonies.extend(job.load(spec) for job in jobs)
    seconds = (time.perf_counter() - began) / len(jobs)
    # A program is sent the cells even for no generations, so it gets others for that call.
    is_sent_cells = issubclass(spec.backend, ProgramBackend) and jobs[0].game.boundary != "plane"
    _idlers[:] = [_inverted(job).load(spec) for job in jobs] if is_sent_cells else []
    return seconds


def _inverted(job: Job) -> Job:
    return job._replace(start=grid_from(1 - job.start.to_array()))


def advance(spec: BackendSpec, generations: int) -> Elapsed:
    colonies = _idlers if _idlers and not generations else _colonies
    return rounds.account_for_round(spec, _jobs[0], colonies, generations)


def are_right(spec: BackendSpec, answers: list[Answer]) -> bool:
    verdicts = set(map(rounds.is_right, _colonies, answers))
    _colonies.clear()
    return verdicts == {True}


def _reset_peak_memory() -> bool:
    """Only Linux can; elsewhere the peak would be that of the largest workload so far."""
    with suppress(OSError):
        return bool(Path("/proc/self/clear_refs").write_text("5"))
    return False


def _peak_memory() -> int:
    _, _, rest = Path("/proc/self/status").read_text().partition("VmHWM:")
    return int(rest.split()[0]) * 1024


def time_reference(spec: BackendSpec) -> float:
    """A fixed job, which shows how fast the machine is at this moment.

    Results are compared through it, so it must never change. It takes about a millisecond, half in
    the interpreter and half in vector instructions.
    """
    return sum(min(timeit.repeat(job, repeat=REPEATS, number=1)) for job in (_count, _add_arrays))


def _count() -> None:
    total = 0
    for number in range(10_000):
        total += number & 3


def _add_arrays() -> None:
    result = _CELLS.copy()
    for _ in range(200):
        np.add(result, _CELLS, out=result)
