"""One run: it plays chunks, and has the search test the colony whenever the pacing says so."""

import math
from dataclasses import dataclass

from .._spec.snapshot import Goal
from .._system.errors import TooLarge
from .ctrl_c import Interrupted
from .pacing import Schedule, Stopwatch
from .search import Ending, Reason, Search
from .state import State
from .stepper import Stepper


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

    def __init__(self, state: State, goal: Goal, stepper: Stepper, search: Search) -> None:
        self.state, self.goal, self.stepper = state, goal, stepper
        self.first_generation = state.generation
        self._search = search
        self._playing = Stopwatch(stepper.clock)
        self._schedule = Schedule(self._playing)
        self._interrupted = False
        self.failure: str | None = None
        """What to tell the user, if the colony outgrew its backend or its checkpoint."""

    @property
    def seconds(self) -> float:
        """The time spent in `proceed`, which leaves out loading, drawing and saving."""
        return self._playing.seconds

    @property
    def finished(self) -> bool:
        return not self._interrupted and self.state.generation >= self._search.ending.generation

    def outcome(self) -> Outcome:
        generation = self.state.generation
        ending = self._search.ending if self.finished else Ending(generation, "interrupted")
        return Outcome(ending.reason, generation, self.state.colony.population(), ending.period)

    def proceed(self, target: int, seconds: float = math.inf) -> None:
        """Play to a generation, or for about this long, but never return past the run's end."""
        deadline, pausing = self.seconds + seconds, False
        try:
            while not (pausing or self.finished):
                with self._playing:
                    stop = min(target, self._search.ending.generation)
                    self.stepper.play_chunk(self.state, min(stop, self._search.next_stop))
                    pausing = self.state.generation == stop or self.seconds >= deadline
                    if self._search.is_open:
                        self._test(exact=pausing)
        except (Interrupted, TooLarge):  # perhaps at the limit, but before the reason was known
            self._interrupted = True
            raise

    def _test(self, exact: bool) -> None:
        """A test before a pause is exact, since someone is about to see the colony."""
        search, schedule, clock = self._search, self._schedule, self.stepper.clock
        if exact or schedule.test_is_due(self.state.generation - self.first_generation):
            with Stopwatch(clock) as test:
                search.test_for_stillness()
            schedule.note_test(test.seconds)
            if search.is_open and schedule.replay_point_is_due() and not self.finished:
                with Stopwatch(clock) as copying:
                    search.renew_replay_point()
                schedule.note_replay_point(copying.seconds)
        search.test_for_a_cycle(exact)
