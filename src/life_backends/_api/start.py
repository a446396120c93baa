"""Starts, and the two ways to make one."""

import os
from dataclasses import dataclass, replace
from typing import Any

import numpy.typing as npt

from .._formats.reading import read_pattern
from .._spec.game import Boundary, Game
from .._spec.grid import Cells, Grid, Size, checked_size, grid_from
from .._spec.rule import Rule
from .._spec.snapshot import Snapshot
from .._spec.soup import checked_soup
from .._system.errors import LifeError, quoted


@dataclass(frozen=True)
class Start:
    """What `soup` and `read` return: a grid, with its `rule`, `boundary` and `generation`."""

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

    def __repr__(self) -> str:
        game = f"{self.width}x{self.height} {self.rule} {self.boundary}"
        return f"<Start {game}, generation {self.generation}>"


def start_of(snapshot: Snapshot) -> Start:
    return Start(snapshot, *snapshot.game, snapshot.generation)


def snapshot_of(start: Start | npt.ArrayLike) -> Snapshot:
    if not isinstance(start, Start):
        return Snapshot(grid_from(start))
    as_made = start._as_made  # noqa: SLF001  (it is hidden from users, not from this module)
    return replace(as_made, game=Game(start.rule, start.boundary), generation=start.generation)


def soup(width: int, height: int, density: float = 0.5, seed: int | None = None) -> Start:
    """A random start, in which each cell is live with probability `density`.

    The same size, density and seed give the same cells everywhere. Without a seed, one is drawn.
    """
    return start_of(Snapshot(checked_soup(checked_size(width, height), density, seed)))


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


def _size(size: tuple[int, int] | None) -> Size | None:
    if size is not None and not (isinstance(size, tuple | list) and len(size) == 2):
        raise LifeError(f"a size is (width, height), not {quoted(size)}")
    return checked_size(*size) if size else None


def _mark(live: object) -> str | None:
    return None if live is None else str(live)
