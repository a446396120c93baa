"""Splits live cells into separate parts, and recognises still lifes, oscillators and spaceships.

Cells are plain sets of (x, y) here, which suits the small patterns that are examined.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .._backends.sparse import BITS_AROUND, Cell, around, next_generation
from .._core.game import Rule
from .._core.grid import Box, Cells
from .._core.hensel import CENTRE
from .._formats.apgcode import apgcode_of

Shape = frozenset[Cell]
"""An immutable set of live cells, with coordinates relative to a corner of the pattern."""

Neighbourhood = dict[int, int]
"""The live cells of a 3x3 square, as a bit mask for each numbered group that has cells there.

The sum of the masks is the square's index in a rule's lookup table.
"""


class PeriodicObject(NamedTuple):
    """A still life, oscillator or spaceship at a position on the plane.

    Attributes:
        phases: The live cells in each generation of one period, relative to (`x`, `y`).
        dx: How far the object moves right in one period.
        dy: How far the object moves down in one period.
        x: The left edge of the first phase.
        y: The top edge of the first phase.
    """

    phases: tuple[Shape, ...]
    dx: int
    dy: int
    x: int = 0
    y: int = 0

    @property
    def period(self) -> int:
        return len(self.phases)

    @property
    def is_spaceship(self) -> bool:
        return bool(self.dx or self.dy)

    def reach(self) -> Box:
        """Return a box that holds the object's cells and their neighbours for one whole period."""
        cells = frozenset().union(*self.phases)
        after_one_period = _bounding_box(self.phases[0]).moved(self.dx, self.dy)
        return _bounding_box(cells).union(after_one_period).grown(1).moved(self.x, self.y)

    def cells_after(self, generations: int) -> set[Cell]:
        """Return the object's live cells after `generations`, assuming that nothing disturbs it.

        A negative number gives an earlier generation.
        """
        periods, phase = divmod(generations, self.period)
        left, top = self.x + periods * self.dx, self.y + periods * self.dy
        return {(left + x, top + y) for x, y in self.phases[phase]}

    def apgcode(self) -> str:
        """Return the object's canonical name on Catagolue, such as "xq4_153" for the glider."""
        return _apgcode(self.phases, self.is_spaceship)


def recognise(cells: set[Cell], rule: Rule, max_period: int) -> PeriodicObject | None:
    """Return the still life, oscillator or spaceship that the live `cells` form.

    Return None if they do not repeat, in place or shifted, within `max_period` generations.
    """
    box = _bounding_box(cells)
    found = recognise_shape(_relative_to(cells, box), rule, max_period)
    return found and found._replace(x=box.left, y=box.top)


@lru_cache(4096)
def recognise_shape(shape: Shape, rule: Rule, max_period: int) -> PeriodicObject | None:
    """Return the still life, oscillator or spaceship that the live cells in `shape` form.

    Return None if they do not repeat, in place or shifted, within `max_period` generations. The top
    left corner of the shape's bounding box must be at (0, 0).
    """
    cells, phases = set(shape), []
    for _ in range(max_period):
        phases.append(frozenset(cells))
        if not (cells := next_generation(cells, rule, around)):
            return None
        if len(cells) == len(shape) and _relative_to(cells, box := _bounding_box(cells)) == shape:
            return PeriodicObject(tuple(phases), box.left, box.top)
    return None


def moved_to_origin(cells: Shape) -> Shape:
    """Shift cells so that the top left corner of their bounding box is at (0, 0)."""
    return _relative_to(cells, _bounding_box(cells))


def _bounding_box(cells: set[Cell] | Shape) -> Box:
    xs, ys = zip(*cells, strict=True)
    return Box(min(xs), min(ys), max(xs) + 1, max(ys) + 1)


def _relative_to(cells: set[Cell] | Shape, box: Box) -> Shape:
    return frozenset((x - box.left, y - box.top) for x, y in cells)


