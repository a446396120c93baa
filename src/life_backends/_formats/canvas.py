"""Where readers put live cells. Its memory follows the length of the file, not the area covered."""

import io
import mmap
import weakref
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any, NamedTuple

import numpy as np
import numpy.typing as npt

from .._core.grid import BAND_CELLS, Box, Cells, Grid, Packed, Size, box_of, pack, row_bytes, unpack
from .._core.quadtree import Integers, Quadtree
from .._core.quadtree_builder import QuadtreeBuilder
from .._system.caching import cached_property

MAX_BYTES_IN_MEMORY = 32 << 20  # the rest waits on disk, so a grid may be larger than memory
POINTS_AT_ONCE = 1 << 16


class _OnDisk:
    """The rows of a 2-D array, in a file."""

    def __init__(self, file: IO[bytes], array: npt.NDArray[Any]) -> None:
        self._file, self._offset, self._empty = file, file.seek(0, io.SEEK_END), array[:0].copy()
        self._count, self._row_bytes = len(array), array[0].nbytes
        file.write(array.tobytes())
        file.flush()

    def __getitem__(self, rows: slice) -> npt.NDArray[Any]:
        first, end, _ = rows.indices(self._count)
        start, stop = (self._offset + row * self._row_bytes for row in (first, end))
        page = start - start % mmap.ALLOCATIONGRANULARITY
        # Threads and forked children share the file's position, which a mapping does not use.
        with mmap.mmap(
            self._file.fileno(), stop - page, offset=page, access=mmap.ACCESS_READ
        ) as mapping:
            data = mapping[start - page :]
        return np.frombuffer(data, self._empty.dtype).reshape(end - first, -1)


class _Piece(NamedTuple):
    """The cells that a reader added in one call."""

    box: Box
    is_bitmap: bool
    data: npt.NDArray[Any] | _OnDisk
    """Packed rows; or the x, y and length of each live run, in the order of reading."""


class Canvas:
    """Live cells, kept as the bitmaps and lists of runs in which they were added."""

    def __init__(self) -> None:
        self.box: Box | None = None
        self._pieces: list[_Piece] = []
        self._bytes = 0
        self._file: IO[bytes] | None = None

    def add_cells(self, x: int, y: int, cells: npt.NDArray[Any]) -> None:
        packed = pack(cells)
        if live := box_of(packed):
            box = Box(x, y, x + cells.shape[1], y + len(cells))
            self._keep(box, live.moved(x, y), True, packed)

    def add_runs(self, xs: Integers, ys: Integers, lengths: Integers) -> None:
        """Runs of live cells that do not overlap, in the order of reading."""
        if len(xs):
            box = Box(int(xs.min()), int(ys[0]), int((xs + lengths).max()), int(ys[-1]) + 1)
            self._keep(box, box, False, np.stack([xs, ys, lengths], axis=1))

    def _keep(self, box: Box, live: Box, is_bitmap: bool, data: npt.NDArray[Any]) -> None:
        self.box = live.joined(self.box)
        self._bytes += data.nbytes
        if self._bytes > MAX_BYTES_IN_MEMORY and not self._file:
            import tempfile

            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._pieces.append(
            _Piece(box, is_bitmap, _OnDisk(self._file, data) if self._file else data)
        )

    def quadtree(self, left: int, top: int) -> Quadtree:
        """The cells, with the canvas's origin at this place on the plane."""
        builder = QuadtreeBuilder(left, top)
        for box, is_bitmap, data in self._pieces:
            if is_bitmap:
                builder.add_packed(box.left, box.top, data[:])
            else:
                builder.add_runs(*data[:].T)
        return builder.finish()

    def packed(self, box: Box) -> Packed:
        """The rows of a rectangle that is wide enough for all their live cells."""
        width, height = box.size
        band = np.zeros((height, row_bytes(width)), np.uint8)
        for x, y, cells in self._patches(box.top, box.bottom):
            x, y = x - box.left, y - box.top
            visible = cells[:, max(-x, 0) : max(width - x, 0)]
            first_byte, spare_bits = divmod(max(x, 0), 8)
            aligned = np.zeros((len(visible), spare_bits + visible.shape[1]), np.uint8)
            aligned[:, spare_bits:] = visible
            if visible.size:
                packed = pack(aligned)
                band[y : y + len(packed), first_byte : first_byte + packed.shape[1]] |= packed
        return band

    @cached_property
    def _row_spans(self) -> Integers:
        spans = [(piece.box.top, piece.box.bottom) for piece in self._pieces]
        return np.array(spans, np.int64).reshape(-1, 2)

    def _patches(self, top: int, bottom: int) -> Iterator[tuple[int, int, Cells]]:
        """(x, y, cells) for rectangles within these rows that, together, hold their live cells."""
        tops, bottoms = self._row_spans.T
        for index in np.flatnonzero((tops < bottom) & (bottoms > top)):
            box, is_bitmap, data = self._pieces[index]
            if is_bitmap:
                first, end = max(top - box.top, 0), min(bottom, box.bottom) - box.top
                yield box.left, box.top + first, unpack(data[first:end], box.size.width)
            else:
                runs = data[:]
                first, end = np.searchsorted(runs[:, 1], [top, bottom])
                if first < end:
                    yield _draw_runs(*runs[first:end].T)


