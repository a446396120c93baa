"""One subject in a benchmark: whether it gets a figure, and the rounds that fit its budget."""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from .._backends.workers import create_worker
from .._conformance.verdict import Verdict
from .._core.backend import Adapter
from .._core.game import BOUNDARIES, Boundary, Game
from .._core.grid import Size
from .._system.errors import BackendError, LifeError, LimitExceeded, WrongOutput
from .._system.limits import MAX_BYTES
from . import child
from .forecast import hopeless_seconds
from .presets import SMALL, Preset
from .results import UNDECIDED, ResultStatus
from .workloads import Job, Workload, fresh_soup

T = TypeVar("T")

FEWEST_ROUNDS = 3
SHORTEST_ROUND = 0.04  # seconds; a quicker subject plays several colonies in a round
LONGEST_OVERHEAD, MAX_COPIES, MAX_CELLS_LOADED = 0.1, 1000, 1 << 28
GRACE_SECONDS = 30
BYTES_A_CELL = 32  # for a large workload, on top of the memory that a check allows


class Unranked(Exception):
    """Why a subject gets no figure on a workload. If it is too slow, `seconds` is how slow."""

    def __init__(self, status: ResultStatus, reason: str, seconds: float | None = None) -> None:
        self.status, self.reason, self.seconds = status, reason, seconds


def boundary_for(check: Verdict, workload: Workload) -> Boundary:
    """Raises Unranked. Code that has no dead edges plays such a workload on its own."""
    _require_passed(check)
    rule, wanted = workload.game
    played = [boundary for boundary in BOUNDARIES if check.coverage.includes(Game(rule, boundary))]
    if check.only_size not in (None, workload.grid_size) and played != ["plane"]:
        raise Unranked("unsupported", f"It plays only {check.only_size}.")
    if check.required_sizes and not check.required_sizes.include(workload.grid_size):
        raise Unranked("unsupported", f"The assignment's sizes are: {check.required_sizes}.")
    if workload.rows_each and check.summary.program:
        raise Unranked("unsupported", "It would be launched anew for each grid.")
    if wanted == "plane" and check.summary.program:
        raise Unranked("unsupported", "It would be launched anew whenever its grid had to grow.")
    if wanted in played or (wanted == "plane" and "dead" in played and check.takes_usual_sizes):
        return wanted
    if wanted == "dead" and played:
        return played[0]
    raise Unranked("unsupported", "It was not checked on this rule and boundary.")


def _require_passed(check: Verdict) -> None:
    if check.status == "unavailable":
        raise Unranked("unavailable", check.reason)
    if check.status in UNDECIDED:
        raise Unranked("unsupported", check.reason)
    if not check.passed:
        raise Unranked(
            status_of(check.backend_error) if check.backend_error else "wrong", check.reason
        )


def require_quick_enough(round_seconds: float | None, budget: float) -> None:
    allowed = budget / FEWEST_ROUNDS
    if round_seconds and round_seconds > allowed:
        needed = f"{round_seconds:.2g}" if round_seconds < 10 else f"{round_seconds:,.0f}"
        reason = f"A round would take about {needed} s or more, and {allowed:.3g} s is allowed."
        raise Unranked("too-slow", reason, round_seconds)


def status_of(backend_error: BackendError) -> ResultStatus:
    if isinstance(backend_error, LimitExceeded):
        return "timeout"
    return "wrong" if isinstance(backend_error, WrongOutput) else "crashed"


class Plan(NamedTuple):
    """How one subject plays one workload, and the memory that a colony of it took."""

    boundary: Boundary
    rounds: int
    copies: int
    peak_bytes: int | None
    share_timed: float
    """Of the generations. The rest are played in the idle call too, and so are taken out."""


class Timer:
    """Calls a subject in its process. Every way of failing is raised as Unranked."""

    def __init__(self, check: Verdict, preset: Preset, threads: int | None) -> None:
        self.check, self._preset = check, preset
        self.startup: child.Startup | None = None
        target = check.spec.target if check.spec and check.passed else ""
        place = target.workspace if isinstance(target, Adapter) else str(target)
        self._worker = create_worker(place, threads)
        # Those of `mpi` are its ranks, which then have one each.
        own_threads = threads and (1 if target == "mpi" else threads)
        self._spec = check.spec and replace(check.spec, threads=own_threads)
        self._trial_indexes = itertools.count(-1, -1)
        self._plans: dict[Workload, Plan] = {}

    def close(self) -> None:
        self._worker.close()

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """The function is given the subject's spec, and then the arguments."""
        timeout = GRACE_SECONDS + 2 * self._preset.budget
        try:
            return self._worker.call(function, self._spec, *arguments, timeout=timeout)
        except BackendError as error:
            if not self._worker.is_running:
                self._plans.clear()  # the next process must be warmed up for each again
            if type(error) is BackendError and self._may_refuse_by_raising():
                reason = f"Its sizes are {self.check.sizes}, and it {error}."
                raise Unranked("unsupported", reason) from None
            raise Unranked(status_of(error), f"It {error}.") from None
        except LifeError as error:  # it declined the game, or has no room for the grid
            raise Unranked("unsupported", str(error)) from None

    def _may_refuse_by_raising(self) -> bool:
        return self.check.was_discovered and not (
            self.check.takes_usual_sizes or self.check.required_sizes
        )

    def plan(self, workload: Workload) -> Plan:
        if workload not in self._plans:
            self._plans[workload] = self._warm_up(workload)
        return self._plans[workload]

    def _warm_up(self, workload: Workload) -> Plan:
        boundary, budget = boundary_for(self.check, workload), self._preset.budget
        needed = MAX_BYTES + BYTES_A_CELL * math.prod(workload.size)
        self._worker.most_bytes = max(self._worker.most_bytes, needed)
        game = workload.game._replace(boundary=boundary)
        self.startup = self.startup or self.call(child.start_up, self._first_jobs(game))
        trials = (workload.job(boundary, index) for index in self._trial_indexes)
        hopeless = self.call(hopeless_seconds, next(trials), budget / FEWEST_ROUNDS)
        require_quick_enough(hopeless, budget)
        warm_up = self.call(child.warm_up, next(trials), next(trials))
        seconds = warm_up.stepping.own
        require_quick_enough(seconds, budget)
        if not (share_timed := 1 - warm_up.idle_generations / workload.generations):
            raise Unranked("unsupported", "One generation cannot be told from its start-up.")
        most_copies = min(
            LONGEST_OVERHEAD / (warm_up.load_seconds + warm_up.stepping.converting),
            MAX_CELLS_LOADED / math.prod(workload.size),
            MAX_COPIES,
        )
        rounds = min(self._preset.rounds, int(budget / seconds))
        copies = max(1, int(min(SHORTEST_ROUND / seconds, most_copies)))
        return Plan(boundary, rounds, copies, warm_up.peak_bytes, share_timed)

    def _first_jobs(self, game: Game) -> list[Job]:
        """One generation of two small soups, of a size that it took when it was checked."""
        size = min(
            self.check.coverage.accepted_sizes[game], key=_distance_from_small, default=SMALL
        )
        indexes = itertools.islice(self._trial_indexes, 2)
        return [Job(fresh_soup(size).job("dead", index).start, game, 1) for index in indexes]


def _distance_from_small(size: Size) -> int:
    return abs(size.width - SMALL.width) + abs(size.height - SMALL.height)
