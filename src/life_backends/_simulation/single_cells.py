"""Reading and setting one cell at a time, quickly enough for a loop over a whole grid."""

from collections.abc import Callable
from functools import partial
from numbers import Real

import numpy as np

from .._spec.editing import checked_position, with_cells_set
from .._spec.grid import Box, Cells, size_of
from .._spec.snapshot import Snapshot
from .._spec.window import window
from .._system.errors import LifeError, quoted
from .simulator import Simulator

TILE_SIDE, MOST_TILES = 128, 1024
NEAR = 1024


class SingleCells:
    """Cells are read from tiles that are kept, and changes wait until the colony is needed."""

    def __init__(self, simulator: Simulator) -> None:
        self.simulator = simulator
        """It lacks the changes that wait."""
        self.waiting: dict[tuple[int, int], int] = {}
        self._tiles: dict[tuple[int, int], Cells] = {}
        self._generation_of_tiles = simulator.state.generation
        self._known_to_fit: Box | None = None

    def get(self, index: object) -> int:
        x, y = self._position(index)
        if (x, y) in self.waiting:
            return self.waiting[x, y]
        return int(self._tile(x // TILE_SIDE, y // TILE_SIDE)[y % TILE_SIDE, x % TILE_SIDE])

    def set(self, index: object, value: object) -> None:
        x, y = self._position(index)
        if not (isinstance(value, Real | np.bool_) and value in (0, 1)):
            raise LifeError(f"a cell is 0 or 1, not {quoted(value)}")
        cell = Box(x, y, x + 1, y + 1)
        is_on_grid = self.simulator.state.colony.boundary != "plane"
        if is_on_grid or (self._known_to_fit and self._known_to_fit.holds(cell)):
            self.waiting[x, y] = int(value == 1)
        else:  # on the plane the backend may have no room, and this is the time to say so
            self.edit(partial(with_cells_set, values={(x, y): int(value == 1)}))
            self._known_to_fit = cell.grown(NEAR)

    def edit(self, change: Callable[[Snapshot], Snapshot] = lambda snapshot: snapshot) -> None:
        """Makes the changes that wait, and then this one."""
        self.simulator = self.simulator.edited(
            lambda now: change(with_cells_set(now, self.waiting) if self.waiting else now)
        )
        self.waiting, self._tiles = {}, {}

    def _position(self, index: object) -> tuple[int, int]:
        if not (isinstance(index, tuple) and len(index) == 2) or slice in map(type, index):
            raise LifeError(
                "a cell is [row, column], with two whole numbers; "
                "for many cells, use to_array() or place()"
            )
        x, y = checked_position(index[1], index[0])
        state = self.simulator.state
        if state.colony.boundary != "plane":
            size = size_of(state.grid())
            if not (0 <= x < size.width and 0 <= y < size.height):
                raise LifeError(
                    f"[{y}, {x}] is outside the grid, whose rows are 0 to {size.height - 1} "
                    f"and columns 0 to {size.width - 1}"
                )
        return x, y

    def _tile(self, column: int, row: int) -> Cells:
        state = self.simulator.state
        if state.generation != self._generation_of_tiles or len(self._tiles) > MOST_TILES:
            self._generation_of_tiles, self._tiles = state.generation, {}
        if (column, row) not in self._tiles:
            box = Box(0, 0, TILE_SIDE, TILE_SIDE).moved(column * TILE_SIDE, row * TILE_SIDE)
            self._tiles[column, row] = window(state.snapshot(), box).to_array()
        return self._tiles[column, row]
