"""Draws grids as text, and prints the frames of `life run --every`."""

from collections.abc import Iterator
from typing import NamedTuple, TextIO

import numpy as np
import numpy.typing as npt

from ..._core.grid import Box, Grid, text_rows
from ..._core.quadtree import EMPTY_BOX, PlaneGrid, Quadtree
from ..._core.quadtree_builder import quadtree_of_grid
from ..._core.snapshot import Snapshot, window
from ..run import Run
from .images import Counts, downsample
from .observers import Observer
from .views import Framing, View, focus_of

HALF_BLOCKS = np.array([ord(character) for character in " ▀▄█"])
BRAILLE_BLANK = 0x2800
BRAILLE_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])

MAX_CELLS_PRINTED = 1 << 24  # does not apply to a whole grid, because the user chose its size
MAX_BUFFERED_FRAMES = 2000
MAX_BUFFERED_LEAVES = 1 << 20  # quadtree leaves, of 8x8 cells each


def draw_with_border(grid: Grid) -> Iterator[str]:
    """Draw a grid with a border and a * for each live cell, yielding whole lines of text."""
    border = f"+{'-' * grid.width}+\n"
    yield border
    for lines in text_rows(grid, Box(0, 0, grid.width, grid.height), " *"):
        yield "".join(f"|{line}|\n" for line in lines.decode().splitlines())
    yield border


def draw_to_fit(grid: Grid, columns: int, lines: int, unicode: bool) -> list[str]:
    """Draw a whole grid in at most `columns` by `lines` characters, in as much detail as fits.

    If `unicode` is true, a large grid is drawn in half-blocks or Braille.
    """
    if grid.width + 2 <= columns and grid.height + 2 <= lines:
        return "".join(draw_with_border(grid)).splitlines()
    # The number of dots across and down in a character:
    if not unicode:
        across, down = 1, 1
    elif grid.width <= columns and grid.height <= 2 * lines:
        across, down = 1, 2
    else:
        across, down = 2, 4
    dots = _lit_dots(*downsample(grid, columns * across, lines * down))
    dots = np.pad(dots, ((0, -len(dots) % down), (0, -dots.shape[1] % across)))
    groups = dots.reshape(len(dots) // down, down, -1, across).transpose(0, 2, 1, 3)
    if down == 1:
        codes = np.where(dots, ord("*"), ord(" "))
    elif down == 2:
        codes = HALF_BLOCKS[groups[..., 0, 0] + 2 * groups[..., 1, 0]]
    else:
        codes = BRAILLE_BLANK + (groups * BRAILLE_DOTS).sum(axis=(2, 3))
    return ["".join(map(chr, row)) for row in codes.tolist()]


def _lit_dots(counts: Counts, block_side: int) -> npt.NDArray[np.bool_]:
    """Return which dots to draw in a text picture, where each dot stands for a square of cells.

    `counts` holds the live cells in each square of `block_side` cells a side. A dot is drawn if its
    square has any live cell. If that would draw most dots, only the squares with at least the
    average count get one.
    """
    is_crowded = block_side > 1 and np.count_nonzero(counts) > counts.size / 2
    return np.greater_equal(counts, counts.mean() if is_crowded else 1)


def frame_printer(every: int, output: TextIO, start: Snapshot, view: View) -> Observer:
    """Return an observer that prints the first and last generation, and multiples of `every`."""
    if view in ("action", "live", "follow"):
        return _BufferingPrinter(every, output, view, Framing(view, start))
    return _Printer(every, output, view)


class _Printer(Observer):
    """An observer that immediately prints each generation that is a multiple of `every`."""

    def __init__(self, every: int, output: TextIO, view: View) -> None:
        self.interval = self._every = every
        self._output, self._view = output, view

    def observe(self, run: Run) -> int:
        generation = run.state.generation
        heading = f"Generation {generation}, population {run.state.colony.population()}"
        self._add_frame(heading, run.state.snapshot())
        return (generation // self._every + 1) * self._every

    def _add_frame(self, heading: str, snapshot: Snapshot) -> None:
        if isinstance(self._view, Box):
            self._print_rectangle(heading, window(snapshot, self._view), self._view)
        elif isinstance(snapshot.grid, PlaneGrid):
            self._print_rectangle(heading, snapshot.grid, snapshot.grid.box)
        else:
            self._print(heading, snapshot.grid)

    def _print_rectangle(self, heading: str, grid: Grid, box: Box) -> None:
        heading += f", {box}"
        if _is_printable(box):
            self._print(heading, grid)
        else:
            print(f"{heading}, which is too large to print", file=self._output, flush=True)

    def _print(self, heading: str, grid: Grid) -> None:
        print(heading, file=self._output)
        self._output.writelines(draw_with_border(grid))
        self._output.flush()


class _BufferedFrame(NamedTuple):
    """A generation that waits to be printed as text, below the line `heading`.

    `focus` is the rectangle of cells that the picture must include, or None if no cell is live.
    """

    heading: str
    focus: Box | None
    cells: Quadtree


class _BufferingPrinter(_Printer):
    """An observer that collects generations before printing them, to give all frames one size.

    A long run is printed in several batches, and a later batch may have larger frames.
    """

    def __init__(self, every: int, output: TextIO, view: View, framing: Framing) -> None:
        super().__init__(every, output, view)
        self._framing, self._buffered_leaves = framing, 0
        self._buffer: list[_BufferedFrame] = []

    def _add_frame(self, heading: str, snapshot: Snapshot) -> None:
        focus = focus_of(snapshot, self._view)
        if focus and not _is_printable(focus):
            self._print_buffer()
            return self._print_rectangle(heading, snapshot.grid, focus)
        self._framing.include(focus)
        if isinstance(snapshot.grid, PlaneGrid):
            cells = snapshot.grid.tree
        else:
            box = focus or EMPTY_BOX
            cells = quadtree_of_grid(window(snapshot, box), box.left, box.top)
        self._buffer.append(_BufferedFrame(heading, focus, cells))
        self._buffered_leaves += len(cells.leaves)
        if len(self._buffer) >= MAX_BUFFERED_FRAMES or self._buffered_leaves >= MAX_BUFFERED_LEAVES:
            self._print_buffer()

    def finish(self, run: Run) -> None:
        self._print_buffer()

    def _print_buffer(self) -> None:
        frames, self._buffer, self._buffered_leaves = self._buffer, [], 0
        for heading, focus, cells in frames:
            box = self._framing.box_for(focus)
            if not _is_printable(box):  # a ship has travelled far, but can be shown on its own
                box = focus or EMPTY_BOX
            self._print_rectangle(heading, PlaneGrid(cells, box), box)


def _is_printable(box: Box) -> bool:
    return box.size.width * box.size.height <= MAX_CELLS_PRINTED
