"""Read and set one cell at a time, quickly enough for a loop over a whole grid."""

from numbers import Real

import numpy as np

from .._core.editing import checked_position
from .._core.grid import Box, Cells, size_of
from .._core.snapshot import window
from .._system.errors import LifeError, short_repr
from .state import State

TILE_SIDE, MAX_TILES = 128, 1024


class CellAccess:
    """Implements `simulation[row, column]` for the cells in `state`.

    Reads are served from a cache of square tiles. Writes are collected in `changes`, so that the
    simulation can load them into the backend all at once.
    """

    def __init__(self, state: State) -> None:
        self.changes: dict[tuple[int, int], int] = {}
        """The value written to each (x, y) position. The backend does not have these values yet."""
        self._state = state
        self._tiles: dict[tuple[int, int], Cells] = {}
        self._generation_of_tiles = state.generation

    def get(self, index: object) -> int:
        """Return the cell at the index (row, column), as 0 or 1."""
        x, y = self._position(index)
        if (x, y) in self.changes:
            return self.changes[x, y]
        return int(self._tile(x // TILE_SIDE, y // TILE_SIDE)[y % TILE_SIDE, x % TILE_SIDE])

    def set(self, index: object, value: object) -> None:
        """Record a new value, 0 or 1, for the cell at the index (row, column)."""
        position = self._position(index)
        if not (isinstance(value, Real | np.bool_) and value in (0, 1)):
            raise LifeError(f"a cell is 0 or 1, not {short_repr(value)}")
        self.changes[position] = int(value == 1)

    def _position(self, index: object) -> tuple[int, int]:
        """Validate an index (row, column), and return the position (x, y)."""
        if not (isinstance(index, tuple) and len(index) == 2) or slice in map(type, index):
            raise LifeError(
                "a cell is [row, column], with two whole numbers; "
                "for many cells, use to_array() or place()"
            )
        x, y = checked_position(index[1], index[0])
        state = self._state
        if state.colony.boundary != "plane":
            size = size_of(state.grid())
            if not (0 <= x < size.width and 0 <= y < size.height):
                raise LifeError(
                    f"[{y}, {x}] is outside the grid, whose rows are 0 to {size.height - 1} "
                    f"and columns 0 to {size.width - 1}"
                )
        return x, y

    def _tile(self, column: int, row: int) -> Cells:
        """Return a tile, a square of `TILE_SIDE` cells a side, from the cache if it is up to date.

        `column` and `row` count tiles, not cells.
        """
        state = self._state
        if state.generation != self._generation_of_tiles or len(self._tiles) > MAX_TILES:
            self._generation_of_tiles, self._tiles = state.generation, {}
        if (column, row) not in self._tiles:
            box = Box(0, 0, TILE_SIDE, TILE_SIDE).moved(column * TILE_SIDE, row * TILE_SIDE)
            self._tiles[column, row] = window(state.snapshot(), box).to_array()
        return self._tiles[column, row]