def _draw_runs(xs: Integers, ys: Integers, lengths: Integers) -> tuple[int, int, Cells]:
    left, top = int(xs.min()), int(ys[0])
    width, height = int((xs + lengths).max()) - left, int(ys[-1]) + 1 - top
    starts = (ys - top) * width + xs - left
    edges = np.stack([starts, starts + lengths], axis=1).reshape(-1)
    stretches = np.diff(edges, prepend=0, append=width * height)
    cells = np.repeat((np.arange(len(stretches)) % 2).astype(np.uint8), stretches)
    return left, top, cells.reshape(height, width)


def canvas_of_points(points: Iterator[tuple[int, int]]) -> Canvas:
    """From each live cell's x and y, in any order."""
    canvas = Canvas()
    while batch := list(islice(points, POINTS_AT_ONCE)):
        ys, xs = np.unique(np.array(batch, np.int64)[:, ::-1], axis=0).T
        canvas.add_runs(xs, ys, np.ones_like(xs))
    return canvas


def draw(rows: Iterable[bytes]) -> tuple[Canvas, Size]:
    """Rows of bytes, each 0 or 1. Short rows end in dead cells."""
    canvas, width, height = Canvas(), 0, 0
    for batch in _batches(rows):
        widest = max(1, *map(len, batch))
        flat = b"".join(row.ljust(widest, b"\0") for row in batch)
        canvas.add_cells(0, height, np.frombuffer(flat, np.uint8).reshape(-1, widest))
        width, height = max(width, widest), height + len(batch)
    return canvas, Size(width, height)


def _batches(rows: Iterable[bytes]) -> Iterator[list[bytes]]:
    """Each covers a bounded area, so that one long row does not make all the short ones long."""
    batch: list[bytes] = []
    widest = 64
    for row in rows:
        if batch and (len(batch) + 1) * max(widest, len(row)) > BAND_CELLS:
            yield batch
            batch, widest = [], 64
        batch.append(row)
        widest = max(widest, len(row))
    if batch:
        yield batch


def text_rows(grid: Grid, box: Box, marks: str) -> Iterator[bytes]:
    """Part of a grid as lines of text, many at a time. `marks` is the dead one, then the live."""
    table = bytes.maketrans(b"\0\1\2", f"{marks}\n".encode())
    for top, band in grid.bands():
        rows = band[max(box.top - top, 0) : max(box.bottom - top, 0)]
        lines = np.full((len(rows), box.size.width + 1), 2, np.uint8)
        lines[:, :-1] = unpack(rows, box.right)[:, box.left :]
        yield lines.tobytes().translate(table)
