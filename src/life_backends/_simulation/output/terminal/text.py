"""Grids as characters, and the frames of `life run --every`."""

from collections.abc import Iterator
from typing import NamedTuple, TextIO

import numpy as np
import numpy.typing as npt

from ...._core.grid import Box, Grid
from ...._core.plane import EMPTY_BOX, PlaneGrid
from ...._core.quadtree import Quadtree
from ...._core.quadtree_builder import quadtree_of_grid
from ...._core.snapshot import Snapshot, window
from ...._formats.canvas import text_rows
from ...run import Run
from ..observers import Observer
from ..pictures.scale import Counts, shrink
from ..pictures.view import Framing, View, focus_of

HALF_BLOCKS = np.array([ord(mark) for mark in " ▀▄█"])
BRAILLE_BLANK = 0x2800
BRAILLE_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])

MAX_CELLS_PRINTED = 1 << 24  # except for a whole grid, whose size someone chose
MAX_FRAMES_HELD, MAX_LEAVES_HELD = 2000, 1 << 20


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


def printer(every: int, output: TextIO, start: Snapshot, view: View) -> Observer:
    if view in ("action", "live", "follow"):
        return _FittedPrinter(every, output, view, Framing(view, start))
    return _Printer(every, output, view)


class _Printer(Observer):
    """Prints every so many generations, each at once."""

    def __init__(self, every: int, output: TextIO, view: View) -> None:
        self.gap = self._every = every
        self._output, self._view = output, view

    def look(self, run: Run) -> int:
        generation = run.state.generation
        heading = f"Generation {generation}, population {run.state.colony.population()}"
        self._add(heading, run.state.snapshot())
        return (generation // self._every + 1) * self._every

    def _add(self, heading: str, snapshot: Snapshot) -> None:
        if isinstance(self._view, Box):
            self._print_part(heading, window(snapshot, self._view), self._view)
        elif isinstance(snapshot.grid, PlaneGrid):
            self._print_part(heading, snapshot.grid, snapshot.grid.box)
        else:
            self._print(heading, snapshot.grid)

    def _print_part(self, heading: str, grid: Grid, box: Box) -> None:
        heading += f", {box}"
        if _is_printable(box):
            self._print(heading, grid)
        else:
            print(f"{heading}, which is too large to print", file=self._output, flush=True)

    def _print(self, heading: str, grid: Grid) -> None:
        print(heading, file=self._output)
        self._output.writelines(framed(grid))
        self._output.flush()


class _Held(NamedTuple):
    heading: str
    focus: Box | None
    cells: Quadtree


class _FittedPrinter(_Printer):
    """Holds frames back, to give them all one size. A long run's come in batches, which widen."""

    def __init__(self, every: int, output: TextIO, view: View, framing: Framing) -> None:
        super().__init__(every, output, view)
        self._framing, self._leaves = framing, 0
        self._held: list[_Held] = []

    def _add(self, heading: str, snapshot: Snapshot) -> None:
        focus = focus_of(snapshot, self._view)
        if focus and not _is_printable(focus):
            self._print_held()
            return self._print_part(heading, snapshot.grid, focus)
        self._framing.include(focus)
        if isinstance(snapshot.grid, PlaneGrid):
            cells = snapshot.grid.tree
        else:
            box = focus or EMPTY_BOX
            cells = quadtree_of_grid(window(snapshot, box), box.left, box.top)
        self._held.append(_Held(heading, focus, cells))
        self._leaves += len(cells.leaves)
        if len(self._held) >= MAX_FRAMES_HELD or self._leaves >= MAX_LEAVES_HELD:
            self._print_held()

    def finish(self, run: Run) -> None:
        self._print_held()

    def _print_held(self) -> None:
        held, self._held, self._leaves = self._held, [], 0
        for heading, focus, cells in held:
            box = self._framing.box_for(focus)
            if not _is_printable(box):  # a ship has gone far, but can still be shown by itself
                box = focus or EMPTY_BOX
            self._print_part(heading, PlaneGrid(cells, box), box)


def _is_printable(box: Box) -> bool:
    return box.size.width * box.size.height <= MAX_CELLS_PRINTED
