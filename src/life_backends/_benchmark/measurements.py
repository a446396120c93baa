"""What a benchmark measured, as reports and comparisons see it."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

ResultStatus = Literal[
    "ok", "wrong", "crashed", "timeout", "too-slow", "unsupported", "unavailable"
]
FAULTS: tuple[ResultStatus, ...] = ("wrong", "crashed", "timeout")


class WorkloadInfo(NamedTuple):
    """What a results file says of a workload."""

    name: str
    kind: str
    width: int
    height: int
    rule: str
    boundary: str
    generations: int
    fingerprint: str
    activity: str
    """Such as "sleeps", if so little happens that a rate would mislead."""


class BackendInfo(NamedTuple):
    """What a results file says of a backend."""

    name: str
    description: str
    conformance: str
    not_covered: list[str]
    threads: int | None
    import_seconds: float | None
    first_call_seconds: float | None
    edges: str
    sizes: str


class Round(NamedTuple):
    """One round's seconds, those of the reference job beside it, and the cores that were busy."""

    seconds: float
    reference_seconds: float
    cores: float


class Timing(NamedTuple):
    """The figures of one backend on one workload."""

    seconds: float
    """The median over the rounds."""
    spread: float
    """The standard deviation that the quartiles imply, as a share of the median."""
    rounds: int
    load_seconds: float | None
    peak_bytes: float | None
    each_round: tuple[Round, ...]
    """Empty if the reference job was not timed."""


@dataclass(frozen=True)
class Result:
    """How one backend did on one workload. It has a timing only if its status is "ok"."""

    backend: str
    workload: WorkloadInfo
    status: ResultStatus
    reason: str = ""
    timing: Timing | None = None
    boundary: str = ""
    """The one that it was timed on, which may be its own and not the workload's."""
    least_seconds: float | None = None
    """If it was too slow, about what a round would have taken."""

    @property
    def seconds(self) -> float:
        return self.timing.seconds if self.timing else math.inf

    @property
    def rate(self) -> float:
        """Cell updates a second; 0 without a figure, and on the plane, which has no area."""
        workload = self.workload
        updates = workload.width * workload.height * workload.generations
        return 0 if workload.boundary == "plane" else updates / self.seconds


@dataclass(frozen=True)
class Results:
    """A results file."""

    machine: str
    software: str
    date: str
    complete: bool
    backends: list[BackendInfo]
    workloads: list[WorkloadInfo]
    results: list[Result]
    method: str = ""
    document: dict[str, Any] = field(default_factory=dict, repr=False)
    """The JSON that it was read from."""

    @property
    def has_faults(self) -> bool:
        is_incomplete = any(info.conformance == "incomplete" for info in self.backends)
        return is_incomplete or any(result.status in FAULTS for result in self.results)

    @property
    def has_reference(self) -> bool:
        return any(result.timing and result.timing.each_round for result in self.results)

    @property
    def is_empty(self) -> bool:
        return all(result.status == "unavailable" for result in self.results)

    def unavailable(self) -> dict[str, str]:
        """The backends that could not run, each with the reason."""
        return {r.backend: r.reason for r in self.results if r.status == "unavailable"}

    def on(self, workload: WorkloadInfo) -> list[Result]:
        """The results for the same work, whatever it is called here; fastest first."""
        return list(self._by_work.get(workload.fingerprint, {}).values())

    def find(self, backend: str, workload: WorkloadInfo) -> Result | None:
        return self._by_work.get(workload.fingerprint, {}).get(backend)

    def timings(self, workload: WorkloadInfo) -> dict[str, Timing]:
        """Of the backends that have a figure; fastest first."""
        return {result.backend: result.timing for result in self.on(workload) if result.timing}

    @cached_property
    def _by_work(self) -> dict[str, dict[str, Result]]:
        found: dict[str, dict[str, Result]] = {}
        for result in sorted(self.results, key=lambda result: result.seconds):
            found.setdefault(result.workload.fingerprint, {}).setdefault(result.backend, result)
        return found
