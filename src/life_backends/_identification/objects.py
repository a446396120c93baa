"""Still lifes, oscillators and spaceships, recognised by playing a few cells by themselves."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .._backends.sparse import Cell, around, next_generation
from .._formats.apgcode import apgcode_of
from .._spec.game import Rule
from .._spec.grid import Box, Cells

Shape = frozenset[Cell]


class Object(NamedTuple):
    """Cells that come back by themselves. Its phases are counted from the corner `x`, `y`."""

    phases: tuple[Shape, ...]
    dx: int
    dy: int
    x: int = 0
    y: int = 0

    @property
    def period(self) -> int:
        return len(self.phases)

    @property
    def moves(self) -> bool:
        return bool(self.dx or self.dy)

    def reach(self) -> Box:
        """It holds the object, and all that it can touch, for one period."""
        cells = frozenset().union(*self.phases)
        after_a_lap = box_of_cells(self.phases[0]).moved(self.dx, self.dy)
        return box_of_cells(cells).joined(after_a_lap).grown(1).moved(self.x, self.y)

    def cells_after(self, generations: int) -> set[Cell]:
        """If nothing disturbs it. A negative number looks back."""
        laps, phase = divmod(generations, self.period)
        left, top = self.x + laps * self.dx, self.y + laps * self.dy
        return {(left + x, top + y) for x, y in self.phases[phase]}

    def apgcode(self) -> str:
        return _apgcode(self.phases, self.moves)


def as_object(cells: set[Cell], rule: Rule, longest_period: int) -> Object | None:
    box = box_of_cells(cells)
    found = shape_as_object(_from_corner(cells, box), rule, longest_period)
    return found and found._replace(x=box.left, y=box.top)


@lru_cache(4096)
def shape_as_object(shape: Shape, rule: Rule, longest_period: int) -> Object | None:
    """`shape` has its top left corner at 0,0."""
    cells, phases = set(shape), []
    for _ in range(longest_period):
        phases.append(frozenset(cells))
        if not (cells := next_generation(cells, rule, around)):
            return None
        if len(cells) == len(shape) and _from_corner(cells, box := box_of_cells(cells)) == shape:
            return Object(tuple(phases), box.left, box.top)
    return None


def box_of_cells(cells: set[Cell] | Shape) -> Box:
    xs, ys = zip(*cells, strict=True)
    return Box(min(xs), min(ys), max(xs) + 1, max(ys) + 1)


def _from_corner(cells: set[Cell] | Shape, box: Box) -> Shape:
    return frozenset((x - box.left, y - box.top) for x, y in cells)


@lru_cache(4096)
def _apgcode(phases: tuple[Shape, ...], moves: bool) -> str:
    return apgcode_of(map(_as_array, phases), moves)


def _as_array(cells: Shape) -> Cells:
    box = box_of_cells(cells)
    array = np.zeros(box.size[::-1], np.uint8)
    xs, ys = zip(*_from_corner(cells, box), strict=True)
    array[ys, xs] = 1
    return array
