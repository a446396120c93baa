"""What looks at a run while it goes on: an animation or a checkpoint, for example."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..._core.snapshot import Goal
from ..._system.errors import CannotWrite, TooLarge
from ..._system.interrupts import Interrupted
from ..._system.messages import option
from ..pacing import Stopwatch
from ..run import Run
from ..state import State, Stepper


class Observer:
    """Sees the first generation, the ones that it asks for, and the last."""

    gap: int | None = None
    """About how many generations lie between two looks, if it goes by generations."""
    seconds = math.inf
    """How long the run may play between two looks, if it goes by time."""
    must_not_pass_the_end = False
    """Whether it is worth a short wait after Ctrl-C, to learn if the run had already ended."""

    def look(self, run: Run) -> int | None:
        """Returns the next generation that it wants to see."""
        raise NotImplementedError

    def save_so_far(self, run: Run) -> None:
        """Called before a checkpoint is saved, for what a continued run will add to."""

    def finish(self, run: Run) -> None:
        """Called once, after the last look."""


class Played(NamedTuple):
    """A run that has ended, been interrupted or lacked room. For the last, `failure` says why."""

    run: Run
    failure: str | None


def play(state: State, goal: Goal, stepper: Stepper, observers: Sequence[Observer]) -> Played:
    gaps = [observer.gap for observer in observers if observer.gap]
    run = Run(state, goal, stepper, min(gaps, default=None))
    failure = None
    generation_due = dict.fromkeys(observers, run.state.generation)
    time_due = dict.fromkeys(observers, 0.0)
    last_seen: dict[Observer, int] = {}

    def show(observer: Observer) -> None:
        last_seen[observer] = run.state.generation
        generation_due[observer] = observer.look(run) or run.goal.generation
        time_due[observer] = run.seconds + observer.seconds

    try:
        while not (run.finished or run.is_stopped):
            for observer in observers:
                if (
                    run.state.generation >= generation_due[observer]
                    or run.seconds >= time_due[observer]
                ):
                    show(observer)
            seconds = min(time_due.values(), default=math.inf) - run.seconds
            run.proceed(min(generation_due.values(), default=run.goal.generation), seconds)
    except Interrupted:
        if any(observer.must_not_pass_the_end for observer in observers):
            run.catch_up()
    except TooLarge as error:  # what was played is whole, and can still be saved
        failure = str(error)
    except MemoryError:
        if not run.is_whole:
            raise
        cure = option("until", "limit")
        failure = f"memory ran out before the run's end was found; it needs less with {cure}"
    for observer in observers:
        if last_seen.get(observer) != run.state.generation:
            show(observer)
        observer.finish(run)
    return Played(run, failure)


class Checkpointer(Observer):
    """Saves after a second of play, then ever less often, and for at most a tenth of the time."""

    LONGEST_WAIT = 60
    must_not_pass_the_end = True

    def __init__(self, save: Callable[[Run], None], fail: Callable[[str], None]) -> None:
        self._save, self._fail = save, fail

    def look(self, run: Run) -> None:
        if run.may_be_past_its_end:
            return  # the last one saved is sure to lead to the same end
        with Stopwatch(run.stepper.clock) as saving:
            try:
                self._save(run)
            except CannotWrite as error:  # there may be room next time
                self._fail(str(error))
        wait = min(max(1, run.seconds / 4), self.LONGEST_WAIT)
        self.seconds = max(wait, 10 * saving.seconds)
