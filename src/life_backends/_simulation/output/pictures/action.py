"""Where the action is on the plane: all the live cells but the spaceships that have escaped."""

from functools import lru_cache
from itertools import pairwise
from math import factorial

import numpy as np

from ...._core.game import Rule
from ...._core.grid import Box
from ...._core.plane import MAX_EXTENT, live_points
from ...._core.quadtree import Integers, Quadtree
from ...objects import shape_as_object

SHOWN_WHOLE = 64  # cells a side
LARGEST_SHIP, LONGEST_PERIOD = 16, 12  # anything larger or slower is worth a look
MIN_DISTANCE = 24  # at which a ship has escaped, or else a quarter of the size of what it left
MAX_CUTS = 8


def box_of_action(tree: Quadtree, rule: Rule, most_cells: int) -> Box | None:
    """With more than `most_cells`, telling the ships apart takes too long, and all are included."""
    live = tree.box
    if not live or not SHOWN_WHOLE < max(live.size) <= MAX_EXTENT:
        return live
    if tree.population() > most_cells:
        return live
    boxes, shapes = _groups(*map(np.concatenate, zip(*live_points(tree), strict=True)))
    velocities = _velocities_from_outside_in(boxes, shapes, rule)
    stays = (velocities[:, 0] == 0) & (velocities[:, 1] == 0)
    if not stays.any():  # there are only ships, so the picture goes with one of them
        stays[0], velocities = True, velocities - velocities[0]
    core = _around(boxes[stays])
    near = core.grown(max(MIN_DISTANCE, max(core.size) // 4))
    is_before, is_beyond = boxes[:, 2:] < near[:2], boxes[:, :2] > near[2:]
    has_escaped = (is_before & (velocities < 0) | is_beyond & (velocities > 0)).any(axis=1)
    return _around(boxes[~has_escaped]).moved(live.left, live.top)


def _groups(xs: Integers, ys: Integers) -> tuple[Integers, list[bytes]]:
    """Cuts the cells apart along empty rows and columns. Gives each group's box, and its shape."""
    group = np.zeros(len(xs), np.int64)
    for cut in range(MAX_CUTS):
        order = np.lexsort((ys if cut % 2 else xs, group))
        xs, ys, before = xs[order], ys[order], group[order]
        is_first = np.ones(len(xs), bool)
        is_first[1:] = (np.diff(before) > 0) | (np.diff(ys if cut % 2 else xs) > 2)
        group = np.cumsum(is_first) - 1
        if cut and group[-1] == before[-1]:
            break
    firsts = np.flatnonzero(is_first)
    points = np.stack([xs, ys], axis=1)
    corners = np.minimum.reduceat(points, firsts)
    boxes = np.hstack([corners, np.maximum.reduceat(points, firsts) + 1])
    pairs = (points - corners[group]).astype(np.uint8).tobytes()  # right for any ship's size
    return boxes, [pairs[first:end] for first, end in pairwise([*(2 * firsts).tolist(), None])]


def _velocities_from_outside_in(boxes: Integers, shapes: list[bytes], rule: Rule) -> Integers:
    """From each side, up to the first group that is no ship. Those within cannot have escaped."""
    velocities = np.zeros((len(boxes), 2), np.int64)
    is_small = ((boxes[:, 2:] - boxes[:, :2]).max(axis=1) <= LARGEST_SHIP).tolist()
    for edge in (boxes * [1, 1, -1, -1]).T:
        for index in np.argsort(edge).tolist():
            if not (is_small[index] and (velocity := _velocity(shapes[index], rule))):
                break
            velocities[index] = velocity
    return velocities


@lru_cache(4096)
def _velocity(shape: bytes, rule: Rule) -> tuple[int, int] | None:
    """If it is a ship, how far it moves in a time that every period divides."""
    cells = frozenset(zip(shape[::2], shape[1::2], strict=True))
    if not ((ship := shape_as_object(cells, rule, LONGEST_PERIOD)) and ship.moves):
        return None
    laps = factorial(LONGEST_PERIOD) // ship.period
    return ship.dx * laps, ship.dy * laps


def _around(boxes: Integers) -> Box:
    return Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())
