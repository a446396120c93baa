"""One subject in a benchmark: its own process, and the rounds that fit its budget."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from .._backends.processes import worker_for
from .._backends.registry import Adapter
from .._conformance.verdict import Verdict
from .._spec.game import Boundary, Game
from .._spec.grid import Size
from .._system.errors import BackendFault, LifeError
from . import child
from .eligibility import FEWEST_ROUNDS, Unranked, boundary_for, require_quick_enough, status_of
from .forecast import hopeless_seconds
from .presets import SMALL, Preset
from .workloads import Job, Workload, fresh_soup

T = TypeVar("T")

SHORTEST_ROUND = 0.04  # seconds; a quicker subject plays several colonies in a round
LONGEST_OVERHEAD, MOST_COPIES, MOST_CELLS_LOADED = 0.1, 1000, 1 << 28
GRACE_SECONDS = 30


class Plan(NamedTuple):
    """How one subject plays one workload, and the memory that a colony of it took."""

    boundary: Boundary
    rounds: int
    copies: int
    peak_bytes: int | None


class Timer:
    """Calls a subject in its process. Every way of failing is raised as Unranked."""

    def __init__(self, check: Verdict, preset: Preset) -> None:
        self.check, self._preset = check, preset
        self.startup: child.Startup | None = None
        is_found = check.spec is not None and isinstance(check.spec.target, Adapter)
        is_named = check.passed and not check.was_discovered
        self._worker = worker_for(check.backend if is_named else "", is_confined=is_found)
        self._plans: dict[Workload, Plan] = {}

    def close(self) -> None:
        self._worker.close()

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """The function is given the subject's spec, and then the arguments."""
        timeout = GRACE_SECONDS + 2 * self._preset.budget
        try:
            return self._worker.call(function, self.check.spec, *arguments, timeout=timeout)
        except BackendFault as error:
            if not self._worker.is_running:
                self._plans.clear()  # the next process must be warmed up for each again
            if type(error) is BackendFault and self._may_refuse_by_raising():
                reason = f"Its sizes are {self.check.sizes}, and it {error}."
                raise Unranked("unsupported", reason) from None
            raise Unranked(status_of(error), f"It {error}.") from None
        except LifeError as error:  # it declined the game, or has no room for the grid
            raise Unranked("unsupported", str(error)) from None

    def _may_refuse_by_raising(self) -> bool:
        return self.check.was_discovered and not self.check.takes_usual_sizes

    def plan(self, workload: Workload) -> Plan:
        if workload not in self._plans:
            self._plans[workload] = self._warm_up(workload)
        return self._plans[workload]

    def _warm_up(self, workload: Workload) -> Plan:
        boundary, budget = boundary_for(self.check, workload), self._preset.budget
        job = workload.job(boundary)
        self.startup = self.startup or self.call(child.start_up, self._first_job(job.game))
        require_quick_enough(self.call(hopeless_seconds, job, budget / FEWEST_ROUNDS), budget)
        warm_up = self.call(child.warm_up, workload.name, job)
        seconds = warm_up.stepping.own
        require_quick_enough(seconds, budget)
        most_copies = min(
            LONGEST_OVERHEAD / (warm_up.load_seconds + warm_up.stepping.converting),
            MOST_CELLS_LOADED / math.prod(workload.size),
            MOST_COPIES,
        )
        rounds = min(self._preset.rounds, int(budget / seconds))
        copies = max(1, int(min(SHORTEST_ROUND / seconds, most_copies)))
        return Plan(boundary, rounds, copies, warm_up.peak_bytes)

    def _first_job(self, game: Game) -> Job:
        """One generation of a small soup, of a size that it took when it was checked."""
        size = min(
            self.check.coverage.accepted_sizes[game], key=_distance_from_small, default=SMALL
        )
        return Job(fresh_soup(size).start, game, 1)


def _distance_from_small(size: Size) -> int:
    return abs(size.width - SMALL.width) + abs(size.height - SMALL.height)
