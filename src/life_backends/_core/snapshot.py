"""The cells at one generation, on a grid or on the plane, and any rectangle of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import numpy.typing as npt

from .game import LIFE, Game
from .grid import (
    Box,
    Grid,
    Packed,
    band_spans,
    digest,
    in_memory,
    live_box,
    pack,
    size_of,
    unpack,
    wrapped_rows,
)
from .plane import PlaneGrid
from .quadtree import Quadtree
from .quadtree_builder import quadtree_of_grid

Until = Literal["stable", "cycle", "limit"]
UNTILS: tuple[Until, ...] = ("stable", "cycle", "limit")
MAX_GENERATIONS = 1 << 62


class RunHistory(NamedTuple):
    """What a run that stops at a cycle must know of its earlier generations."""

    start: "Snapshot"
    """The run is replayed from here to find the exact generation at which its cycle began."""
    marks: Mapping[int, int]
    """The fingerprints of some generations, in order, from the start to the present one."""
    visited: Box | None
    """On the plane, a box that holds the live cells of those generations."""


class Goal(NamedTuple):
    """Where a run is heading: its last generation, and what would stop it sooner."""

    generation: int
    until: Until
    period: int | None = None
    """If the run has already ended there by repeating, after how many generations it does so."""
    history: RunHistory | None = None
    """If the run stops at a cycle and has already begun, what it has seen so far."""


class Origin(NamedTuple):
    """Where a start came from. It stays with the cells while they are played."""

    path: Path | None = None
    name: str = ""
    author: str = ""
    seed: int | None = None
    placed: tuple[Path, ...] = ()
    """The files whose patterns were added to it."""
    checkpoint: Path | None = None
    """The one that it has been saved to as it was played."""
    comments: tuple[str, ...] = ()
    """The file's comments and prose, a line each, without their markers."""
    settings: tuple[str, ...] = ()
    """What the file gives besides cells and comments, such as "the rule B36/S23"."""
    dropped: tuple[str, ...] = ()
    """What the file has and no output can hold, such as "a second pattern"."""


@dataclass(frozen=True)
class Snapshot:
    """Cells, with their game and their generation. The first one of a run is its start."""

    grid: Grid
    """A PlaneGrid if, and only if, the boundary is the plane."""
    game: Game = LIFE
    generation: int = 0
    goal: Goal | None = None
    """In a checkpoint, the goal of the run that wrote it."""
    origin: Origin = field(default_factory=Origin)
    watch_edges: bool = False
    """Whether the cells were meant for the plane, so that a dead edge may change their fate."""

    def frozen(self) -> "Snapshot":
        """The same, with cells of its own. A grid may be a colony, which will move on."""
        is_immutable = isinstance(self.grid, PlaneGrid)
        return self if is_immutable else replace(self, grid=in_memory(self.grid))

    def quadtree(self) -> Quadtree:
        """The live cells. A grid's top left cell is at 0,0."""
        return self.grid.tree if isinstance(self.grid, PlaneGrid) else quadtree_of_grid(self.grid)

    def live_box(self) -> Box | None:
        return self.grid.tree.box if isinstance(self.grid, PlaneGrid) else live_box(self.grid)

    def digest(self) -> str:
        return self.grid.tree.digest if isinstance(self.grid, PlaneGrid) else digest(self.grid)

    def __str__(self) -> str:
        extent = self.grid.box if isinstance(self.grid, PlaneGrid) else size_of(self.grid)
        return f"{extent} {self.game}"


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