@lru_cache(4096)
def _apgcode(phases: tuple[Shape, ...], is_spaceship: bool) -> str:
    return apgcode_of(map(_as_array, phases), is_spaceship)


def _as_array(cells: Shape) -> Cells:
    box = _bounding_box(cells)
    array = np.zeros(box.size[::-1], np.uint8)
    xs, ys = zip(*_relative_to(cells, box), strict=True)
    array[ys, xs] = 1
    return array


def neighbourhoods(
    group_of: dict[Cell, int], neighbours: Callable[[Cell], list[Cell]] = around
) -> dict[Cell, Neighbourhood]:
    """Return the 3x3 neighbourhood of every cell that is live or has a live neighbour.

    The caller has divided the live cells into numbered groups. A neighbourhood maps the number of
    each group that has cells in the 3x3 square to a bit mask of those cells.

    Args:
        group_of: For each live cell, the number of the group that the cell belongs to.
        neighbours: Returns the eight neighbours of a cell, in reading order.
    """
    result = defaultdict(dict, {cell: {group: CENTRE} for cell, group in group_of.items()})
    for cell, group in group_of.items():
        for other, bit in zip(neighbours(cell), BITS_AROUND):  # noqa: B905  (strict is slower)
            masks = result[other]
            masks[group] = masks.get(group, 0) + bit
    return result


class DisjointSets:
    """A union-find structure over the integers from 0 to `count` - 1."""

    def __init__(self, count: int) -> None:
        self._parent = list(range(count))

    def union(self, members: Iterable[int]) -> None:
        """Merge the sets that contain `members` into a single set."""
        root, *others = {self.find(member) for member in members}
        for other in others:
            self._parent[other] = root

    def find(self, member: int) -> int:
        """Return the representative of the set that contains `member`."""
        parent = self._parent
        while parent[member] != member:
            parent[member] = parent[parent[member]]  # shorten the path for later calls
            member = parent[member]
        return member


class Partition:
    """A pattern whose live cells are divided into parts that have not interacted so far.

    At first, each group of touching cells is a part. Advancing the pattern merges the parts that
    touch or affect each other. `neighbours` gives a cell's eight neighbours, and may wrap round a
    torus.
    """

    def __init__(
        self, cells: set[Cell], rule: Rule, neighbours: Callable[[Cell], list[Cell]] = around
    ) -> None:
        self._rule, self._neighbours, self._sets = rule, neighbours, DisjointSets(len(cells))
        self._part_of = {cell: number for number, cell in enumerate(cells)}
        for cell, part in self._part_of.items():
            self._sets.union({part, *(self._part_of.get(each, part) for each in neighbours(cell))})

    def parts(self) -> list[set[Cell]]:
        """Return the current live cells, split into groups that have not interacted so far."""
        parts = defaultdict(set)
        for cell, part in self._part_of.items():
            parts[self._sets.find(part)].add(cell)
        return list(parts.values())

    def advance(self, generations: int, after_step: Callable[[], None] = lambda: None) -> bool:
        """Advance the pattern, and merge any of its parts (separate groups of cells) that interact.

        Return True if no parts were merged. `after_step` is called after each generation.
        """
        stayed_apart = True
        for _ in range(generations):
            stayed_apart &= self._step()
            after_step()
        return stayed_apart

    def _step(self) -> bool:
        part_of = {cell: self._sets.find(part) for cell, part in self._part_of.items()}
        self._part_of, stayed_apart, table = {}, True, self._rule.table
        for cell, masks in neighbourhoods(part_of, self._neighbours).items():
            lives = table[sum(masks.values())]
            # Parts may share a neighbour only if it is dead, and stays dead with or without each.
            if len(masks) > 1 and (
                lives or cell in part_of or any(table[mask] for mask in masks.values())
            ):
                self._sets.union(masks)
                stayed_apart = False
            if lives:
                self._part_of[cell] = min(masks)
        return stayed_apart
