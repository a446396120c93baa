"""Edit the cells of a snapshot: add a pattern at a position, or set single cells."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from .._system.errors import LifeError, TooLarge, checked_int, short_repr
from .._system.messages import note, option
from .game import CONWAY, Rule
from .grid import Box, Grid, Packed, Size, size_of
from .quadtree import PlaneGrid, Quadtree, live_points
from .quadtree_builder import QuadtreeBuilder, combined, quadtree_of_points
from .snapshot import Snapshot

MAX_COORDINATE = 1 << 64
# The most non-empty 8x8 squares in a placed pattern. Cells are moved individually, so this many can
# take 30 seconds.
MAX_LEAVES_PLACED = 1 << 20


class Turn(NamedTuple):
    """A rotation or reflection of a pattern, as three optional steps.

    In order, the steps are: swap x and y, mirror left to right, and mirror top to bottom.
    """

    swaps: bool = False
    mirrors_x: bool = False
    mirrors_y: bool = False


TURNS = {
    "rot90": Turn(swaps=True, mirrors_x=True),
    "rot180": Turn(mirrors_x=True, mirrors_y=True),
    "rot270": Turn(swaps=True, mirrors_y=True),
    "flip-x": Turn(mirrors_x=True),
    "flip-y": Turn(mirrors_y=True),
    "flip-diagonal": Turn(swaps=True),
    "flip-antidiagonal": Turn(swaps=True, mirrors_x=True, mirrors_y=True),
}


def parse_turn(text: object) -> Turn:
    """Return the rotation or reflection named by `text`, such as "rot90" or "flip-x".

    If `text` is None, the result leaves a pattern unchanged. An unknown name raises LifeError.
    """
    if text is None:
        return Turn()
    if turn := TURNS.get(str(text).strip().lower().replace("_", "-")):
        return turn
    raise LifeError(f"unknown turn {short_repr(text)}; use one of {', '.join(TURNS)}")


def checked_position(x: object, y: object) -> tuple[int, int]:
    """Return (x, y) as integers, or raise LifeError if either is invalid or beyond ±2^64."""
    limits = -MAX_COORDINATE, MAX_COORDINATE
    return checked_int(x, "x", *limits), checked_int(y, "y", *limits)


class Placement(NamedTuple):
    """A pattern to add to a simulation, with its position and orientation.

    The pattern is rotated or reflected by `turn`. The top left corner of its bounding box then goes
    to (`x`, `y`). `rule` is the rule that the pattern was designed for.
    """

    pattern: Quadtree
    rule: Rule
    x: int
    y: int
    turn: Turn

    def box(self) -> Box | None:
        """Return the bounding box of the pattern once placed, or None if it has no live cells."""
        live = self.pattern.box
        return live and self._size_after_turn(live.size).at(self.x, self.y)

    def _size_after_turn(self, size: Size) -> Size:
        return Size(size.height, size.width) if self.turn.swaps else size

    def cells(self) -> Quadtree:
        """Return the pattern's live cells, rotated or reflected and moved to their position."""
        tree, builder = self.pattern, QuadtreeBuilder(self.x, self.y)
        if tree.count_squares() > MAX_LEAVES_PLACED:
            raise TooLarge(
                f"a pattern of {tree.population():,} cells is too large to place; "
                "make it the start, and place the others on it"
            )
        if tree.box:
            width, height = self._size_after_turn(tree.box.size)
            for points in live_points(tree):
                xs, ys = points[::-1] if self.turn.swaps else points
                xs = width - 1 - xs if self.turn.mirrors_x else xs
                ys = height - 1 - ys if self.turn.mirrors_y else ys
                builder.add_runs(xs, ys, np.ones_like(xs))
        return builder.finish()


def with_placed(base: Snapshot, placement: Placement) -> Snapshot:
    """Return a copy of `base` with a pattern's live cells added.

    No existing cell is killed. On a torus, the pattern wraps around the edges.

    Raises:
        LifeError: If the pattern does not fit the grid.
    """
    if placement.rule not in (CONWAY, base.game.rule):
        note(f"a pattern for {placement.rule} is placed where the rule is {base.game.rule}")
    if base.game.boundary == "plane":
        return _with_changes(base, born=placement.cells())
    size = size_of(base.grid)
    if wraps := base.game.boundary == "torus":
        placement = placement._replace(x=placement.x % size.width, y=placement.y % size.height)
    cells = placement.cells()
    if box := cells.box:
        if wraps and box.size.capped(size) != box.size:
            raise LifeError(f"a {box.size} pattern would overlap itself on a {size} torus")
        if not (wraps or Box(0, 0, *size).contains(box)):
            raise LifeError(
                f"a {box.size} pattern at {box.left},{box.top} does not fit the {size} grid, whose "
                "top left cell is 0,0; move it, or use a larger grid or "
                + option("boundary", "plane")
            )
    return _with_changes(base, born=cells)


def with_cells_set(base: Snapshot, values: Mapping[tuple[int, int], int]) -> Snapshot:
    """Return a copy of `base` in which each cell (x, y) in `values` is set to 0 or 1."""
    born, killed = (
        quadtree_of_points(cell for cell, value in values.items() if value == wanted)
        for wanted in (1, 0)
    )
    return _with_changes(base, born, killed)


def _with_changes(base: Snapshot, born: Quadtree, killed: Quadtree | None = None) -> Snapshot:
    """Return a copy of `base` with the cells in `killed` cleared and those in `born` set."""
    grid: Grid
    if base.game.boundary == "plane":
        tree = combined(base.quadtree(), born, np.bitwise_or)
        if killed:
            tree = combined(tree, killed, lambda cells, removed: cells & ~removed)
        grid = PlaneGrid(tree)
    else:
        grid = _EditedGrid(base.grid, born, killed)
    return replace(base, grid=grid)


class _EditedGrid(Grid):
    """A view of the grid `base`, with the cells in `killed` cleared and those in `born` set.

    Cells in `born` that lie past the right or bottom edge wrap around to the opposite edge.
    """

    def __init__(self, base: Grid, born: Quadtree, killed: Quadtree | None) -> None:
        self.width, self.height = size_of(base)
        self._base, self._born, self._killed = base, born, killed

    def rows(self, top: int, bottom: int) -> Packed:
        rows, band = self._base.rows(top, bottom), Box(0, top, self.width, bottom)
        if self._killed:
            rows = rows & ~self._killed.packed(band)
        for x, y in product((0, self.width), (0, self.height)):
            if self._born.box and self._born.box.overlap(band.moved(x, y)):
                rows = rows | self._born.packed(band.moved(x, y))
        return rows
