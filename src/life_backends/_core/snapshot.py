"""`Snapshot`, which holds the cells at one generation, and the records that accompany it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import numpy.typing as npt

from .game import LIFE, Boundary, Game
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
from .quadtree import PlaneGrid, Quadtree
from .quadtree_builder import quadtree_of_grid

Until = Literal["stable", "cycle", "limit"]
"""The condition that stops a run before its last generation.

"stable" stops when the cells die out or stop changing. "cycle" also stops when they repeat an
earlier generation. "limit" never stops early.
"""
UNTILS: tuple[Until, ...] = ("stable", "cycle", "limit")
MAX_GENERATIONS = 1 << 62


class RunHistory(NamedTuple):
    """What a run must remember of its earlier generations in order to detect a cycle."""

    start: "Snapshot"
    """The run's first generation. Replaying from here finds exactly where a cycle began."""
    fingerprints: Mapping[int, int]
    """A hash of the cells for each sampled generation, from the run's start to the present."""
    visited: Box | None
    """On the plane, a box around the live cells of all sampled generations. None on a grid."""


class Goal(NamedTuple):
    """When a run should stop: at `generation`, or sooner if the condition `until` is met."""

    generation: int
    until: Until
    period: int | None = None
    """If the run has already ended at `generation` by repeating itself, the cycle's length."""
    history: RunHistory | None = None
    """If the run stops at a cycle and has already begun, the record of its earlier generations."""


class Origin(NamedTuple):
    """Where a simulation's initial cells came from: a pattern file's details, or a random seed."""

    path: Path | None = None
    name: str = ""
    author: str = ""
    seed: int | None = None
    placed: tuple[Path, ...] = ()
    """The files of any further patterns that were placed on the initial cells."""
    checkpoint: Path | None = None
    """The checkpoint file to which the simulation has been saved, if any."""
    comments: tuple[str, ...] = ()
    """The lines of comments and prose in the source file, without their comment markers."""
    settings: tuple[str, ...] = ()
    """Phrases for what the source file specifies besides cells, such as "the rule B36/S23"."""
    dropped: tuple[str, ...] = ()
    """Phrases for what the source file has and no output can hold, such as "a second pattern"."""
    asked_boundary: Boundary | None = None
    """The boundary that the user or the source file asked for, or None if it is only a default."""


@dataclass(frozen=True)
class Snapshot:
    """The cells at one generation, with their rule and boundary (`game`).

    The public class `Start` is a subclass that adds the methods which users need.
    """

    grid: Grid
    """The cells. This is a `PlaneGrid` if and only if the boundary is "plane"."""
    game: Game = LIFE
    generation: int = 0
    goal: Goal | None = None
    """If the snapshot is a checkpoint, where the run that saved it was going to stop."""
    origin: Origin = field(default_factory=Origin)
    watch_edges: bool = False
    """Whether to report when a dead edge first affects the cells.

    This is True for a pattern that was designed for the infinite plane, and was put on a grid.
    """

    def frozen(self) -> "Snapshot":
        """Return a snapshot whose cells will never change.

        The cells of a finite grid are copied, because `grid` may belong to a running simulation.
        """
        is_immutable = isinstance(self.grid, PlaneGrid)
        return self if is_immutable else replace(self, grid=in_memory(self.grid))

    def quadtree(self) -> Quadtree:
        """Return the live cells as a quadtree. A finite grid's top left cell is at (0, 0)."""
        return self.grid.tree if isinstance(self.grid, PlaneGrid) else quadtree_of_grid(self.grid)

    def live_box(self) -> Box | None:
        """Return the bounding box of the live cells, or None if there are none."""
        return self.grid.tree.box if isinstance(self.grid, PlaneGrid) else live_box(self.grid)

    def digest(self) -> str:
        """Return a SHA-256 hash of the cells, in hexadecimal.

        The hash also covers the size of a finite grid, or the cells' position on the infinite
        plane.
        """
        return self.grid.tree.digest if isinstance(self.grid, PlaneGrid) else digest(self.grid)

    def __str__(self) -> str:
        extent = self.grid.box if isinstance(self.grid, PlaneGrid) else size_of(self.grid)
        return f"{extent} {self.game}"


def window(snapshot: Snapshot, box: Box) -> Grid:
    """Return a rectangle of a snapshot's cells, which may extend past the edges of the grid.

    Beyond a dead edge the cells are dead. Beyond the edge of a torus they wrap around.
    """
    if isinstance(snapshot.grid, PlaneGrid):
        return PlaneGrid(snapshot.grid.tree, box)
    return _Window(snapshot.grid, box, wraps=snapshot.game.boundary == "torus")


def wrapped_live_box(snapshot: Snapshot) -> Box | None:
    """Return the smallest box around the live cells of a torus, or None if there are none.

    The box extends past the right or bottom edge if the cells wrap around that edge.
    """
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
    """Return the shortest range of indices that covers every nonzero item of a circular array.

    The result is (start, end), with the end exclusive. The end exceeds `len(ring)` if the range
    wraps around. At least one item must be nonzero.
    """
    used = np.flatnonzero(ring)
    gaps = np.diff(used, prepend=used[-1] - len(ring))
    start = int(used[gaps.argmax()])
    return start, start + len(ring) - int(gaps.max()) + 1


class _Window(Grid):
    """A view of the rectangle `box` of another grid, which may extend past that grid's edges.

    Beyond the edges, the grid repeats as on a torus if `wraps` is true. Otherwise the cells are
    dead.
    """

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
