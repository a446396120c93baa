"""One run: it plays chunks, and has the search test the colony whenever the pacing says so."""

import math
from contextlib import suppress
from dataclasses import dataclass

from .._core.snapshot import Goal
from .._system.errors import TooLarge
from .._system.interrupts import Interrupted
from .endings import Cycle, Ending, Reason, Search
from .pacing import Schedule, Stopwatch
from .state import State, Stepper

CATCH_UP_SECONDS = 0.5


@dataclass(frozen=True)
class Outcome:
    """How a run ended."""

    reason: Reason
    generation: int
    population: int
    period: int | None = None
    """The cycle's length, if the reason is "cycle"."""


class Run:
    """A colony on its way to a goal."""

    def __init__(self, state: State, goal: Goal, stepper: Stepper, span: int | None = None) -> None:
        """`span` is about how many generations the caller will play at a time, if not all."""
        self.state, self.goal, self.stepper = state, goal, stepper
        self.first_generation = state.generation
        began = goal.history.start.generation if goal.history else state.generation
        self._search = Search(state, stepper, goal, span or goal.generation - began)
        self._playing = Stopwatch(stepper.clock)
        self._schedule = Schedule(self._playing)
        self._last_exact_test = state.generation
        self.is_whole = True
        """False while a backend changes the colony in place, and for good if that fails."""
        self.is_stopped = False
        """An observer sets this to end the run where it is."""
        if goal.history and self._search.is_open:  # it may have been stopped before its tests
            self._test(exact=True)
            self.first_generation = state.generation

    @property
    def seconds(self) -> float:
        """The time spent in `proceed`, which leaves out loading, drawing and saving."""
        return self._playing.seconds

    @property
    def may_be_past_its_end(self) -> bool:
        """Between pauses a run plays ahead of its tests, and it may have been stopped there."""
        return self._search.is_open and self.state.generation != self._last_exact_test

    @property
    def finished(self) -> bool:
        return self._is_at_last_generation and not self.may_be_past_its_end

    @property
    def _is_at_last_generation(self) -> bool:
        return self.state.generation >= self._search.ending.generation

    def what_is_left(self) -> Goal:
        """The goal with which a run from here would end as this one does."""
        if not self.finished:
            return self.goal._replace(history=self._search.history())
        ending = self._search.ending
        period = 1 if ending.reason == "stable" else ending.period
        return Goal(self.state.generation, self.goal.until, period, self._search.history())

    def find_cycle(self, exact: bool = False) -> Cycle | None:
        """Return the cycle that the colony is in, if it repeats a generation that was asked about.

        An observer calls this at the first generation, and at each pause. With `exact`, the
        generations between the pauses count too. The answer does not affect the run.
        """
        with suppress(Interrupted, TooLarge, MemoryError):
            self._search.watch_for_a_cycle(exact)
        return self._search.cycle

    def outcome(self) -> Outcome:
        generation = self.state.generation
        ending = self._search.ending if self.finished else Ending(generation, "interrupted")
        return Outcome(ending.reason, generation, self.state.colony.population(), ending.period)

    def proceed(self, target: int, seconds: float = math.inf) -> None:
        """Play to a generation, or for about this long, but never return past the run's end."""
        deadline, pausing = self.seconds + seconds, False
        while not (pausing or self.finished or self.is_stopped):
            with self._playing:
                stop = min(target, self._search.ending.generation)
                self._play_chunk(min(stop, self._search.next_stop))
                pausing = self.state.generation == stop or self.seconds >= deadline
                if self._search.is_open:
                    self._test(exact=pausing)

    def finish(self) -> Outcome:
        self.proceed(self.goal.generation)
        return self.outcome()

    def catch_up(self) -> None:
        """After Ctrl-C, make the tests that were put off, if that can be done quickly."""
        if self.may_be_past_its_end:
            clock = self.stepper.clock
            deadline = clock() + CATCH_UP_SECONDS
            with (
                suppress(Interrupted, TooLarge, MemoryError),
                self.stepper.ctrl_c.put_off(lambda: clock() < deadline),
            ):
                self._test(exact=True)

    def _play_chunk(self, target: int) -> None:
        self.is_whole = self.state.hints.copies_are_free
        self.stepper.advance_chunk(self.state, target)
        self.is_whole = True

    def _test(self, exact: bool) -> None:
        """A test before a pause is exact, since someone is about to see the colony."""
        search, schedule, clock = self._search, self._schedule, self.stepper.clock
        if exact or schedule.test_is_due(self.state.generation - self.first_generation):
            with Stopwatch(clock) as test:
                search.test_for_stillness()
            schedule.note_test(test.seconds)
            if (
                search.is_open
                and schedule.replay_point_is_due()
                and not self._is_at_last_generation
            ):
                with Stopwatch(clock) as copying, suppress(MemoryError):  # it only saves time
                    search.renew_replay_point()
                schedule.note_replay_point(copying.seconds)
        search.test_for_a_cycle(exact)
        if exact:
            self._last_exact_test = self.state.generation
