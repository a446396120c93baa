"""Any rectangle of a grid or of the plane, as a grid of its own."""

import numpy as np

from .grid import Box, Grid, Packed, band_spans, pack, unpack, wrapped_rows
from .plane import PlaneGrid
from .snapshot import Snapshot


def window(snapshot: Snapshot, box: Box) -> Grid:
    """Past a dead edge it shows dead cells, and past a torus's edge the other side."""
    if isinstance(snapshot.grid, PlaneGrid):
        return PlaneGrid(snapshot.grid.tree, box)
    return _Window(snapshot.grid, box, wraps=snapshot.game.boundary == "torus")


class _Window(Grid):
    def __init__(self, grid: Grid, box: Box, wraps: bool) -> None:
        self.width, self.height = box.size
        self._grid, self._box, self._wraps = grid, box, wraps

    def rows(self, top: int, bottom: int) -> Packed:
        grid, box = self._grid, self._box
        cells = np.zeros((bottom - top, self.width), np.uint8)
        wanted = box._replace(top=box.top + top, bottom=box.top + bottom)
        if inside := wanted if self._wraps else wanted.overlap(Box(0, 0, grid.width, grid.height)):
            columns = np.arange(inside.left, inside.right) % grid.width
            across = slice(inside.left - box.left, inside.right - box.left)
            for first, end in band_spans(grid.width, inside.top, inside.bottom):
                band = unpack(wrapped_rows(grid, first, end), grid.width)
                cells[first - wanted.top : end - wanted.top, across] = band.take(columns, axis=1)
        return pack(cells)
