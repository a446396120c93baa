"""Starts, and the ways to make one."""

import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import numpy.typing as npt

from .._formats.placement import Placed
from .._formats.reading import read_pattern, read_text
from .._spec.game import Boundary, Game
from .._spec.grid import Box, Cells, Grid, Size, checked_size, grid_from, in_memory
from .._spec.plane import PlaneGrid
from .._spec.rule import Rule
from .._spec.snapshot import Snapshot
from .._spec.soup import checked_soup
from .._system.errors import LifeError, quoted


@dataclass(frozen=True)
class Start:
    """From `soup`, `read` or `parse`: a grid, with its `rule`, `boundary` and `generation`."""

    _as_made: Snapshot
    rule: Rule
    boundary: Boundary
    generation: int

    @property
    def _grid(self) -> Grid:
        is_endless = self.boundary == "plane" and not self._as_made.size_was_given
        return self._as_made.on_plane if is_endless else self._as_made.grid

    @property
    def width(self) -> int:
        return self._grid.width

    @property
    def height(self) -> int:
        return self._grid.height

    @property
    def seed(self) -> int | None:
        """The seed, if this is a soup."""
        return self._as_made.seed

    def to_array(self) -> Cells:
        """A new uint8 array of 0 and 1, indexed [row, column]."""
        return self._grid.to_array()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Cells:
        return self.to_array()

    def _repr_png_(self) -> bytes:
        """A pattern is shown without the margin that we give it."""
        from .._display.image import png_for_notebook

        if self._as_made.edges_are_ours and not self._as_made.size_was_given:
            live = self._as_made.on_plane
            return png_for_notebook(PlaneGrid(live.tree, live.box.grown(1)))
        return png_for_notebook(self._grid)

    def __repr__(self) -> str:
        game = f"{self.width}x{self.height} {self.rule} {self.boundary}"
        return f"<Start {game}, generation {self.generation}>"


def start_of(snapshot: Snapshot) -> Start:
    return Start(snapshot, *snapshot.game, snapshot.generation)


class HoldsColony:
    """The base of `Simulation`, whose colony can be the start of another."""

    def _snapshot_now(self) -> Snapshot:
        raise NotImplementedError


def snapshot_of(start: Start | npt.ArrayLike) -> Snapshot:
    if isinstance(start, HoldsColony):
        return _frozen(start._snapshot_now())  # noqa: SLF001
    if isinstance(start, str | os.PathLike):
        raise LifeError(f"{quoted(start)} is not a grid; give a name or a path to life.read")
    if not isinstance(start, Start):
        return Snapshot(grid_from(start))
    as_made = start._as_made  # noqa: SLF001  (it is hidden from users, not from this module)
    return replace(as_made, game=Game(start.rule, start.boundary), generation=start.generation)


def _frozen(snapshot: Snapshot) -> Snapshot:
    """Its grid may be a colony, which will move on."""
    if not isinstance(snapshot.grid, PlaneGrid):
        return replace(snapshot, grid=in_memory(snapshot.grid))
    tree = snapshot.grid.tree
    grid = Placed(tree, tree.box or Box(0, 0, 1, 1))
    return replace(snapshot, grid=grid, place_on_plane=lambda: tree)


def snapshot_of_pattern(pattern: "str | os.PathLike[str] | Start | npt.ArrayLike") -> Snapshot:
    """Where a start is wanted only for its live cells, its name or path will do."""
    if isinstance(pattern, np.ndarray) and pattern.shape == (0, 0):  # the plane, once extinct
        pattern = [[0]]
    return snapshot_of(read(pattern) if isinstance(pattern, str | os.PathLike) else pattern)


def soup(width: int, height: int, density: float = 0.5, seed: int | None = None) -> Start:
    """A random start, in which each cell is live with probability `density`.

    The same size, density and seed give the same cells everywhere. Without a seed, one is drawn.
    """
    cells = checked_soup(checked_size(width, height), density, seed)
    return start_of(Snapshot(cells, seed=cells.seed))


def read(
    pattern: str | os.PathLike[str], size: tuple[int, int] | None = None, *, live: str | None = None
) -> Start:
    """A start from a file, "-" for standard input, a built-in name or an apgcode.

    `size` is (width, height), and overrides the grid that the file would get. `live` is the mark of
    a live cell, where the file does not make it plain; for an image, "black" or "white".
    """
    if not isinstance(pattern, str | os.PathLike):
        raise LifeError(f"a pattern is a path or a name, not {quoted(pattern)}")
    return start_of(read_pattern(os.fspath(pattern), _size(size), live=_mark(live)))


def parse(text: str, size: tuple[int, int] | None = None, *, live: str | None = None) -> Start:
    """A start from any text that a file could hold. `size` and `live` are as for `read`."""
    if not isinstance(text, str):
        raise LifeError(f"parse takes text, not {quoted(text)}; for a file, use life.read")
    return start_of(read_text(text, _size(size), _mark(live)))


def _size(size: tuple[int, int] | None) -> Size | None:
    if size is not None and not (isinstance(size, tuple | list) and len(size) == 2):
        raise LifeError(f"a size is (width, height), not {quoted(size)}")
    return checked_size(*size) if size else None


def _mark(live: object) -> str | None:
    return None if live is None else str(live)
