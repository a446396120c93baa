"""What a timed run must give, and how much happens on the way, from code that no backend shares."""

from typing import Literal, NamedTuple

import numpy as np

from .._spec.game import Game
from .._spec.grid import Grid, count_live, digest, in_memory
from .._spec.oracle import ExpectedGrid, expected_on_plane

Activity = Literal["", "dies out", "sleeps", "mostly idle"]

DIGITS = 16
USUAL_PERIODS = 6  # a multiple of 1, 2 and 3
IDLE_SHARE = 0.01


class Answer(NamedTuple):
    """The right result of a workload."""

    digest: str
    """Its first digits."""
    corner: tuple[int, int] | None = None
    """On the plane, the left and top of its live cells."""
    activity: Activity = ""


def answer_of(start: Grid, generations: int, game: Game) -> Answer:
    if game.boundary == "plane":
        tree = expected_on_plane(start.to_array(), (0, 0), generations, game.rule)
        if not tree.box:
            return Answer(tree.digest[:DIGITS], activity="dies out")
        is_asleep = not _share_awake(start, game._replace(boundary="dead"))
        corner = tree.box.left, tree.box.top
        return Answer(tree.digest[:DIGITS], corner, "sleeps" if is_asleep else "")
    end = in_memory(ExpectedGrid(start, generations, game))
    return Answer(digest(end)[:DIGITS], activity=_activity(start, end, game))


def _activity(start: Grid, end: Grid, game: Game) -> Activity:
    if not end.population() and 0 not in game.rule.birth:
        return "dies out"
    awake = _share_awake(start, game)
    if not awake:
        return "sleeps"
    return "mostly idle" if awake < IDLE_SHARE and _share_awake(end, game) < IDLE_SHARE else ""


def _share_awake(grid: Grid, game: Game) -> float:
    """The share of the cells that are neither still nor in a short cycle."""
    later = ExpectedGrid(grid, USUAL_PERIODS, game)
    bands = zip(grid.bands(), later.bands(), strict=True)
    changed = sum(count_live(np.bitwise_xor(before, after)) for (_, before), (_, after) in bands)
    return changed / (grid.width * grid.height)
