"""How close an answer comes to Life, under whichever edges suit it best."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._core.game import LIFE, Game
from ..._core.grid import Cells, Size
from ..._core.oracle import expected_after
from ..._core.reference import DIRECTIONS
from ..calling.forms import Point, cells_of_points
from ..calling.usage import Edges

EXACT, NEARLY = 1.0, 0.999
LIKE_LIFE = 0.3
"""A score that only an attempt at Life gets."""
UNLIKE_LIFE = 0.05
ANOTHER_RULE = 0.6  # more than for Life without births, which a wrong form of cells can give
TELLING_SIDE = 10  # the middle of a smaller grid has too few cells to rule out chance
INSIDE, MIDDLE = np.s_[1:-1, 1:-1], np.s_[2:-2, 2:-2]


class Closeness(NamedTuple):
    """A score of 1 is exact, and one of 0 is no better than leaving the grid as it is."""

    score: float
    edges: Edges = "dead"
    has_ring: bool = False
    is_right_inside: bool = False


def closeness_of_grid(probe: Cells, answer: Cells) -> Closeness:
    if answer.shape == probe.shape:
        best = max(_under_each_edge(probe, answer), key=lambda closeness: closeness.score)
        is_right_inside = np.array_equal(answer[MIDDLE], _next(probe)[MIDDLE])
        return best._replace(is_right_inside=is_right_inside and min(probe.shape) >= TELLING_SIDE)
    # A grid that grows or is cropped does not say where it lies, so only its pattern can count.
    is_right = np.array_equal(_cropped(answer), _cropped(_next(np.pad(probe, 1))))
    return Closeness(EXACT, "plane") if is_right else Closeness(0)


def closeness_of_points(probe: Cells, points: set[Point]) -> Closeness:
    before = np.pad(probe, 1)
    answer = cells_of_points({(y + 1, x + 1) for y, x in points}, Size.of(before))
    expected: dict[Edges, Cells] = {
        "plane": _next(before),
        "dead": np.pad(_next(probe), 1),
        "torus": np.pad(_next(probe, Game(boundary="torus")), 1),
    }
    ceiling = EXACT if answer.sum() == len(points) else NEARLY  # some are far outside
    if not (answer > before).any():  # it may look only at the cells that it is given
        ceiling = LIKE_LIFE
    scores = (
        Closeness(min(_score(before, answer, right), ceiling), edges)
        for edges, right in expected.items()
    )
    return max(scores, key=lambda closeness: closeness.score)


def _under_each_edge(probe: Cells, answer: Cells) -> Iterator[Closeness]:
    torus = Game(boundary="torus")
    yield Closeness(_score(probe, answer, _next(probe)), "dead")
    yield Closeness(_score(probe, answer, _next(probe, torus)), "torus")
    if min(probe.shape) < 5:
        return
    ring = np.pad(np.zeros_like(probe[INSIDE]), 1, constant_values=1) == 1
    if not answer[ring].any() or np.array_equal(answer[ring], probe[ring]):
        for right in (_next(probe)[INSIDE], _next(probe[INSIDE])):  # it may clear the ring first
            yield Closeness(_score(probe[INSIDE], answer[INSIDE], right), "frame", has_ring=True)
    if np.array_equal(answer[INSIDE], _next(probe[INSIDE], torus)):  # the ring holds ghost cells
        yield Closeness(EXACT, "torus", has_ring=True)


def _score(before: Cells, answer: Cells, right: Cells) -> float:
    """The correlation with the right answer, among the live cells and among the dead."""
    if np.array_equal(answer, right):
        return EXACT
    halves = [(answer[before == state], right[before == state]) for state in (0, 1)]
    correlations = [
        np.corrcoef(mine, theirs)[0, 1] if _varies(mine) and _varies(theirs) else 0
        for mine, theirs in halves
    ]
    least = ANOTHER_RULE if _plays_some_rule(before, answer) else -1
    return min(max(float(np.mean(correlations)), least), NEARLY)


def _plays_some_rule(before: Cells, answer: Cells) -> bool:
    """Whether a cell's count decides its fate, and some counts above 0 give birth, but not all."""
    if min(before.shape) < TELLING_SIDE:
        return False
    counts = sum(np.roll(before, direction, (0, 1)) for direction in DIRECTIONS)
    situations, lives = (2 * counts + before)[MIDDLE], answer[MIDDLE] == 1
    living, dying = set(situations[lives].tolist()), set(situations[~lives].tolist())
    has_births = all(any(n > 1 and n % 2 == 0 for n in fate) for fate in (living, dying))
    is_mostly_dying = len(living) <= len(dying)  # if not, we have taken dead for live
    return not living & dying and has_births and is_mostly_dying


def _varies(cells: Cells) -> bool:
    return bool(cells.any() and not cells.all())


def _next(cells: Cells, game: Game = LIFE) -> Cells:
    return expected_after(cells, 1, game)


def _cropped(cells: Cells) -> Cells:
    rows, columns = np.nonzero(cells)
    if not len(rows):
        return cells
    return cells[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
