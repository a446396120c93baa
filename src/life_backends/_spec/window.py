"""Any rectangle of a grid or of the plane, as a grid of its own."""

from typing import Any

import numpy as np
import numpy.typing as npt

from .grid import Box, Grid, Packed, band_spans, pack, unpack, wrapped_rows
from .plane import PlaneGrid
from .snapshot import Snapshot


def window(snapshot: Snapshot, box: Box) -> Grid:
    """Past a dead edge it shows dead cells, and past a torus's edge the other side."""
    if isinstance(snapshot.grid, PlaneGrid):
        return PlaneGrid(snapshot.grid.tree, box)
    return _Window(snapshot.grid, box, wraps=snapshot.game.boundary == "torus")


def wrapped_live_box(snapshot: Snapshot) -> Box | None:
    """The smallest rectangle that holds the live cells of a torus. It may go on past an edge."""
    grid = snapshot.grid
    in_rows, in_columns = zip(
        *((band.max(axis=1), np.bitwise_or.reduce(band)) for _, band in grid.bands()), strict=True
    )
    rows = np.concatenate(in_rows)
    if not rows.any():
        return None
    columns = unpack(np.bitwise_or.reduce(in_columns)[np.newaxis], grid.width)[0]
    (left, right), (top, bottom) = shortest_arc(columns), shortest_arc(rows)
    return Box(left, top, right, bottom)


def shortest_arc(ring: npt.NDArray[Any]) -> tuple[int, int]:
    """The start and end of the part of a ring that leaves out its widest gap."""
    used = np.flatnonzero(ring)
    gaps = np.diff(used, prepend=used[-1] - len(ring))
    start = int(used[gaps.argmax()])
    return start, start + len(ring) - int(gaps.max()) + 1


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
