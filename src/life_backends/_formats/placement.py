"""Gives a pattern its grid, and its place there."""

import numpy as np

from .._spec.game import Game
from .._spec.grid import Box, Grid, Packed, Size, checked_size, pack, row_bytes
from .._spec.rule import CONWAY
from .._spec.snapshot import Snapshot
from .._system.errors import LifeError
from .pattern import LiveCells, Pattern

MARGIN = 20  # the Gosper gun with this on each side, and a frame, just fits 80 columns


class Placed(Grid):
    """Live cells on a grid that holds them all, with their origin at column `x` and row `y`."""

    def __init__(self, live_cells: LiveCells, size: Size, x: int, y: int) -> None:
        self.width, self.height = size
        self._live_cells, self._x, self._y = live_cells, x, y

    def rows(self, top: int, bottom: int) -> Packed:
        band = np.zeros((bottom - top, row_bytes(self.width)), np.uint8)
        for x, y, cells in self._live_cells.pieces(top - self._y, bottom - self._y):
            x, y = x + self._x, y + self._y - top
            visible = cells[:, max(-x, 0) : max(self.width - x, 0)]
            first_byte, spare_bits = divmod(max(x, 0), 8)
            aligned = np.zeros((len(visible), spare_bits + visible.shape[1]), np.uint8)
            aligned[:, spare_bits:] = visible
            if visible.size:
                packed = pack(aligned)
                band[y : y + len(packed), first_byte : first_byte + packed.shape[1]] |= packed
        return band


def place(pattern: Pattern, size: Size | None) -> Snapshot:
    live = pattern.cells.box
    frame = pattern.frame or live or Box(0, 0, 0, 0)
    width, height = frame.size
    margin_added = not (size or pattern.size)
    size = size or pattern.size or checked_size(width + 2 * MARGIN, height + 2 * MARGIN)
    from_centre = (-frame.left - width // 2, -frame.top - height // 2)
    if pattern.position and pattern.boundary:
        from_centre = pattern.position
    if live:
        _require_fit(live.moved(*from_centre), size)
    x, y = from_centre[0] + size.width // 2, from_centre[1] + size.height // 2
    return Snapshot(
        Placed(pattern.cells, size, x, y),
        Game(pattern.rule or CONWAY, pattern.boundary or "dead"),
        pattern.generation,
        pattern.goal,
        margin_added,
    )


def _require_fit(live: Box, size: Size) -> None:
    """`live` is counted from the centre; a side of n has n // 2 cells before that."""
    needed = Size(max(-2 * live.left, 2 * live.right - 1), max(-2 * live.top, 2 * live.bottom - 1))
    if needed.width > size.width or needed.height > size.height:
        raise LifeError(
            f"the pattern does not fit a {size} grid: it needs {needed}; give a larger --size"
        )
