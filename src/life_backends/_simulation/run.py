"""Run a simulation until it meets a stop condition.

`Run` advances the cells in timed calls, and tests between them whether the run has ended. A run of
a few milliseconds would spend most of its time on that bookkeeping, so `try_short_advance` and
`try_short_run` do it in one call of the backend instead.
"""

import math
from contextlib import suppress
from dataclasses import dataclass

from .._backends.spec import choose_backend
from .._core.capabilities import SupportsShortRuns
from .._core.snapshot import MAX_GENERATIONS, Goal, Snapshot, Until
from .._system.errors import TooLarge
from .._system.interrupts import Interrupted
from .endings import Cycle, Ending, EndingSearch, Reason, ending_by_repetition, is_extinct
from .pacing import CheckSchedule, Stopwatch
from .state import State, Stepper

CATCH_UP_SECONDS = 0.5  # after Ctrl-C, the time allowed for testing whether the run had ended

# Limits that keep `cycle_at_limit` within a few hundredths of a second.
MAX_CHECKED_CELLS = 512 * 512
MIN_COUNTED_CELLS = 128 * 128  # a smaller grid takes about as long as a grid of this size
MAX_CHECKED_UPDATES = {"cython": 1 << 31, "numpy": 1 << 25}
MAX_CHECKED_GENERATIONS_ON_PLANE = 2048
GENERATIONS_PAST_LIMIT = 256  # time for a cycle that has only just begun to complete one period


@dataclass(frozen=True)
class Outcome:
    """How a run ended. `Simulation.run` returns an instance.

    Attributes:
        reason: Why the run stopped. "extinct": no cell is live. "stable": the cells stopped
            changing. "cycle": the cells repeated an earlier generation. "limit": the run reached
            its last generation. "interrupted": Ctrl-C stopped `Simulation.record`.
        generation: The generation at which the run stopped.
        population: The number of live cells at that generation.
        period: The length of the cycle if `reason` is "cycle", and otherwise None.

    Example:
        >>> import life_backends as life
        >>> life.Simulation("pulsar").run(until="cycle")
        Outcome(reason='cycle', generation=3, population=48, period=3)
    """

    reason: Reason
    generation: int
    population: int
    period: int | None = None


class Run:
    """Advances `state` until it reaches `goal`, either all at once or with pauses.

    If the caller will pause the run, `span` is roughly the number of generations between pauses.
    """

    def __init__(self, state: State, goal: Goal, stepper: Stepper, span: int | None = None) -> None:
        self.state, self.goal, self.stepper = state, goal, stepper
        self.first_generation = state.generation
        began = goal.history.start.generation if goal.history else state.generation
        self._search = EndingSearch(state, stepper, goal, span or goal.generation - began)
        self._stopwatch = Stopwatch(stepper.clock)
        self._schedule = CheckSchedule(self._stopwatch)
        self._last_exact_test = state.generation
        self.is_whole = True
        """Whether the cells are at a complete generation.

        This is False while a backend changes the cells in place, and stays False if that fails.
        """
        self.is_stopped = False
        """Set this to True to end the run at the current generation."""
        # An interrupted run may have saved its checkpoint before it had tested that generation.
        if goal.history and self._search.is_open:
            self._test(exact=True)
            self.first_generation = state.generation

    @property
    def seconds(self) -> float:
        """The seconds spent advancing the cells and testing whether the run has ended.

        Loading, drawing and saving are not included.
        """
        return self._stopwatch.seconds

    @property
    def may_be_past_its_end(self) -> bool:
        """Whether the run may have met its stop condition at a generation that it has not tested.

        A run tests only now and then, so this can be True after an interruption.
        """
        return self._search.is_open and self.state.generation != self._last_exact_test

    @property
    def finished(self) -> bool:
        """Whether the run is at its final generation."""
        return self._is_at_last_generation and not self.may_be_past_its_end

    @property
    def _is_at_last_generation(self) -> bool:
        return self.state.generation >= self._search.ending.generation

    def remaining_goal(self) -> Goal:
        """Return the run's last generation and stop condition, for saving in a checkpoint file.

        The goal includes what is known about cycles, so that a resumed run ends as this run does.
        """
        if not self.finished:
            return self.goal._replace(history=self._search.history())
        ending = self._search.ending
        period = 1 if ending.reason == "stable" else ending.period
        return Goal(self.state.generation, self.goal.until, period, self._search.history())

    def find_cycle(self, exact: bool = False) -> Cycle | None:
        """Return the cycle that the cells are in if they are as at an earlier call, or else None.

        Call this method at the run's first generation, and whenever the run pauses. With `exact`,
        the generations between the calls are compared too. The answer does not affect how the run
        ends.
        """
        with suppress(Interrupted, TooLarge, MemoryError):
            self._search.observe_cycle(exact)
        return self._search.cycle

    def outcome(self) -> Outcome:
        """Return how the run ended. If it has not finished, the reason is "interrupted"."""
        generation = self.state.generation
        ending = self._search.ending if self.finished else Ending(generation, "interrupted")
        return Outcome(ending.reason, generation, self.state.colony.population(), ending.period)

    def proceed(self, target: int, seconds: float = math.inf) -> None:
        """Advance to generation `target`, but stop if the run ends or about `seconds` pass."""
        deadline, pausing = self.seconds + seconds, False
        while not (pausing or self.finished or self.is_stopped):
            with self._stopwatch:
                stop = min(target, self._search.ending.generation)
                self._advance_chunk(min(stop, self._search.next_stop))
                pausing = self.state.generation == stop or self.seconds >= deadline
                if self._search.is_open:
                    self._test(exact=pausing)

    def finish(self) -> Outcome:
        """Advance to the end of the run, and return how it ended."""
        self.proceed(self.goal.generation)
        return self.outcome()

    def catch_up(self) -> None:
        """After Ctrl-C, test whether the run had already ended, if that can be done quickly."""
        if self.may_be_past_its_end:
            clock = self.stepper.clock
            deadline = clock() + CATCH_UP_SECONDS
            with (
                suppress(Interrupted, TooLarge, MemoryError),
                self.stepper.ctrl_c.put_off(lambda: clock() < deadline),
            ):
                self._test(exact=True)

    def _advance_chunk(self, target: int) -> None:
        self.is_whole = self.state.capabilities.copies_are_free
        self.stepper.advance_chunk(self.state, target)
        self.is_whole = True

    def _test(self, exact: bool) -> None:
        """Test whether the cells have died out, stopped changing or entered a cycle.

        Without `exact`, only the tests that are due are run, so an ending may be noticed late. Pass
        `exact` before the run pauses, so that its caller never sees cells from beyond the end.
        """
        search, schedule, clock = self._search, self._schedule, self.stepper.clock
        if exact or schedule.test_is_due(self.state.generation - self.first_generation):
            with Stopwatch(clock) as test:
                search.test_for_stillness()
            schedule.record_test(test.seconds)
            if (
                search.is_open
                and schedule.replay_point_is_due()
                and not self._is_at_last_generation
            ):
                # The copy only saves time, so the run can do without it.
                with Stopwatch(clock) as copying, suppress(MemoryError):
                    search.renew_replay_point()
                schedule.record_replay_point(copying.seconds)
        search.test_for_cycle(exact)
        if exact:
            self._last_exact_test = self.state.generation


