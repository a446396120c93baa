"""One backend in a benchmark: its check, its own process, and the rounds that fit its budget."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from .._backends.processes import worker_for
from .._backends.spec import BackendSpec
from .._conformance.check import check_in_child
from .._conformance.record import CheckRecord
from .._system.errors import BackendFault, Hung, LifeError, WrongOutput
from . import child
from .results import ResultStatus
from .workloads import Preset, Workload

T = TypeVar("T")

FEWEST_ROUNDS = 3
SHORTEST_ROUND = 0.04  # seconds; a quicker backend plays several colonies in a round
LONGEST_LOADING, MOST_COPIES, MOST_CELLS_LOADED = 0.2, 1000, 1 << 28
GRACE_SECONDS = 30


class Unranked(Exception):
    """Why a backend gets no figure on a workload."""

    def __init__(self, status: ResultStatus, reason: str) -> None:
        self.status, self.reason = status, reason


class Plan(NamedTuple):
    """How one backend plays one workload, and the memory that a colony of it took."""

    rounds: int
    copies: int
    peak_bytes: int | None


class BackendTimer:
    """Calls a backend in its process. Every way of failing is raised as Unranked."""

    def __init__(self, spec: BackendSpec, preset: Preset) -> None:
        self.spec, self._preset = spec, preset
        self.check = check_in_child(spec)
        self.startup: child.Startup | None = None
        self._worker = worker_for(spec.name if self.check.passed else "")
        self._rough_rate: float | None = None  # None while the process is not warmed up

    def close(self) -> None:
        self._worker.close()

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        timeout = GRACE_SECONDS + 2 * self._preset.budget
        try:
            return self._worker.call(function, *arguments, timeout=timeout)
        except BackendFault as error:
            self._rough_rate = None  # it may need a new process
            raise Unranked(_status_of(error), f"It {error}.") from None
        except LifeError as error:  # it declined the game, or has no room for the grid
            raise Unranked("unsupported", str(error)) from None

    def plan(self, workload: Workload) -> Plan:
        """Warm up, and fit the rounds to the budget."""
        require_checked(self.check, workload)
        if self._rough_rate is None:
            boundary = self.check.coverage.boundaries()[0]
            startup = self.call(child.start_up, self.spec, boundary)
            self.startup = self.startup or startup
            self._rough_rate = self.call(child.rough_rate, self.spec, boundary)
        cells, budget = math.prod(workload.size), self._preset.budget
        require_quick_enough(cells * workload.generations / self._rough_rate, budget, leeway=2)
        warm_up = self.call(child.warm_up, self.spec, workload.start, workload.generations)
        require_quick_enough(warm_up.step_seconds, budget)
        most = min(LONGEST_LOADING / warm_up.load_seconds, MOST_COPIES, MOST_CELLS_LOADED / cells)
        return Plan(
            rounds=min(self._preset.rounds, int(budget / warm_up.step_seconds)),
            copies=max(1, int(min(SHORTEST_ROUND / warm_up.step_seconds, most))),
            peak_bytes=warm_up.peak_bytes,
        )


def require_checked(check: CheckRecord, workload: Workload) -> None:
    if check.status == "unavailable":
        raise Unranked("unavailable", check.reason)
    if not check.passed:
        raise Unranked(_status_of(check.fault) if check.fault else "wrong", check.reason)
    if not check.coverage.includes(workload.game):
        raise Unranked("unsupported", "It was not checked on this rule and boundary.")


def require_quick_enough(round_seconds: float, budget: float, leeway: float = 1) -> None:
    """`leeway` is the factor by which `round_seconds` may be an overestimate."""
    allowed = budget / FEWEST_ROUNDS
    if round_seconds > leeway * allowed:
        reason = f"A round would take about {round_seconds:.2g} s, and {allowed:.2g} s is allowed."
        raise Unranked("too-slow", reason)


def _status_of(fault: BackendFault) -> ResultStatus:
    if isinstance(fault, Hung):
        return "timeout"
    return "wrong" if isinstance(fault, WrongOutput) else "crashed"
