"""Scales grids down to a size that can be shown, and draws them as images.

A grid is scaled down by counting the live cells in square blocks. On the plane the blocks are the
quadtree's own nodes: a block of level n is 2**n cells wide, and is aligned with the nodes.
"""

import io
import re
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import numpy.typing as npt

from ..._core.grid import Box, Grid, unpack
from ..._core.quadtree import LEAF_LEVEL, LEAF_SIDE, ORIGIN_ROW, PlaneGrid, Quadtree, squares_over
from ..._core.snapshot import Snapshot, window
from ..._system.files import FileKind
from .views import View, cells_in_view, choose_view

if TYPE_CHECKING:
    from PIL import Image

Counts = npt.NDArray[Any]
"""The number of live cells in each square block of a grid, indexed [row, column]."""

DEAD_COLOUR, LIVE_COLOUR = (250, 250, 247), (22, 50, 92)
SHADES = 16
FAINTEST_SHADE = 7  # a single live cell in a large block must still be visible
PALETTE = np.linspace(DEAD_COLOUR, LIVE_COLOUR, SHADES).round().astype(np.uint8).tobytes()
# The palette identifies an image as an earlier output, which may be replaced.
PICTURE = FileKind("a picture that this program drew", re.escape(PALETTE))

PREFERRED_PIXELS, MAX_ZOOM = 640, 16  # a small grid is enlarged, up to these limits
MIN_ZOOM_FOR_GRID_LINES = 6
MAX_PNG_PIXELS, MAX_NOTEBOOK_PIXELS = 4096, 1024
ROWS_PER_STRIP = 128  # processing a whole image at once would take many times its memory


def write_png(snapshot: Snapshot, view: View, file: BinaryIO) -> None:
    """Write the cells that `view` selects as a PNG of at most 4,096 pixels a side."""
    grid = cells_in_view(snapshot, view)
    draw_image(*downsample(grid, MAX_PNG_PIXELS, MAX_PNG_PIXELS)).save(file, "PNG")


def png_for_notebook(snapshot: Snapshot) -> bytes:
    """Return a PNG of a generation in the default view, at most 1,024 pixels a side."""
    grid = cells_in_view(snapshot, choose_view(None, snapshot))
    if isinstance(grid, PlaneGrid):
        grid = PlaneGrid(grid.tree, grid.box.grown(1))
    image = draw_image(*downsample(grid, MAX_NOTEBOOK_PIXELS, MAX_NOTEBOOK_PIXELS))
    image.save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def draw_image(counts: Counts, block_side: int) -> "Image.Image":
    """Return a picture of a grid, given the number of live cells in each square block of cells.

    A block is `block_side` cells wide, and is drawn darker the more live cells it has.
    """
    from PIL import Image  # slow to import, and most runs draw nothing

    if not counts.size:  # an extinct pattern on the plane has no extent
        counts = np.zeros((1, 1))
    pixels = np.zeros(counts.shape, np.uint8)
    shades_per_cell = (SHADES - 1 - FAINTEST_SHADE) / block_side**2
    for top in range(0, len(counts), ROWS_PER_STRIP):
        rows = counts[top : top + ROWS_PER_STRIP]
        pixels[top : top + len(rows)] = np.where(rows, FAINTEST_SHADE + rows * shades_per_cell, 0)
    zoom = max(1, min(MAX_ZOOM, PREFERRED_PIXELS // max(counts.shape)))
    if zoom > 1:
        pixels = pixels.repeat(zoom, axis=1).repeat(zoom, axis=0)
    if zoom >= MIN_ZOOM_FOR_GRID_LINES:
        pixels[zoom - 1 :: zoom] = pixels[:, zoom - 1 :: zoom] = 0
    image = Image.fromarray(pixels)
    image.putpalette(PALETTE)
    return image


def downsample(grid: Grid, width: int, height: int) -> tuple[Counts, int]:
    """Divide a grid into at most `width` by `height` square blocks, and count their live cells.

    Returns:
        The counts, and the side of a block in cells.
    """
    block_side = max(1, -(-grid.width // width), -(-grid.height // height))
    if isinstance(grid, PlaneGrid) and block_side > LEAF_SIDE // 2:
        level = max(LEAF_LEVEL, level_to_fit(grid.box, max(width, 2), max(height, 2)))
        return _count_in_quadtree(grid.tree, squares_over(grid.box, level), level), 1 << level
    return _count_in_grid(grid, block_side), block_side


def level_to_fit(box: Box, width: int, height: int) -> int:
    """Return the lowest n such that `box` spans at most `width` by `height` squares of side 2**n.

    The squares tile the plane at fixed positions, as the nodes of a quadtree do.
    """
    level = 0
    while (size := squares_over(box, level).size).width > width or size.height > height:
        level += 1
    return level


def count_in_blocks(snapshot: Snapshot, box: Box, level: int) -> Counts:
    """Return a 2-D array of the number of live cells in each square block that overlaps `box`.

    The blocks are 2**`level` cells wide, and tile the plane as the nodes of a quadtree do.
    """
    blocks = squares_over(box, level)
    if isinstance(snapshot.grid, PlaneGrid) and level >= LEAF_LEVEL:
        return _count_in_quadtree(snapshot.grid.tree, blocks, level)
    cells = Box(*(edge << level for edge in blocks)).moved(0, ORIGIN_ROW)
    return _count_in_grid(window(snapshot, cells), 1 << level)


def _count_in_quadtree(tree: Quadtree, blocks: Box, level: int) -> Counts:
    """Return the populations of a quadtree's nodes of side 2**`level`, without listing any cells.

    `blocks` is the rectangle to cover, measured in nodes from the tree's centre.
    """
    # A tree that is smaller than a block has a quadrant in each of the four blocks at the origin.
    node_level = min(level, tree.level - 1)
    populations = tree.populations(node_level).astype(np.float32 if level < 60 else float)
    counts = np.zeros(blocks.size[::-1], populations.dtype)
    for top in range(0, len(counts), ROWS_PER_STRIP):
        strip = Box(0, top, blocks.size.width, min(top + ROWS_PER_STRIP, len(counts)))
        xs, ys, nodes = tree.nodes_in(strip.moved(blocks.left, blocks.top), node_level)
        counts[top + ys.astype(int), xs.astype(int)] = populations[nodes]
    return counts


def _count_in_grid(grid: Grid, block_side: int) -> Counts:
    columns = np.arange(0, grid.width, block_side)
    counts = np.zeros((-(-grid.height // block_side), len(columns)), np.uint32)
    for top, band in grid.bands():
        if not band.max():
            continue
        cells = unpack(band, grid.width)
        if block_side == 1:
            counts[top : top + len(band)] = cells
            continue
        for row in np.unique((top + np.flatnonzero(band.max(axis=1))) // block_side).tolist():
            rows = cells[max(row * block_side - top, 0) : (row + 1) * block_side - top]
            counts[row] += np.add.reduceat(rows.sum(axis=0, dtype=np.uint32), columns)
    return counts
