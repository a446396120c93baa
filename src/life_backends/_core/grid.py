"""Grids, which travel packed a bit to a cell and are read in bands of rows.

No one has to hold all of a grid, so one can be larger than any machine's memory.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from .._system.errors import LifeError, TooLarge, checked_int, describe_error, short_repr
from .._system.resources import require_memory

Cells = npt.NDArray[np.uint8]
"""A byte for each cell, 0 or 1, indexed [row, column]."""
Packed = npt.NDArray[np.uint8]
"""Column x of a row is bit x % 8 of its byte x // 8. Spare bits are 0."""

MAX_SIDE = 1 << 24
MAX_CELLS = 1 << 40
BAND_CELLS = 1 << 22


class Size(NamedTuple):
    """A width and a height, in cells."""

    width: int
    height: int

    @classmethod
    def of(cls, cells: npt.NDArray[Any]) -> "Size":
        """An array's shape has the height first."""
        return cls(*reversed(cells.shape))

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"

    def at(self, left: int, top: int) -> "Box":
        return Box(left, top, left + self.width, top + self.height)

    def capped(self, most: "Size") -> "Size":
        return Size(min(self.width, most.width), min(self.height, most.height))


class Box(NamedTuple):
    """A rectangle; `right` and `bottom` lie just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    def __str__(self) -> str:
        return f"{self.size} at {self.left},{self.top}"

    @property
    def size(self) -> Size:
        return Size(self.right - self.left, self.bottom - self.top)

    def moved(self, x: int, y: int) -> "Box":
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def grown(self, margin: int) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def holds(self, other: "Box | None") -> bool:
        return self.joined(other) == self

    def overlap(self, other: "Box") -> "Box | None":
        box = Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))
        return box if min(box.size) > 0 else None

    def resized(self, size: Size) -> "Box":
        """About the same centre."""
        left = (self.left + self.right - size.width) // 2
        top = (self.top + self.bottom - size.height) // 2
        return size.at(left, top)

    def joined(self, other: "Box | None") -> "Box":
        other = other or self
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


def checked_size(width: object, height: object) -> Size:
    size = Size(
        checked_int(width, "a grid's width", 1, MAX_SIDE),
        checked_int(height, "a grid's height", 1, MAX_SIDE),
    )
    require_within_limits(*size)
    return size


def size_from(pair: object) -> Size:
    if not (isinstance(pair, tuple | list) and len(pair) == 2):
        raise LifeError(f"a size is (width, height), not {short_repr(pair)}")
    return checked_size(*pair)


def require_within_limits(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_CELLS:
        size = Size(width, height) if max(width, height) < 1 << 64 else "a size beyond 2^64"
        raise TooLarge(
            f"{size} is too large; the limits are {MAX_SIDE:,} cells a side and 2^40 in all"
        )


def row_bytes(width: int) -> int:
    return (width + 7) // 8


def pack(cells: npt.NDArray[Any]) -> Packed:
    return np.ascontiguousarray(np.packbits(cells, axis=1, bitorder="little"))


def unpack(packed: Packed, width: int) -> Cells:
    return np.unpackbits(packed, axis=1, count=width, bitorder="little")


def count_live(packed: Packed) -> int:
    return int(np.count_nonzero(np.unpackbits(packed)))


def band_spans(width: int, top: int, bottom: int) -> Iterator[tuple[int, int]]:
    rows = max(1, BAND_CELLS // max(width, 1))
    for start in range(top, bottom, rows):
        yield start, min(start + rows, bottom)


class Grid:
    """A rectangle of cells. A subclass sets the size and provides `rows`."""

    width: int
    height: int

    def rows(self, top: int, bottom: int) -> Packed:
        """The rows from `top` to before `bottom`, packed. The caller must not change them."""
        raise NotImplementedError

    def bands(self) -> Iterator[tuple[int, Packed]]:
        """All the rows, a manageable band at a time, each with the number of its first row."""
        for top, bottom in band_spans(self.width, 0, self.height):
            yield top, self.rows(top, bottom)

    def to_array(self) -> Cells:
        """A new uint8 array of 0 and 1, indexed [row, column]."""
        size = size_of(self)
        require_memory(self.width * self.height, f"a {size} array", "save it to a file instead")
        cells = np.empty((self.height, self.width), np.uint8)
        for top, band in self.bands():
            cells[top : top + len(band)] = unpack(band, self.width)
        return cells

    def population(self) -> int:
        """The number of live cells."""
        return sum(count_live(band) for _, band in self.bands())


def size_of(grid: Grid) -> Size:
    return Size(grid.width, grid.height)


def in_memory(grid: Grid) -> "PackedGrid":
    return PackedGrid(np.concatenate([band for _, band in grid.bands()]), grid.width)


class PackedGrid(Grid):
    """A grid whose rows are all in memory."""

    def __init__(self, packed: Packed, width: int) -> None:
        self.width, self.height = width, len(packed)
        self._packed = packed

    def rows(self, top: int, bottom: int) -> Packed:
        return self._packed[top:bottom]


def wrapped_rows(grid: Grid, top: int, bottom: int) -> Packed:
    """Like `grid.rows`, but rows past either end come from the other one."""
    parts = []
    while top < bottom:
        first = top % grid.height
        parts.append(grid.rows(first, min(first + bottom - top, grid.height)))
        top += len(parts[-1])
    return np.concatenate(parts)


def grid_from(data: object) -> PackedGrid:
    """A checked copy of a 2-D array or a list of lists."""
    try:
        array = np.asarray(data)
    except Exception as error:  # each array library has its own reasons, and its own errors
        if isinstance(data, list | tuple) and isinstance(error, ValueError):
            raise LifeError("the rows differ in length; make them all the same") from None
        raise LifeError(
            f"NumPy cannot read this {type(data).__name__}; give an array of 0 and 1 whose values "
            f"are at hand ({describe_error(error)})"
        ) from error
    if array.ndim != 2:
        found = f"shape {array.shape}" if array.ndim else short_repr(data)
        raise LifeError(f"a grid is a 2-D array or a list of lists of 0 and 1, not {found}")
    if np.ma.is_masked(data):
        raise LifeError("the array has masked cells; fill them with 0 or 1")
    width, height = checked_size(array.shape[1], array.shape[0])
    require_memory(row_bytes(width) * height, "the grid", "choose a smaller one")
    packed = np.empty((height, row_bytes(width)), np.uint8)
    for top, bottom in band_spans(width, 0, height):
        packed[top:bottom] = pack(checked_cells(array[top:bottom], top))
    return PackedGrid(packed, width)


def checked_cells(array: npt.NDArray[Any], top: int = 0, left: int = 0) -> npt.NDArray[Any]:
    """The same cells in a type that `pack` takes; an error unless all are 0 or 1."""
    if array.dtype.kind not in "biuf" and not np.can_cast(array.dtype, float):  # as bfloat16 can
        raise LifeError(f"cells must be the numbers 0 and 1, not of type {array.dtype}")
    if array.dtype == np.uint8 and array.max() <= 1:
        return array
    live = array == 1
    if (wrong := ~live & (array != 0)).any():
        y, x = np.unravel_index(wrong.argmax(), wrong.shape)
        raise LifeError(
            f"cells must be 0 or 1, but row {top + y}, column {left + x} holds {array[y, x]}"
        )
    return live  # type: ignore[no-any-return]


def digest(grid: Grid) -> str:
    """SHA-256 of the line "WIDTHxHEIGHT" and then the packed rows."""
    import hashlib  # loads OpenSSL, which most runs never need

    total = hashlib.sha256(f"{grid.width}x{grid.height}\n".encode())
    for _, band in grid.bands():
        total.update(band.tobytes())
    return total.hexdigest()


def box_of(packed: Packed) -> Box | None:
    """The smallest rectangle that holds the live cells, if there are any."""
    rows = np.flatnonzero(packed.max(axis=1, initial=0))
    if not len(rows):
        return None
    columns = np.flatnonzero(np.unpackbits(np.bitwise_or.reduce(packed), bitorder="little"))
    return Box(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)


def live_box(grid: Grid) -> Box | None:
    whole = None
    for top, band in grid.bands():
        if box := box_of(band):
            whole = box.moved(0, top).joined(whole)
    return whole
