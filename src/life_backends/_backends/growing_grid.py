"""The plane for any backend with dead edges: a grid that is made anew before an edge can matter.

A cell's influence travels one cell a generation at most. So while n dead cells lie between the live
ones and every edge, the grid plays just as the plane would for n generations.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from .._core.backend import Backend, PlaneColony
from .._core.capabilities import SkipsEmptySpace, capabilities_of
from .._core.game import Rule
from .._core.grid import Box, Grid, Packed, live_box, row_bytes
from .._core.plane import PlaneGrid
from .._core.quadtree import Quadtree
from .._core.quadtree_builder import quadtree_of_grid
from .._core.snapshot import MAX_GENERATIONS
from .._system.errors import TooLarge

MIN_CLEARANCE = 16  # with less, the calls would be so short that a new grid is cheaper


@dataclass
class Clearance:
    """The generations for which one colony's edges are known not to matter."""

    generations: int = 0

    def measure(self, colony: Backend, wanted: int) -> int:
        """It looks at the cells only if what is known already is less than is wanted."""
        if self.generations < wanted:
            if box := _live_box(colony):
                gaps = box.left, box.top, colony.width - box.right, colony.height - box.bottom
                self.generations = min(gaps)
            else:
                self.generations = MAX_GENERATIONS
        return self.generations

    def advance(self, colony: Backend, wanted: int) -> int:
        """Play as many of these as are safe, and return how many."""
        known, batch = self.generations, capabilities_of(type(colony)).batch
        if batch <= known < wanted and isinstance(colony, SkipsEmptySpace):
            self.generations = 0
            return colony.advance_clear_of_edges(wanted)
        played = min(wanted, known)
        if batch < played < wanted:
            played -= played % batch
        colony.advance(played)
        self.generations = known - played
        return played


def _live_box(colony: Backend) -> Box | None:
    return colony.live_box() if isinstance(colony, SkipsEmptySpace) else live_box(colony)


class _Placed(NamedTuple):
    """A colony, where its grid lies on the plane, and how long it can stay there."""

    colony: Backend
    box: Box
    clearance: Clearance


class _Moved(Grid):
    """A colony's cells in another box, which holds all that live. Both begin at a whole byte."""

    def __init__(self, old: _Placed, box: Box) -> None:
        self.width, self.height = box.size
        self._colony, self._old_box = old.colony, old.box.moved(-box.left, -box.top)

    def rows(self, top: int, bottom: int) -> Packed:
        rows, old = np.zeros((bottom - top, row_bytes(self.width)), np.uint8), self._old_box
        first, end = max(top, old.top), min(bottom, old.bottom)
        if first < end:
            left, right = max(old.left, 0) // 8, row_bytes(min(old.right, self.width))
            taken = self._colony.rows(first - old.top, end - old.top)[:, left - old.left // 8 :]
            rows[first - top : end - top, left:right] = taken[:, : right - left]
        return rows


class GrowingGrid(PlaneColony):
    """A dead-edged colony whose grid follows the live cells. `load` makes one from a grid."""

    def __init__(
        self,
        tree: Quadtree,
        rule: Rule,
        backend: type[Backend],
        load: Callable[[Grid], Backend],
        most_cells: int,
    ) -> None:
        self.rule, self._backend, self._load, self._most_cells = rule, backend, load, most_cells
        self._tree: Quadtree | None = tree
        self._placed = self._place(tree.box, lambda box: PlaneGrid(tree, box))

    def _place(self, live: Box | None, grid_in: Callable[[Box], Grid]) -> _Placed:
        live = live or Box(0, 0, 1, 1)
        if issubclass(self._backend, SkipsEmptySpace):
            across, down = (max(256, side // 2) for side in live.size)
        else:
            across, down = (max(2 * MIN_CLEARANCE, side // 8) for side in live.size)
        left = (live.left - across) // 8 * 8
        box = Box(left, live.top - down, live.right + across, live.bottom + down)
        try:
            if box.size.width * box.size.height > self._most_cells:
                raise MemoryError
            return _Placed(self._load(grid_in(box)), box, Clearance())
        except (TooLarge, MemoryError) as error:
            raise TooLarge(
                f"the live cells span {live.size}, and this backend has no room for a grid around "
                "them; hashlife needs no grid, so choose that backend, or auto"
            ) from error

    def _make_room(self, wanted: int) -> _Placed:
        colony, _, clearance = old = self._placed
        if clearance.measure(colony, wanted) < min(wanted, MIN_CLEARANCE):
            self._placed = self._place(self.live_box(), partial(_Moved, old))
            self._placed.clearance.measure(self._placed.colony, wanted)
        return self._placed

    def advance_some(self, generations: int) -> int:
        colony, _, clearance = self._make_room(generations)
        self._tree = None
        return clearance.advance(colony, generations)

    def quadtree(self) -> Quadtree:
        colony, box, _ = self._placed
        self._tree = self._tree or quadtree_of_grid(colony, box.left, box.top)
        return self._tree

    def live_box(self) -> Box | None:
        colony, box, _ = self._placed
        live = _live_box(colony)
        return live and live.moved(box.left, box.top)

    def copy(self) -> Self:
        colony, box, clearance = self._placed
        twin: Self = copy.copy(self)
        twin._placed = _Placed(colony.copy(), box, copy.copy(clearance))
        return twin

    def population(self) -> int:
        return self._placed.colony.population()

    def is_still(self) -> bool:
        return self._make_room(1).colony.is_still()
