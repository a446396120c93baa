"""One backend in a benchmark: its own process, its verdict, and what it scored."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .._backends.processes import worker_for
from .._backends.spec import BackendSpec
from .._conformance.check import check_in_child
from .._system.errors import BackendFault, Hung, LifeError, Unsupported, WrongOutput
from . import child
from .results import ResultStatus
from .workloads import Prepared, Preset

T = TypeVar("T")

FEWEST_ROUNDS = 3
SHORTEST_ROUND = 0.04  # seconds; a quicker backend plays several colonies in a round
LONGEST_LOADING, MOST_COPIES, MOST_CELLS_LOADED = 0.2, 1000, 1 << 28
GRACE_SECONDS = 30


class Unranked(Exception):
    def __init__(self, status: ResultStatus, reason: str) -> None:
        self.status, self.reason = status, reason


@dataclass
class Measurement:
    """One backend on one workload."""

    status: ResultStatus | None = None
    reason: str = ""
    rounds: int = 1
    copies: int = 1
    peak_bytes: int | None = None
    load_seconds: list[float] = field(default_factory=list)
    record: Any = None
    """pytest-benchmark's statistics, once there is a round that gave the right answer."""


class BackendTimer:
    def __init__(self, spec: BackendSpec, preset: Preset) -> None:
        self.name, self._spec, self._preset = spec.name, spec, preset
        self.verdict = check_in_child(spec)
        self.startup: child.Startup | None = None
        self._worker = worker_for(self.name) if self.verdict.passed else None
        self._is_ready = False

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def ask(self, function: Callable[..., T], *arguments: object) -> T:
        """Every way of failing becomes a status."""
        if not self._worker:
            raise Unranked(self._status_of_verdict(), self.verdict.reason)
        try:
            return self._worker.call(
                function, *arguments, timeout=GRACE_SECONDS + 2 * self._preset.budget
            )
        except Unsupported as error:
            raise Unranked("unsupported", str(error)) from None
        except BackendFault as error:
            self._is_ready = False  # it may need a new process
            raise Unranked(_status_of(error), f"It {error}.") from None
        except LifeError as error:  # such as a grid too large for it
            raise Unranked("unsupported", str(error)) from None

    def admit(self, work: Prepared, measurement: Measurement) -> None:
        """Warm up, and fit the rounds to the budget."""
        if self.verdict.passed and not self.verdict.coverage.includes(work.start.game):
            raise Unranked("unsupported", "It was not checked on this rule and boundary.")
        if not self._is_ready:
            boundaries = [boundary for _, boundary in self.verdict.coverage.compared]
            startup = self.ask(child.start_up, self._spec, next(iter(boundaries), "dead"))
            self.startup, self._is_ready = self.startup or startup, True
        assert self.startup
        cells, allowed = (
            work.start.grid.width * work.start.grid.height,
            self._preset.budget / FEWEST_ROUNDS,
        )
        seconds = cells * work.generations / self.startup.rough_rate
        if seconds <= 2 * allowed:
            loading, seconds, measurement.peak_bytes = self.ask(
                child.warm_up, work.start, work.generations
            )
        if seconds > allowed:
            raise Unranked(
                "too-slow",
                f"A round would take about {seconds:.2g} s, and {allowed:.2g} s is allowed.",
            )
        measurement.rounds = min(self._preset.rounds, int(self._preset.budget / seconds))
        most = min(LONGEST_LOADING / loading, MOST_COPIES, MOST_CELLS_LOADED / cells)
        measurement.copies = max(1, int(min(SHORTEST_ROUND / seconds, most)))

    def _status_of_verdict(self) -> ResultStatus:
        if self.verdict.status == "unavailable":
            return "unavailable"
        return _status_of(self.verdict.fault) if self.verdict.fault else "wrong"


def _status_of(fault: BackendFault) -> ResultStatus:
    if isinstance(fault, Hung):
        return "timeout"
    return "wrong" if isinstance(fault, WrongOutput) else "crashed"
