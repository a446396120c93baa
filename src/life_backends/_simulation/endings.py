"""The stop conditions, written once for every backend. Nothing here reads a clock.

Extinct, stable and cycling are all permanent. So it is enough to test now and then; when a test
passes, replaying from an earlier copy finds the exact generation.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from .._core.backend import Colony
from .._core.grid import size_of
from .._core.snapshot import Goal, RunHistory
from .._system.errors import LifeError, TooLarge
from .._system.messages import option
from .cycle_search import CycleSearch
from .cycles import CycleDetector
from .state import State, Stepper

Reason = Literal["extinct", "stable", "cycle", "limit", "interrupted"]


class Ending(NamedTuple):
    """Where a run ends, and why."""

    generation: int
    reason: Reason
    period: int | None = None


class Cycle(NamedTuple):
    """From generation `since` on, the colony repeats itself with this period, which may be 1."""

    since: int
    period: int


class Search:
    """Looks for a run's ending. `ending` is the limit until an earlier one is found."""

    def __init__(self, state: State, stepper: Stepper, goal: Goal, span: int) -> None:
        """About `span` generations pass between pauses."""
        self.ending, self.is_open = Ending(goal.generation, "limit"), goal.until != "limit"
        self._state, self._stepper = state, stepper
        self.cycle: Cycle | None = None
        """The cycle that the colony is known to be in, even if the run does not stop there."""
        self._first_snapshot = state.start_if_unchanged
        # A run that only stops at its limit need not go back.
        self._restart: Callable[[], State] | None = state.way_back() if self.is_open else None
        self._detector = CycleDetector(stepper)
        self._replay_point: State | None = None
        self._last_moving = state.generation - 1  # the last generation known not to be still
        self._cycles: CycleSearch | None = None
        if self.is_open and is_extinct(state.colony):
            self._close(Ending(state.generation, "extinct"))
        elif goal.period and self._has_ended(goal, goal.period):
            self._close(by_repeating(state.generation, goal.period))
        elif goal.until == "cycle":
            self._cycles = self._resumed(goal.history, span) or CycleSearch(state, stepper, span)

    def _resumed(self, history: RunHistory | None, span: int) -> CycleSearch | None:
        """Return None if there is no history, or if the colony has been changed since."""
        if not (history and _may_lead_to(history, self._state)):
            return None
        if search := CycleSearch.resumed(self._state, self._stepper, span, history):
            self._restart = partial(self._state.load_another, history.start)
            self._first_snapshot, self._last_moving = history.start, history.start.generation - 1
        return search

    def history(self) -> RunHistory | None:
        """Return what another search needs to continue this one from the present generation."""
        if not self._cycles:
            return None
        detector = self._cycles.detector
        detector.mark(self._state)
        if len(detector.marks) == 1:
            return None
        start = self._first_snapshot or self._start().snapshot()
        return RunHistory(replace(start, goal=None), dict(detector.marks), detector.visited)

    def _has_ended(self, goal: Goal, period: int) -> bool:
        """A checkpoint says so, but its cells or its rule may have been changed since."""
        is_there = self._state.generation == goal.generation >= period
        return is_there and self._stepper.repeats(self._state, period)

    @property
    def next_stop(self) -> int:
        """The generation past which the colony must not be played without a test."""
        if self._cycles:
            return min(self._cycles.next_mark, self.ending.generation)
        return self.ending.generation

    def test_for_stillness(self) -> None:
        if self._stepper.repeats(self._state, 1):
            self._conclude(1)
        else:
            self._last_moving = self._state.generation

    def test_for_a_cycle(self, exact: bool) -> None:
        """Without `exact`, a cycle may be left for a later test to find."""
        if self._cycles and (period := self._cycles.period(self._state, exact)):
            self._conclude(period)

    def watch_for_a_cycle(self, exact: bool) -> None:
        """Set `cycle` if this generation repeats one at which this was called. The run goes on.

        With `exact`, the generations between those calls count too.
        """
        if self.cycle or self._cycles:
            return
        state, detector = self._state, self._detector
        self._restart = self._restart or state.way_back()
        if period := detector.period(state) or (exact and detector.look_ahead(state)):
            self.cycle = Cycle(self._first_that_repeats(period).generation, period)

    def _start(self) -> State:
        assert self._restart
        return self._restart()

    def renew_replay_point(self) -> None:
        self._replay_point = None  # so that two are never held at once
        self._replay_point = self._state.copy()

    def _conclude(self, period: int) -> None:
        """The colony repeats with this period. Find out from when, and go back if that is past."""
        first = self._first_if_there_is_room(period) or self._first_still_without_copies()
        self.cycle = Cycle(first.generation, period)
        if is_extinct(first.colony):
            ending = Ending(first.generation, "extinct")
        else:
            ending = by_repeating(first.generation + period, period)
        if ending.generation < self._state.generation:
            self._state.move_to(first.colony, first.spec)
            self._state.generation = ending.generation
        self._close(ending)

    def _close(self, ending: Ending) -> None:
        self.is_open, self._replay_point, self._cycles = False, None, None
        if ending.generation <= self.ending.generation:
            self.ending = ending

    def _first_if_there_is_room(self, period: int) -> State | None:
        try:
            return self._first_that_repeats(period)
        except (MemoryError, TooLarge):
            if period > 1 or self._state.hints.jumps:
                raise
            return None

    def _first_still_without_copies(self) -> State:
        """Lets the colony go, and plays it again. It must finish, to give the same cells back."""
        self._replay_point, stepper = None, self._stepper
        del self._state.colony
        try:
            with stepper.ctrl_c.put_off(lambda: True):
                stepper.advance_to(again := self._start(), self._last_moving + 1)
                while not stepper.repeats(again, 1):
                    stepper.advance_to(again, again.generation + 1)
        except (MemoryError, TooLarge):
            cure = option("until", "limit")
            raise LifeError(f"memory ran out; the run needs less with {cure}") from None
        self._state.move_to(again.colony, again.spec)
        return again

    def _first_that_repeats(self, period: int) -> State:
        """Bisects between a state that does not repeat and one that does."""
        found, repeats = self._state, self._stepper.repeats
        if period == 1 and self._last_moving == found.generation - 1:
            return found
        if self._replay_point and not repeats(self._replay_point, period):
            before = self._replay_point
        else:
            before = self._start()
            if repeats(before, period):
                return before
        while found.generation - before.generation > 1:
            middle = before.copy()
            self._stepper.advance_to(middle, (before.generation + found.generation) // 2)
            if repeats(middle, period):
                found = middle
            else:
                before = middle
        return found


def _may_lead_to(history: RunHistory, state: State) -> bool:
    start, now = history.start, state.snapshot()
    has_same_grid = now.game.boundary == "plane" or size_of(start.grid) == size_of(now.grid)
    return has_same_grid and start.game == now.game and max(history.marks) == now.generation


def by_repeating(generation: int, period: int) -> Ending:
    return Ending(generation, "stable") if period == 1 else Ending(generation, "cycle", period)


def is_extinct(colony: Colony) -> bool:
    return not colony.rule.has_b0 and not colony.population()
