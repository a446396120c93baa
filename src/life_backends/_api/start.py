"""Starts, and the ways to make one."""

import os
from functools import cached_property
from typing import Any

import numpy as np
import numpy.typing as npt

from .._formats.pattern import Pattern
from .._formats.reading import read_pattern, read_text
from .._simulation.start import resolve_start
from .._spec.game import Boundary, parse_boundary
from .._spec.grid import Cells, Size, checked_size, grid_from
from .._spec.rule import Rule
from .._spec.snapshot import Origin, Snapshot
from .._spec.soup import checked_soup
from .._system.errors import LifeError, quoted
from .stepped import Stepped


class HoldsCells:
    """What a `Start` and a `Simulation` share. Either can begin a simulation, or be shown."""

    def _snapshot(self) -> Snapshot:
        raise NotImplementedError

    def _source(self) -> tuple[Pattern | Snapshot, Size | None]:
        """What another start is resolved from, and the size that was asked for with it."""
        raise NotImplementedError

    def to_array(self) -> Cells:
        """A new uint8 array of 0 and 1, indexed [row, column]; on the plane, the live part."""
        return self._snapshot().grid.to_array()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Cells:
        if copy is False:  # NumPy's protocol asks for this error
            raise ValueError("the cells are not kept in an array, so a copy cannot be avoided")
        return self.to_array()

    def _repr_png_(self) -> bytes:
        from .._output.image import png_for_notebook

        return png_for_notebook(self._snapshot())


class Start(HoldsCells):
    """From `soup`, `read` or `parse`: cells, with their `rule`, `boundary` and `generation`."""

    def __init__(self, source: Pattern | Snapshot, size: Size | None = None) -> None:
        self._as_given = source, size
        if size or (isinstance(source, Pattern) and source.size):
            self._snapshot()  # raises if the cells do not fit their grid

    @cached_property
    def _resolved(self) -> Snapshot:
        """Placing a vast pattern on the plane is dear, and it may yet be given a grid."""
        return resolve_start(*self._as_given)

    def _snapshot(self) -> Snapshot:
        return self._resolved

    def _source(self) -> tuple[Pattern | Snapshot, Size | None]:
        return self._as_given

    @property
    def width(self) -> int:
        return self._resolved.grid.width

    @property
    def height(self) -> int:
        return self._resolved.grid.height

    @property
    def rule(self) -> Rule:
        return self._resolved.game.rule

    @property
    def boundary(self) -> Boundary:
        return self._resolved.game.boundary

    @property
    def generation(self) -> int:
        return self._resolved.generation

    @property
    def seed(self) -> int | None:
        """The seed, if this is a soup."""
        return self._resolved.origin.seed

    def __repr__(self) -> str:
        game = f"{self.width}x{self.height} {self.rule} {self.boundary}"
        return f"<Start {game}, generation {self.generation}>"


StartLike = HoldsCells | npt.ArrayLike
PatternLike = StartLike | os.PathLike[str]
"""Where only the live cells are wanted, a name or a path will do too."""


def snapshot_of(start: StartLike, rule: str | None = None, boundary: str | None = None) -> Snapshot:
    if isinstance(start, str | os.PathLike):
        raise LifeError(f"{quoted(start)} is not a grid; give a name or a path to life.read")
    source, size = _source_of(start)
    return resolve_start(source, size, rule, None if boundary is None else parse_boundary(boundary))


def snapshot_of_pattern(pattern: PatternLike, rule: str | None = None) -> Snapshot:
    if isinstance(pattern, np.ndarray) and pattern.shape == (0, 0):  # the plane, once extinct
        pattern = [[0]]
    return snapshot_of(read(pattern) if isinstance(pattern, str | os.PathLike) else pattern, rule)


def _source_of(start: StartLike) -> tuple[Pattern | Snapshot, Size | None]:
    if isinstance(start, HoldsCells):
        return start._source()  # noqa: SLF001  (it is hidden from users, not from this module)
    return start.snapshot() if isinstance(start, Stepped) else Snapshot(grid_from(start)), None


def soup(width: int, height: int, density: float = 0.5, seed: int | None = None) -> Start:
    """A random start, in which each cell is live with probability `density`.

    The same size, density and seed give the same cells everywhere. Without a seed, one is drawn.
    """
    cells = checked_soup(checked_size(width, height), density, seed)
    return Start(Snapshot(cells, origin=Origin(seed=cells.seed)))


def read(
    pattern: str | os.PathLike[str], size: tuple[int, int] | None = None, *, live: str | None = None
) -> Start:
    """A start from a file, "-" for standard input, a built-in name or an apgcode.

    It is on the plane, unless the file names a grid or `size` gives one as (width, height). `live`
    is the mark of a live cell, where the file leaves that open; for an image, "black" or "white".
    """
    if not isinstance(pattern, str | os.PathLike):
        raise LifeError(f"a pattern is a path or a name, not {quoted(pattern)}")
    return Start(read_pattern(os.fspath(pattern), live=_mark(live)), _size(size))


def parse(text: str, size: tuple[int, int] | None = None, *, live: str | None = None) -> Start:
    """A start from any text that a file could hold. `size` and `live` are as for `read`."""
    if not isinstance(text, str):
        raise LifeError(f"parse takes text, not {quoted(text)}; for a file, use life.read")
    return Start(read_text(text, _mark(live)), _size(size))


def _size(size: tuple[int, int] | None) -> Size | None:
    if size is not None and not (isinstance(size, tuple | list) and len(size) == 2):
        raise LifeError(f"a size is (width, height), not {quoted(size)}")
    return checked_size(*size) if size else None


def _mark(live: object) -> str | None:
    return None if live is None else str(live)
