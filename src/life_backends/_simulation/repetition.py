"""Whether a run that reached its limit had begun to repeat itself, where that is cheap to learn.

A run that does not look for cycles keeps no fingerprints, so it is played again by one that does.
"""

from typing import NamedTuple

from .._backends.spec import choose_backend
from .._core.snapshot import MAX_GENERATIONS, Goal, Snapshot
from .run import Run
from .state import State, Stepper

MAX_CELLS, FEWEST_CELLS = 512 * 512, 128 * 128  # a smaller grid is hardly quicker
MAX_UPDATES = {"cython": 1 << 31, "numpy": 1 << 25}  # each takes some hundredths of a second
MAX_ON_PLANE = 2048
SPARE = 256  # generations past the limit, in which a cycle that has just begun can close


class Repetition(NamedTuple):
    """The colony has repeated itself with this period since this generation."""

    period: int
    since: int


def repetition_in(start: Snapshot, last: Snapshot) -> Repetition | None:
    cells = max(FEWEST_CELLS, *(each.grid.width * each.grid.height for each in (start, last)))
    if cells > MAX_CELLS:
        return None
    spec, stepper = choose_backend("auto"), Stepper()
    most, span = MAX_UPDATES[spec.name] // cells, None
    if start.game.boundary == "plane":  # as a long run, which is quick to see that a ship has left
        most, span = min(most, MAX_ON_PLANE), MAX_GENERATIONS
    goal = Goal(min(last.generation + SPARE, start.generation + most), "cycle")
    replay = State.load(start, spec, threads=1)
    end = Run(replay, goal, stepper, span).finish()
    if end.reason == "limit":
        return None
    period = end.period or 1
    since = end.generation if end.reason == "extinct" else end.generation - period
    if since > last.generation:
        return None
    # The user's own backend may be wrong, and then its colony is not the one that repeats.
    stepper.advance_to(replay, end.generation + (last.generation - since) % period)
    return Repetition(period, since) if replay.snapshot().digest() == last.digest() else None