def try_short_advance(state: State, generations: int) -> bool:
    """Advance `state` in a single backend call if that will be quick, and return whether it did.

    The caller need not guard against Ctrl-C: the backend updates the cells and their generation
    number together, so an interruption cannot leave them inconsistent.
    """
    colony = state.colony
    if not isinstance(colony, SupportsShortRuns) or generations > colony.max_short_run:
        return False
    if state.monitor and not state.monitor.skip(generations):
        return False
    colony.advance_and_count(generations, state)
    return True


def try_short_run(state: State, generations: int, until: Until) -> Ending | None:
    """Do a whole run in a single backend call if that will be quick, and return how it ended.

    If the result is None, `state` is unchanged, and the caller must use `Run`.
    """
    colony, limit = state.colony, state.generation + generations
    if until == "limit":
        return Ending(limit, "limit") if try_short_advance(state, generations) else None
    if not isinstance(colony, SupportsShortRuns) or not generations or state.monitor:
        return None
    if until == "cycle":
        if not (found := colony.first_repeat(generations)):
            return None
        later, advanced, period = found
        end = state.generation + advanced
        if is_extinct(later):  # an empty grid is seen to repeat one generation after it died
            ending = Ending(end - (period or 0), "extinct")
        else:
            ending = ending_by_repetition(end, period) if period else Ending(limit, "limit")
    else:
        if generations > colony.max_short_run:
            return None
        later, ending = colony.copy(), Ending(limit, "limit")
        later.advance(generations)
        if later.is_still():  # only `Run` can find the generation at which it stopped changing
            return None
    state.colony, state.generation = later, ending.generation
    return ending


def cycle_at_limit(start: Snapshot, last: Snapshot) -> Cycle | None:
    """Return the cycle that a run from `start` had entered by its final generation, `last`.

    A run that does not stop at cycles keeps no hashes, so this function repeats the run with
    `until="cycle"`. Return None if there is no cycle, or if finding out would take long.
    """
    cells = max(MIN_COUNTED_CELLS, *(each.grid.width * each.grid.height for each in (start, last)))
    if cells > MAX_CHECKED_CELLS:
        return None
    spec, stepper = choose_backend("auto"), Stepper()
    budget, span = MAX_CHECKED_UPDATES[spec.name] // cells, None
    if start.game.boundary == "plane":
        # The schedule for a very long run is quick to see that a spaceship has escaped.
        budget, span = min(budget, MAX_CHECKED_GENERATIONS_ON_PLANE), MAX_GENERATIONS
    goal = Goal(min(last.generation + GENERATIONS_PAST_LIMIT, start.generation + budget), "cycle")
    state = State.load(start, spec, threads=1)
    end = Run(state, goal, stepper, span).finish()
    period = end.period or 1
    since = end.generation if end.reason == "extinct" else end.generation - period
    if end.reason == "limit" or since > last.generation:
        return None
    # A user's backend may be wrong, and then its cells are not the cells that repeat.
    stepper.advance_to(state, end.generation + (last.generation - since) % period)
    return Cycle(since, period) if state.snapshot().digest() == last.digest() else None
