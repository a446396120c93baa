"""What had become of a colony by the time it reached its limit, where that is cheap to find out."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from .._backends.spec import choose
from .._spec.grid import size_of
from .._spec.snapshot import Goal, Snapshot
from .ctrl_c import CtrlC
from .run import Outcome
from .simulator import Simulator

MOST_CELLS, FEWEST_CELLS = 512 * 512, 128 * 128  # a smaller grid is hardly quicker
MOST_UPDATES = {"cython": 1 << 31, "numpy": 1 << 25}  # each takes some hundredths of a second
MOST_ON_PLANE = 2048
LOOKS_AHEAD = 3
SPARE = 256  # generations past the limit, in which a cycle that has just begun can close


class Fate(NamedTuple):
    """The colony has repeated itself with this period since this generation."""

    period: int
    since: int


def fate_of(start: Snapshot, last: Snapshot) -> Fate | None:
    """Plays the run again on the fastest backend, this time until it cycles."""
    sizes = map(size_of, (start.grid, last.grid))
    cells = max(FEWEST_CELLS, *(width * height for width, height in sizes))
    if cells > MOST_CELLS:
        return None
    spec = choose("auto")
    most = MOST_UPDATES[spec.name] // cells
    if start.game.boundary == "plane":
        if _is_spreading(Simulator(spec, last, threads=1)):
            return None
        most = min(most, MOST_ON_PLANE)
    replay = Simulator(spec, replace(start, watch_edges=False), threads=1)
    end = _play(replay, Goal(min(last.generation + SPARE, start.generation + most), "cycle"))
    if end.reason == "limit":
        return None
    period = end.period or 1
    since = end.generation if end.reason == "extinct" else end.generation - period
    if since > last.generation:
        return None
    # The user's own backend may be wrong, and then this is not the fate of its colony.
    _play(replay, Goal(end.generation + (last.generation - since) % period, "limit"))
    return Fate(period, since) if replay.state.snapshot().digest() == last.digest() else None


def _is_spreading(simulator: Simulator) -> bool:
    """Nearly every colony on the plane that is in no cycle sends something off."""
    boxes = [simulator.snapshot().live_box()]
    for _ in range(LOOKS_AHEAD):
        _play(simulator, Goal(simulator.state.generation + SPARE, "limit"))
        boxes.append(simulator.snapshot().live_box())
    reaches = [(-box.left, -box.top, box.right, box.bottom) for box in boxes if box]
    sides = zip(*reaches, strict=True)
    return all(boxes) and any(all(a < b for a, b in pairwise(side)) for side in sides)


def _play(simulator: Simulator, goal: Goal) -> Outcome:
    run = simulator.begin(goal, CtrlC())
    run.proceed(goal.generation)
    return run.outcome()
