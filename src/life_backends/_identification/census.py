"""Proves that a colony has settled, and counts what is in it.

It has settled if it splits into periodic objects that leave each other alone for a whole common
period, and no spaceship among them is on course to meet anything.
"""

from collections import Counter
from functools import cache
from math import ceil, floor, inf, lcm
from typing import NamedTuple

import numpy as np

from .._backends.sparse import Cell, around, next_generation
from .._formats.apgcode import apgcode_of
from .._spec.grid import Box, Cells
from .._spec.plane import LONGEST_EXTENT, NOWHERE, points_of
from .._spec.quadtree import Quadtree
from .._spec.rule import Rule
from .separation import Parts

MOST_TRIES = 16  # a large spaceship comes together a few parts at a time
LONGEST_SPAN = 1 << 14
MOST_CELLS = 1 << 21  # they are played in plain Python


class Object(NamedTuple):
    """A periodic part. `reach` holds it, and all that it can touch, for one period."""

    apgcode: str
    period: int
    dx: int
    dy: int
    reach: Box


class Census(NamedTuple):
    """It is proved from `generations_played` after the colony's own generation on."""

    objects: dict[str, int]
    common_period: int
    generations_played: int


def census_of(tree: Quadtree, rule: Rule, population_period: int) -> Census | None:
    if tree.population() > MOST_CELLS or max((tree.box or NOWHERE).size) > LONGEST_EXTENT:
        return None
    parts, span, played = Parts(points_of(tree), rule), lcm(population_period, 4), 0
    recognise = cache(_as_object)
    for _ in range(MOST_TRIES):
        are_apart = parts.play(span)
        played += span
        if not are_apart:
            continue
        objects = []
        for part in parts.as_sets():
            box = _box_of(part)
            if not (found := recognise(_from_corner(part, box), rule, max(4 * span, 64))):
                break
            objects.append(found._replace(reach=found.reach.moved(box.left, box.top)))
        else:
            period = lcm(*(each.period for each in objects))
            if period > LONGEST_SPAN or _might_collide(objects, period):
                return None
            if period <= span:
                counts = Counter(sorted(each.apgcode for each in objects))
                return Census(dict(counts.most_common()), period, played)
            span = period
    return None


def _as_object(shape: frozenset[Cell], rule: Rule, longest_period: int) -> Object | None:
    cells, phases, reach = set(shape), [], _box_of(shape)
    for period in range(1, longest_period + 1):
        phases.append(cells)
        if not (cells := next_generation(cells, rule, around)):
            return None
        box = _box_of(cells)
        reach = box.joined(reach)
        if len(cells) == len(shape) and _from_corner(cells, box) == shape:
            code = apgcode_of(map(_as_array, phases), moves=bool(box.left or box.top))
            return Object(code, period, box.left, box.top, reach.grown(1))
    return None


def _might_collide(objects: list[Object], period: int) -> bool:
    """Objects that move alike need no test, since they keep their distance."""
    courses = []
    for each in objects:
        laps = period // each.period
        last_lap = each.reach.moved(each.dx * (laps - 1), each.dy * (laps - 1))
        courses.append((each.reach.joined(last_lap), each.dx * laps, each.dy * laps))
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


def _box_of(cells: set[Cell] | frozenset[Cell]) -> Box:
    xs, ys = zip(*cells, strict=True)
    return Box(min(xs), min(ys), max(xs) + 1, max(ys) + 1)


def _from_corner(cells: set[Cell], box: Box) -> frozenset[Cell]:
    return frozenset((x - box.left, y - box.top) for x, y in cells)


def _as_array(cells: set[Cell]) -> Cells:
    box = _box_of(cells)
    array = np.zeros(box.size[::-1], np.uint8)
    xs, ys = zip(*_from_corner(cells, box), strict=True)
    array[ys, xs] = 1
    return array
