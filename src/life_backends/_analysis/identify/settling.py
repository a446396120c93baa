"""Proves that a colony has settled, and finds the objects in it.

It has settled if it splits into periodic objects that leave each other alone for a whole common
period, and no spaceship among them is on course to meet anything.
"""

from collections.abc import Callable
from math import ceil, floor, inf, lcm
from typing import NamedTuple

from ..._backends.sparse import Cell
from ..._core.game import Rule
from ..._core.grid import Box
from ..._core.plane import EMPTY_BOX, MAX_EXTENT, points_of
from ..._core.quadtree import Quadtree
from ..._simulation.objects import Object, Parts, as_object

MAX_TRIES = 16  # a large spaceship comes together a few parts at a time
LONGEST_SPAN = 1 << 14
MAX_CELLS = 1 << 21  # they are played in plain Python


class Ash(NamedTuple):
    """The objects as they are `generations_played` after the colony's own generation."""

    objects: list[Object]
    common_period: int
    generations_played: int

    def period_of_what_stays(self) -> int:
        """Or that of the ships, if nothing does."""
        staying = [each for each in self.objects if not each.moves]
        return lcm(*(each.period for each in staying or self.objects))

    def cells_after(self, generations: int) -> set[Cell]:
        """If every object goes its own way. A negative number looks back."""
        return {cell for each in self.objects for cell in each.cells_after(generations)}


def ash_of(
    tree: Quadtree, rule: Rule, population_period: int, show_progress: Callable[[], None]
) -> Ash | None:
    """Return the objects, if the colony has settled. `show_progress` may raise to stop the work."""
    if tree.population() > MAX_CELLS or max((tree.box or EMPTY_BOX).size) > MAX_EXTENT:
        return None
    parts, span, played = Parts(points_of(tree), rule), lcm(population_period, 4), 0
    for _ in range(MAX_TRIES):
        are_apart = parts.play(span, show_progress)
        played += span
        if not are_apart:
            continue
        objects = []
        for part in parts.as_sets():
            show_progress()
            if not (found := as_object(part, rule, max(4 * span, 64))):
                break
            objects.append(found)
        else:
            period = lcm(*(each.period for each in objects))
            if period > LONGEST_SPAN or _might_collide(objects, period):
                return None
            if period <= span:
                return Ash(objects, period, played)
            span = period
    return None


def _might_collide(objects: list[Object], period: int) -> bool:
    """Objects that move alike need no test, since they keep their distance."""
    courses = []
    for each in objects:
        laps, reach = period // each.period, each.reach()
        last_lap = reach.moved(each.dx * (laps - 1), each.dy * (laps - 1))
        courses.append((reach.joined(last_lap), each.dx * laps, each.dy * laps))
    return any(
        _will_overlap(ship, other, dx - other_dx, dy - other_dy)
        for ship, dx, dy in courses
        if dx or dy
        for other, other_dx, other_dy in courses
        if (dx, dy) != (other_dx, other_dy)
    )


def _will_overlap(moving: Box, still: Box, dx: int, dy: int) -> bool:
    """Whether they do after any whole number of these steps, none included."""
    first, last = 0.0, inf
    for least, most, step in (
        (still.left - moving.right + 1, still.right - moving.left - 1, dx),
        (still.top - moving.bottom + 1, still.bottom - moving.top - 1, dy),
    ):
        if step:
            sooner, later = sorted((least / step, most / step))
            first, last = max(first, ceil(sooner)), min(last, floor(later))
        elif not least <= 0 <= most:
            return False
    return first <= last
