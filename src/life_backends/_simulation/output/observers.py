"""Observers, such as animations and checkpoints, and the loop that pauses a run for them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..._core.snapshot import Goal
from ..._system.errors import TooLarge
from ..._system.interrupts import Interrupted
from ..._system.messages import option
from ..run import Run
from ..state import State, Stepper


class Observer:
    """Base class for an output that is updated while a simulation runs.

    An observer is shown the first generation, the generations that it asks for, and the last.

    Attributes:
        interval: The typical number of generations between two calls of `observe`, or None if the
            observer does not ask for particular generations.
        max_seconds: How long the simulation may run between two calls of `observe`.
        needs_exact_end: Whether to wait briefly after Ctrl-C, to find out if the run had already
            met its stopping condition.
    """

    interval: int | None = None
    max_seconds = math.inf
    needs_exact_end = False

    def observe(self, run: Run) -> int | None:
        """Handle the run's current generation, and return the next generation wanted, if any."""
        raise NotImplementedError

    def flush(self, run: Run) -> None:
        """Write the output so far, so that a run resumed from a checkpoint can append to it."""

    def finish(self, run: Run) -> None:
        """Complete the output. This is called once, after the last call of `observe`."""


class ObservedRun(NamedTuple):
    """A run that has stopped, with an error message if it stopped for lack of memory or space."""

    run: Run
    failure: str | None


def run_with_observers(
    state: State, goal: Goal, stepper: Stepper, observers: Sequence[Observer]
) -> ObservedRun:
    """Advance `state` towards `goal`, pausing whenever an observer is due to see a generation.

    If Ctrl-C or a lack of memory stops the run at a whole generation, the observers still see that
    generation and complete their outputs.
    """
    intervals = [observer.interval for observer in observers if observer.interval]
    run = Run(state, goal, stepper, min(intervals, default=None))
    failure = None
    generation_due = dict.fromkeys(observers, run.state.generation)
    time_due = dict.fromkeys(observers, 0.0)
    last_seen: dict[Observer, int] = {}

    def notify(observer: Observer) -> None:
        last_seen[observer] = run.state.generation
        generation_due[observer] = observer.observe(run) or run.goal.generation
        time_due[observer] = run.seconds + observer.max_seconds

    try:
        while not (run.finished or run.is_stopped):
            for observer in observers:
                if (
                    run.state.generation >= generation_due[observer]
                    or run.seconds >= time_due[observer]
                ):
                    notify(observer)
            seconds = min(time_due.values(), default=math.inf) - run.seconds
            run.proceed(min(generation_due.values(), default=run.goal.generation), seconds)
    except Interrupted:
        if any(observer.needs_exact_end for observer in observers):
            run.catch_up()
    except TooLarge as error:  # the current generation is intact, and can still be saved
        failure = str(error)
    except MemoryError:
        if not run.is_whole:
            raise
        remedy = option("until", "limit")
        failure = f"memory ran out before the run's end was found; it needs less with {remedy}"
    for observer in observers:
        if last_seen.get(observer) != run.state.generation:
            notify(observer)
        observer.finish(run)
    return ObservedRun(run, failure)
