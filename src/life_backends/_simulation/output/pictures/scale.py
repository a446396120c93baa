"""Large grids made small enough to look at."""

from typing import Any

import numpy as np
import numpy.typing as npt

from ...._core.grid import Box, Grid, unpack
from ...._core.plane import PlaneGrid
from ...._core.quadtree import LEAF_LEVEL, LEAF_SIDE, ORIGIN_ROW, Quadtree, squares_over
from ...._core.snapshot import Snapshot, window

Counts = npt.NDArray[Any]
ROWS_AT_ONCE = 128  # of a picture; working on all of them takes many times its memory


def shrink(grid: Grid, width: int, height: int) -> tuple[Counts, int]:
    """The live cells in each of at most `width` by `height` squares, and the side of a square."""
    factor = max(1, -(-grid.width // width), -(-grid.height // height))
    if isinstance(grid, PlaneGrid) and factor > LEAF_SIDE // 2:
        level = max(LEAF_LEVEL, level_to_fit(grid.box, max(width, 2), max(height, 2)))
        return _count_in_nodes(grid.tree, squares_over(grid.box, level), level), 1 << level
    return _count_in_rows(grid, factor), factor


def level_to_fit(box: Box, width: int, height: int) -> int:
    """The lowest level of a quadtree on which so many squares cover a box."""
    level = 0
    while (size := squares_over(box, level).size).width > width or size.height > height:
        level += 1
    return level


def count_in_squares(snapshot: Snapshot, box: Box, level: int) -> Counts:
    """The live cells in each square of a level that a box touches."""
    squares = squares_over(box, level)
    if isinstance(snapshot.grid, PlaneGrid) and level >= LEAF_LEVEL:
        return _count_in_nodes(snapshot.grid.tree, squares, level)
    cells = Box(*(edge << level for edge in squares)).moved(0, ORIGIN_ROW)
    return _count_in_rows(window(snapshot, cells), 1 << level)


def _count_in_nodes(tree: Quadtree, squares: Box, level: int) -> Counts:
    """The squares are the quadtree's own, so that no cell is ever drawn."""
    # A tree smaller than a square has its four quarters in the four squares round the origin.
    node_level = min(level, tree.level - 1)
    in_nodes = tree.populations(node_level).astype(np.float32 if level < 60 else float)
    counts = np.zeros(squares.size[::-1], in_nodes.dtype)
    for top in range(0, len(counts), ROWS_AT_ONCE):
        strip = Box(0, top, squares.size.width, min(top + ROWS_AT_ONCE, len(counts)))
        xs, ys, nodes = tree.nodes_in(strip.moved(squares.left, squares.top), node_level)
        counts[top + ys.astype(int), xs.astype(int)] = in_nodes[nodes]
    return counts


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
        for row in np.unique((top + np.flatnonzero(band.max(axis=1))) // factor).tolist():
            rows = cells[max(row * factor - top, 0) : (row + 1) * factor - top]
            counts[row] += np.add.reduceat(rows.sum(axis=0, dtype=np.uint32), columns)
    return counts
