"""Large grids made small enough to look at."""

import numpy as np
import numpy.typing as npt

from .._spec.grid import Grid, unpack


def shrink(grid: Grid, factor: int) -> npt.NDArray[np.uint32]:
    """The number of live cells in each square of `factor` cells a side."""
    columns = np.arange(0, grid.width, factor)
    counts = np.zeros((-(-grid.height // factor), len(columns)), np.uint32)
    for top, band in grid.bands():
        if not band.max():
            continue
        cells = unpack(band, grid.width)
        if factor == 1:
            counts[top : top + len(band)] = cells
            continue
        for row in range(top // factor, (top + len(band) - 1) // factor + 1):
            rows = cells[max(row * factor - top, 0) : (row + 1) * factor - top]
            counts[row] += np.add.reduceat(rows.sum(axis=0, dtype=np.uint32), columns)
    return counts
