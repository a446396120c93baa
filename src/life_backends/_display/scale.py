"""Large grids made small enough to look at."""

from typing import Any

import numpy as np
import numpy.typing as npt

from .._spec.grid import Grid, unpack
from .._spec.plane import PlaneGrid
from .._spec.quadtree import LEAF_LEVEL, LEAF_SIDE, squares_over

Counts = npt.NDArray[Any]


def shrink(grid: Grid, width: int, height: int) -> tuple[Counts, int]:
    """The live cells in each of at most `width` by `height` squares, and the side of a square."""
    factor = max(1, -(-grid.width // width), -(-grid.height // height))
    if isinstance(grid, PlaneGrid) and factor > LEAF_SIDE // 2:
        return _count_in_nodes(grid, max(width, 2), max(height, 2))
    return _count_in_rows(grid, factor), factor


def _count_in_nodes(grid: PlaneGrid, width: int, height: int) -> tuple[Counts, int]:
    """The squares are the quadtree's own, so that no cell is ever drawn."""
    level = LEAF_LEVEL
    while (box := squares_over(grid.box, level)).size.width > width or box.size.height > height:
        level += 1
    # A tree smaller than a square has its four quarters in the four squares round the origin.
    node_level = min(level, grid.tree.level - 1)
    xs, ys, nodes = grid.tree.nodes_in(box, node_level)
    counts = np.zeros(box.size[::-1])
    counts[ys, xs] = grid.tree.populations(node_level).astype(float)[nodes]
    return counts, 1 << level


def _count_in_rows(grid: Grid, factor: int) -> Counts:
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
