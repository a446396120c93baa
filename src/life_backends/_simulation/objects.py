"""Splits live cells into parts, and recognises still lifes, oscillators and spaceships in them."""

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
Square = dict[int, int]
"""The bits that each owner of live cells sets in one 3x3 square, by the owner's number."""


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


def shape_of(cells: Shape) -> Shape:
    return _from_corner(cells, box_of_cells(cells))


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


def squares_of(
    owner_of: dict[Cell, int], neighbours: Callable[[Cell], list[Cell]] = around
) -> dict[Cell, Square]:
    """The square round each of these live cells, and round each of their neighbours."""
    squares = defaultdict(dict, {cell: {owner: CENTRE} for cell, owner in owner_of.items()})
    for cell, owner in owner_of.items():
        for other, bit in zip(neighbours(cell), BITS_AROUND):  # noqa: B905  (it is slower)
            square = squares[other]
            square[owner] = square.get(owner, 0) + bit
    return squares


class Groups:
    """The numbers below a count, in groups that can be joined. Each is known by its leader."""

    def __init__(self, count: int) -> None:
        self._joined_to = list(range(count))

    def join(self, numbers: Iterable[int]) -> None:
        leader, *others = {self.leader(number) for number in numbers}
        for other in others:
            self._joined_to[other] = leader

    def leader(self, number: int) -> int:
        joined_to = self._joined_to
        while joined_to[number] != number:
            joined_to[number] = joined_to[joined_to[number]]  # shortens the way for next time
            number = joined_to[number]
        return number


class Parts:
    """Live cells, each with the number of its part. Cells that touch share one."""

    def __init__(
        self, cells: set[Cell], rule: Rule, neighbours: Callable[[Cell], list[Cell]] = around
    ) -> None:
        self._rule, self._neighbours, self._groups = rule, neighbours, Groups(len(cells))
        self._part_of = {cell: number for number, cell in enumerate(cells)}
        for cell, part in self._part_of.items():
            self._groups.join({part, *(self._part_of.get(each, part) for each in neighbours(cell))})

    def as_sets(self) -> list[set[Cell]]:
        parts = defaultdict(set)
        for cell, part in self._part_of.items():
            parts[self._groups.leader(part)].add(cell)
        return list(parts.values())

    def play(self, generations: int, after_step: Callable[[], None] = lambda: None) -> bool:
        """Joins any parts that touch or affect each other, and returns whether there were none."""
        were_apart = True
        for _ in range(generations):
            were_apart &= self._step()
            after_step()
        return were_apart

    def _step(self) -> bool:
        part_of = {cell: self._groups.leader(part) for cell, part in self._part_of.items()}
        self._part_of, are_apart, table = {}, True, self._rule.table
        for cell, square in squares_of(part_of, self._neighbours).items():
            lives = table[sum(square.values())]
            if len(square) > 1 and (
                lives or cell in part_of or any(table[bits] for bits in square.values())
            ):
                self._groups.join(square)
                are_apart = False
            if lives:
                self._part_of[cell] = min(square)
        return are_apart
