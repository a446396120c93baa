"""The stop conditions, written once for every backend.

Extinct, stable and cycling are all permanent. So a run plays long chunks and tests only now and
then; when a test passes, it replays from an earlier copy to find the exact generation.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from .._spec.snapshot import Until
from .ctrl_c import Interrupted
from .cycles import CycleFinder, repeats
from .stepper import State, Stepper

Reason = Literal["extinct", "stable", "cycle", "limit", "interrupted"]

FIRST_TEST = 32  # generations
WORK_PER_CHECK = 30  # play this many times longer than a test or a copy took, before the next one
REPLAY_POINT_SECONDS = 2.0  # the least time between copies to replay from


@dataclass(frozen=True)
class Outcome:
    """How a run ended."""

    reason: Reason
    generation: int
    population: int
    period: int | None = None
    """The cycle's length, if the reason is "cycle"."""


class _Ending(NamedTuple):
    generation: int
    reason: Reason
    period: int | None = None


class Run:
    def __init__(
        self,
        state: State,
        restart: Callable[[], State],
        stepper: Stepper,
        generations: int,
        until: Until,
        pause_every: int | None = None,
    ) -> None:
        """`restart` makes the colony again as it is now; `pause_every` is how `proceed` is used."""
        self.state, self.until, self.stepper = state, until, stepper
        self.first_generation, self.limit = state.generation, state.generation + generations
        self.seconds = 0.0
        self._restart = restart
        self._replay_point: State | None = None
        self._ending = _Ending(self.limit, "limit")
        self._searching = until != "limit"
        self._moving_at = state.generation - 1  # the last generation known not to be still
        self._next_test, self._next_replay_point = 0.0, REPLAY_POINT_SECONDS
        self._cycles: CycleFinder | None = None
        began = time.perf_counter()
        if self._searching and self._is_extinct(state):
            self._end(_Ending(state.generation, "extinct"))
        elif until == "cycle":
            self._cycles = CycleFinder(state, stepper, min(generations, pause_every or generations))
        self.seconds += time.perf_counter() - began

    @property
    def finished(self) -> bool:
        return self.state.generation >= self._ending.generation

    def outcome(self) -> Outcome:
        _, reason, period = self._ending if self.finished else _Ending(0, "interrupted")
        return Outcome(reason, self.state.generation, self.state.colony.population(), period)

    def proceed(self, target: int, seconds: float = math.inf) -> None:
        """Play to a generation, or for about this long, but never return past the run's end."""
        deadline, pausing = self.seconds + seconds, False
        while not (pausing or self.finished):
            began = time.perf_counter()
            try:
                stop = min(target, self._ending.generation)
                mark = self._cycles.next_mark if self._cycles and self._searching else stop
                self.stepper.towards(self.state, min(stop, mark))
                pausing = self.state.generation == stop or self.seconds >= deadline
                if self._searching:
                    self._test(exact=pausing)
            except Interrupted:  # perhaps at the limit, with the reason not yet known
                self._ending = _Ending(self.limit + 1, "interrupted")
                raise
            finally:
                self.seconds += time.perf_counter() - began

    def _test(self, exact: bool) -> None:
        state = self.state
        is_due = state.generation - self.first_generation >= FIRST_TEST
        if exact or (is_due and self.seconds >= self._next_test):
            began = time.perf_counter()
            if repeats(state, 1, self.stepper):
                return self._conclude(1)
            self._moving_at = state.generation
            self._next_test = self.seconds + WORK_PER_CHECK * (time.perf_counter() - began)
            if self.seconds >= self._next_replay_point and not self.finished:
                self._renew_replay_point()
        if self._cycles and (period := self._cycles.period(state, exact)):
            self._conclude(period)

    def _renew_replay_point(self) -> None:
        began = time.perf_counter()
        self._replay_point = None  # never two at once
        self._replay_point = self.state.copy()
        cost = WORK_PER_CHECK * (time.perf_counter() - began)
        self._next_replay_point = self.seconds + max(REPLAY_POINT_SECONDS, cost)

    def _conclude(self, period: int) -> None:
        """The colony repeats with this period. Find out from when."""
        first = self._first_that_repeats(period)
        if period > 1:
            ending = _Ending(first.generation + period, "cycle", period)
        elif self._is_extinct(first):
            ending = _Ending(first.generation, "extinct")
        else:
            ending = _Ending(first.generation + 1, "stable")
        if ending.generation < self.state.generation:
            self.state.colony, self.state.generation = first.colony, ending.generation
        self._end(ending)

    def _end(self, ending: _Ending) -> None:
        self._searching, self._replay_point = False, None
        if ending.generation <= self.limit:
            self._ending = ending

    def _first_that_repeats(self, period: int) -> State:
        found = self.state
        if period == 1 and self._moving_at == found.generation - 1:
            return found
        if self._replay_point and not repeats(self._replay_point, period, self.stepper):
            before = self._replay_point
        elif repeats(before := self._restart(), period, self.stepper):
            return before
        while found.generation - before.generation > 1:
            middle = before.copy()
            self.stepper.to(middle, (before.generation + found.generation) // 2)
            if repeats(middle, period, self.stepper):
                found = middle
            else:
                before = middle
        return found

    @staticmethod
    def _is_extinct(state: State) -> bool:
        return 0 not in state.colony.rule.birth and not state.colony.population()
