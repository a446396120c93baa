"""Find the exact generation at which a run dies out, stops changing or enters a cycle.

All three conditions are permanent, so it is enough to test for them now and then. When a test
passes, bisection from an earlier copy of the cells finds the exact generation. Nothing here reads a
clock or depends on the backend, so a run always ends in the same way.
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
from .cycles import CycleDetector, CycleSearch
from .state import State, Stepper

Reason = Literal["extinct", "stable", "cycle", "limit", "interrupted"]


class Ending(NamedTuple):
    """The generation at which a run ends, the reason, and the period if the reason is "cycle"."""

    generation: int
    reason: Reason
    period: int | None = None


class Cycle(NamedTuple):
    """A cycle that begins at generation `since`, in which the cells repeat every `period`.

    A period of 1 means that the cells have stopped changing.
    """

    since: int
    period: int


class EndingSearch:
    """Tests whether a running simulation has met its stop condition, and finds exactly when.

    The caller advances `state`, and calls the `test_for_...` methods now and then. If one finds
    that the run should have stopped earlier, it moves `state` back to that generation. `span` is
    roughly the number of generations between two tests that must not miss a cycle (`exact=True`).
    """

    def __init__(self, state: State, stepper: Stepper, goal: Goal, span: int) -> None:
        self.ending = Ending(goal.generation, "limit")
        """Where the run ends. This is the generation limit until an earlier ending is found."""
        self.is_open = goal.until != "limit"
        """Whether an earlier ending may still be found."""
        self.cycle: Cycle | None = None
        """The cycle that the cells are known to be in, even if the run does not stop at cycles."""
        self._state, self._stepper = state, stepper
        self._first_snapshot = state.start_if_unchanged
        # A run that stops only at its limit never has to go back.
        self._restore: Callable[[], State] | None = state.make_restorer() if self.is_open else None
        self._replay_point: State | None = None
        self._last_changing = state.generation - 1  # the last generation known not to be still
        self._cycles: CycleSearch | None = None  # for a run that stops at a cycle
        self._observed = CycleDetector(stepper)  # for any other run, if an observer asks
        if self.is_open and is_extinct(state.colony):
            self._close(Ending(state.generation, "extinct"))
        elif goal.period and self._confirm_saved_ending(goal, goal.period):
            self._close(ending_by_repetition(state.generation, goal.period))
        elif goal.until == "cycle":
            self._cycles = self._resume(goal.history, span) or CycleSearch(state, stepper, span)

    def _resume(self, history: RunHistory | None, span: int) -> CycleSearch | None:
        """Continue the search for a cycle from `history`, the hashes saved in a checkpoint file.

        Return None if there is no history, or if the cells were edited after they were saved.
        `span` is roughly the number of generations between two tests that must not miss a cycle.
        """
        if not (history and _may_lead_to(history, self._state)):
            return None
        if search := CycleSearch.resume(self._state, self._stepper, span, history):
            self._restore = partial(self._state.load_another, history.start)
            self._first_snapshot, self._last_changing = history.start, history.start.generation - 1
        return search

    def _confirm_saved_ending(self, goal: Goal, period: int) -> bool:
        """Return whether the cells are at the last generation of `goal`, and repeat with `period`.

        A checkpoint file claims this if its run ended in a cycle, but the file may be edited.
        """
        is_at_goal = self._state.generation == goal.generation >= period
        return is_at_goal and self._stepper.repeats(self._state, period)

    def history(self) -> RunHistory | None:
        """Return the run's start and its saved hashes, for a checkpoint to resume cycle detection.

        Return None if the run is not looking for a cycle, or has not advanced yet.
        """
        if not self._cycles:
            return None
        detector = self._cycles.detector
        detector.sample(self._state)
        if len(detector.samples) == 1:
            return None
        start = self._first_snapshot or self._restore_start().snapshot()
        return RunHistory(replace(start, goal=None), dict(detector.samples), detector.visited)

    @property
    def next_stop(self) -> int:
        """The generation at which the caller must next pause to test whether the run has ended."""
        if self._cycles:
            return min(self._cycles.next_sample, self.ending.generation)
        return self.ending.generation

    def test_for_stillness(self) -> None:
        """If the cells have died out or stopped changing, record when and why in `self.ending`."""
        if self._stepper.repeats(self._state, 1):
            self._end_by_repetition(1)
        else:
            self._last_changing = self._state.generation

    def test_for_cycle(self, exact: bool) -> None:
        """If the run stops at cycles and has entered one, record where it ends in `self.ending`.

        Without `exact`, the test is cheaper, and may leave a cycle for a later test to find.
        """
        if self._cycles and (period := self._cycles.period(self._state, exact)):
            self._end_by_repetition(period)

    def observe_cycle(self, exact: bool) -> None:
        """Set `self.cycle` if the simulation has repeated itself, without ending the run.

        The current cells are compared with those at each earlier call of this method, which misses
        a repeat of any generation in between. With `exact`, a copy is also stepped ahead until it
        would meet one of the earlier generations, so that no cycle is missed.
        """
        if self.cycle or self._cycles:
            return
        state, detector = self._state, self._observed
        self._restore = self._restore or state.make_restorer()
        if period := detector.period(state) or (exact and detector.look_ahead(state)):
            self.cycle = Cycle(self._first_in_cycle(period).generation, period)

    def renew_replay_point(self) -> None:
        """Keep a copy of the current cells, in place of the previous copy.

        Once the cells are found to repeat, a binary search finds the generation at which that
        began. The search can start from this copy, instead of replaying the whole run.
        """
        self._replay_point = None  # free the old copy first, so that two are never held at once
        self._replay_point = self._state.copy()

    def _restore_start(self) -> State:
        """Return a new state that holds the first generation of the run."""
        assert self._restore
        return self._restore()

    def _end_by_repetition(self, period: int) -> None:
        """End the run, given that the current cells repeat every `period` generations.

        Find the generation at which the run should have stopped, and record it in `self.ending`.
        If the simulation is already past that generation, move the simulation back.
        """
        first = self._first_in_cycle_if_memory_allows(period) or self._first_still_by_replay()
        self.cycle = Cycle(first.generation, period)
        if is_extinct(first.colony):
            ending = Ending(first.generation, "extinct")
        else:
            ending = ending_by_repetition(first.generation + period, period)
        if ending.generation < self._state.generation:
            self._state.replace_colony(first.colony, first.spec)
            self._state.generation = ending.generation
        self._close(ending)

    def _close(self, ending: Ending) -> None:
        """Stop testing for the run's end, and record `ending` unless it is past the run's limit."""
        self.is_open, self._replay_point, self._cycles = False, None, None
        if ending.generation <= self.ending.generation:
            self.ending = ending

    def _first_in_cycle_if_memory_allows(self, period: int) -> State | None:
        """Return the run's first generation that repeats after `period` generations.

        If memory runs out, return None when the caller can replay the run in less memory: that is,
        when `period` is 1 and the backend does not jump ahead as HashLife does. Otherwise re-raise.
        """
        try:
            return self._first_in_cycle(period)
        except (MemoryError, TooLarge):
            if period > 1 or self._state.capabilities.jumps:
                raise
            return None

    def _first_still_by_replay(self) -> State:
        """Find the first generation that no longer changes, using as little memory as possible.

        The current cells are freed, and the run is replayed from its start. Ctrl-C is deferred,
        because only a finished replay gives the same cells back.
        """
        self._replay_point, stepper = None, self._stepper
        del self._state.colony
        try:
            with stepper.ctrl_c.put_off(lambda: True):
                stepper.advance_to(replay := self._restore_start(), self._last_changing + 1)
                while not stepper.repeats(replay, 1):
                    stepper.advance_to(replay, replay.generation + 1)
        except (MemoryError, TooLarge):
            remedy = option("until", "limit")
            raise LifeError(f"memory ran out; the run needs less with {remedy}") from None
        self._state.replace_colony(replay.colony, replay.spec)
        return replay

    def _first_in_cycle(self, period: int) -> State:
        """Find by bisection the run's first generation that repeats after `period` generations."""
        found, repeats = self._state, self._stepper.repeats
        if period == 1 and self._last_changing == found.generation - 1:
            return found
        if self._replay_point and not repeats(self._replay_point, period):
            before = self._replay_point
        else:
            before = self._restore_start()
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
    """Return whether the run that a checkpoint saved as `history` could have reached `state`.

    The grid size, rule, boundary and latest generation must match. The cells are not compared.
    """
    start, now = history.start, state.snapshot()
    has_same_grid = now.game.boundary == "plane" or size_of(start.grid) == size_of(now.grid)
    return has_same_grid and start.game == now.game and max(history.fingerprints) == now.generation


def ending_by_repetition(generation: int, period: int) -> Ending:
    """Return the ending of a run that first repeats at `generation`: "stable" or "cycle"."""
    return Ending(generation, "stable") if period == 1 else Ending(generation, "cycle", period)


def is_extinct(colony: Colony) -> bool:
    """Return whether no cell is live, and the rule cannot bring an empty grid back to life."""
    return not colony.rule.has_b0 and not colony.population()
