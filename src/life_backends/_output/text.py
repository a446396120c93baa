"""Grids as characters."""

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt

from .._formats.canvas import text_rows
from .._spec.grid import Box, Grid
from .scale import Counts, shrink

HALF_BLOCKS = np.array([ord(mark) for mark in " ▀▄█"])
BRAILLE_BLANK = 0x2800
BRAILLE_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


def framed(grid: Grid) -> Iterator[str]:
    """A * for each live cell, in a frame; whole lines, many at a time."""
    edge = f"+{'-' * grid.width}+\n"
    yield edge
    for lines in text_rows(grid, Box(0, 0, grid.width, grid.height), " *"):
        yield "".join(f"|{line}|\n" for line in lines.decode().splitlines())
    yield edge


def fitted(grid: Grid, columns: int, lines: int, unicode: bool) -> list[str]:
    """The whole grid in at most this many columns and lines, as finely as they allow."""
    if grid.width + 2 <= columns and grid.height + 2 <= lines:
        return "".join(framed(grid)).splitlines()
    if not unicode:
        across, down = 1, 1
    elif grid.width <= columns and grid.height <= 2 * lines:
        across, down = 1, 2
    else:
        across, down = 2, 4
    dots = _dots(*shrink(grid, columns * across, lines * down))
    dots = np.pad(dots, ((0, -len(dots) % down), (0, -dots.shape[1] % across)))
    groups = dots.reshape(len(dots) // down, down, -1, across).transpose(0, 2, 1, 3)
    if down == 1:
        codes = np.where(dots, ord("*"), ord(" "))
    elif down == 2:
        codes = HALF_BLOCKS[groups[..., 0, 0] + 2 * groups[..., 1, 0]]
    else:
        codes = BRAILLE_BLANK + (groups * BRAILLE_DOTS).sum(axis=(2, 3))
    return ["".join(map(chr, row)) for row in codes.tolist()]


def _dots(counts: Counts, factor: int) -> npt.NDArray[np.bool_]:
    """Which dots to light. Where most cover some live cell, only those above the average are."""
    crowded = factor > 1 and np.count_nonzero(counts) > counts.size / 2
    return np.greater_equal(counts, counts.mean() if crowded else 1)
