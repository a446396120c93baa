"""The plane for any backend with dead edges: a grid that is made anew before an edge can matter."""

import copy
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from .._spec.grid import MOST_CELLS, Box, Grid, Packed, row_bytes
from .._spec.plane import PlaneGrid
from .._spec.quadtree import Quadtree
from .._spec.quadtree_builder import quadtree_of_grid
from .._spec.rule import Rule
from .._system.errors import TooLarge
from .base import Backend
from .clearance import Clearance
from .plane import PlaneColony
from .traits import Traits

LEAST_CLEARANCE = 16  # with less, the calls would be so short that a new grid is cheaper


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
        traits: Traits,
        load: Callable[[Grid], Backend],
        most_cells: int = MOST_CELLS,
    ) -> None:
        self.rule, self._traits, self._load, self._most_cells = rule, traits, load, most_cells
        self._tree: Quadtree | None = tree
        self._placed = self._place(tree.box, lambda box: PlaneGrid(tree, box))

    def _place(self, live: Box | None, grid_in: Callable[[Box], Grid]) -> _Placed:
        live = live or Box(0, 0, 1, 1)
        if self._traits.advance_clear_of_edges:  # such a backend spends no time on empty space
            across, down = (max(256, side // 2) for side in live.size)
        else:
            across, down = (max(2 * LEAST_CLEARANCE, side // 8) for side in live.size)
        left = (live.left - across) // 8 * 8
        box = Box(left, live.top - down, live.right + across, live.bottom + down)
        try:
            if box.size.width * box.size.height > self._most_cells:
                raise MemoryError
            return _Placed(self._load(grid_in(box)), box, Clearance(self._traits))
        except (TooLarge, MemoryError) as error:
            raise TooLarge(
                f"the live cells span {live.size}, and this backend has no room for a grid around "
                "them; hashlife needs no grid, so choose that backend, or auto"
            ) from error

    def _make_room(self, wanted: int) -> _Placed:
        colony, box, clearance = old = self._placed
        if clearance.measure(colony, wanted) < min(wanted, LEAST_CLEARANCE):
            live = self._traits.live_box(colony)
            self._placed = self._place(live and live.moved(box.left, box.top), partial(_Moved, old))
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

    def copy(self) -> Self:
        colony, box, clearance = self._placed
        twin: Self = copy.copy(self)
        twin._placed = _Placed(colony.copy(), box, copy.copy(clearance))
        return twin

    def population(self) -> int:
        return self._placed.colony.population()

    def is_still(self) -> bool:
        return self._make_room(1).colony.is_still()
