"""Storage for the live cells of a pattern while its file is being read.

Memory use is proportional to the length of the file, not to the area that the pattern covers.
"""

import io
import mmap
import weakref
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any, NamedTuple

import numpy as np
import numpy.typing as npt

from .._core.grid import BAND_CELLS, Box, Cells, Packed, Size, box_of, pack, row_bytes, unpack
from .._core.quadtree import Integers, Quadtree
from .._core.quadtree_builder import QuadtreeBuilder
from .._system.caching import cached_property

MAX_BYTES_IN_MEMORY = 32 << 20  # the rest goes to disk, so a grid may be larger than memory
POINTS_AT_ONCE = 1 << 16


class _ArrayOnDisk:
    """A 2-D array that has been appended to a file, and is read back by slicing its rows."""

    def __init__(self, file: IO[bytes], array: npt.NDArray[Any]) -> None:
        self._file, self._offset, self._empty = file, file.seek(0, io.SEEK_END), array[:0].copy()
        self._count, self._row_bytes = len(array), array[0].nbytes
        file.write(array.tobytes())
        file.flush()

    def __getitem__(self, rows: slice) -> npt.NDArray[Any]:
        first, end, _ = rows.indices(self._count)
        start, stop = (self._offset + row * self._row_bytes for row in (first, end))
        page = start - start % mmap.ALLOCATIONGRANULARITY
        # Use mmap, not seek and read: threads and forked children share the file's position.
        with mmap.mmap(
            self._file.fileno(), stop - page, offset=page, access=mmap.ACCESS_READ
        ) as mapping:
            data = mapping[start - page :]
        return np.frombuffer(data, self._empty.dtype).reshape(end - first, -1)


class _Piece(NamedTuple):
    """The cells that were added to a Canvas in one call, and the rectangle that they cover."""

    box: Box
    is_bitmap: bool
    data: npt.NDArray[Any] | _ArrayOnDisk
    """For a bitmap, rows with one bit per cell. Otherwise (x, y, length) for each live run."""


class Canvas:
    """A store for the live cells of a pattern while its file is being read.

    Cells are kept in the form in which they were added: as bitmaps, or as horizontal runs.

    Attributes:
        box: The bounding box of the live cells, or None if there are none.
    """

    def __init__(self) -> None:
        self.box: Box | None = None
        self._pieces: list[_Piece] = []
        self._bytes = 0
        self._file: IO[bytes] | None = None

    def add_cells(self, x: int, y: int, cells: npt.NDArray[Any]) -> None:
        """Add a 2-D array of 0 and 1, with its top left corner at (x, y)."""
        packed = pack(cells)
        if live := box_of(packed):
            box = Box(x, y, x + cells.shape[1], y + len(cells))
            self._store(box, live.moved(x, y), True, packed)

    def add_runs(self, xs: Integers, ys: Integers, lengths: Integers) -> None:
        """Add horizontal runs of live cells, each given by its first cell (x, y) and its length.

        The runs must be sorted by row and must not overlap.
        """
        if len(xs):
            box = Box(int(xs.min()), int(ys[0]), int((xs + lengths).max()), int(ys[-1]) + 1)
            self._store(box, box, False, np.stack([xs, ys, lengths], axis=1))

    def _store(self, box: Box, live: Box, is_bitmap: bool, data: npt.NDArray[Any]) -> None:
        """Store a batch of cells that covers `box`, and whose live cells all lie within `live`.

        `data` is rows with one bit per cell if `is_bitmap`, and otherwise (x, y, length) for each
        horizontal run of live cells. Beyond 32 MiB in all, batches go to a temporary file.
        """
        self.box = live.union(self.box)
        self._bytes += data.nbytes
        if self._bytes > MAX_BYTES_IN_MEMORY and not self._file:
            import tempfile

            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._pieces.append(
            _Piece(box, is_bitmap, _ArrayOnDisk(self._file, data) if self._file else data)
        )

    def quadtree(self, left: int, top: int) -> Quadtree:
        """Return the cells as a quadtree, with the canvas's origin at (`left`, `top`)."""
        builder = QuadtreeBuilder(left, top)
        for box, is_bitmap, data in self._pieces:
            if is_bitmap:
                builder.add_packed(box.left, box.top, data[:])
            else:
                builder.add_runs(*data[:].T)
        return builder.finish()

    def packed(self, box: Box) -> Packed:
        """Return the cells in `box`, as rows with one bit per cell.

        The box must be wide enough to include every live cell of the rows that it covers.
        """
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
        """The (top, bottom) range of rows that each batch of added cells covers.

        The result is cached, so use it only after all the cells have been added.
        """
        spans = [(piece.box.top, piece.box.bottom) for piece in self._pieces]
        return np.array(spans, np.int64).reshape(-1, 2)

    def _patches(self, top: int, bottom: int) -> Iterator[tuple[int, int, Cells]]:
        """Yield 2-D arrays that together hold every live cell from row `top` to before `bottom`.

        Each item is (x, y, array), where (x, y) is the position of the array's top left corner.
        """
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
    """Draw horizontal runs of live cells in the smallest 2-D array that holds them.

    Each run is given by its first cell (x, y) and its length, in reading order. The result is the x
    and y of the array's top left corner, followed by the array.
    """
    left, top = int(xs.min()), int(ys[0])
    width, height = int((xs + lengths).max()) - left, int(ys[-1]) + 1 - top
    starts = (ys - top) * width + xs - left
    edges = np.stack([starts, starts + lengths], axis=1).reshape(-1)
    stretches = np.diff(edges, prepend=0, append=width * height)
    cells = np.repeat((np.arange(len(stretches)) % 2).astype(np.uint8), stretches)
    return left, top, cells.reshape(height, width)


def canvas_of_points(points: Iterator[tuple[int, int]]) -> Canvas:
    """Return a canvas whose live cells are the given (x, y) points, in any order."""
    canvas = Canvas()
    while batch := list(islice(points, POINTS_AT_ONCE)):
        ys, xs = np.unique(np.array(batch, np.int64)[:, ::-1], axis=0).T
        canvas.add_runs(xs, ys, np.ones_like(xs))
    return canvas


def canvas_of_rows(rows: Iterable[bytes]) -> tuple[Canvas, Size]:
    """Store rows of cells in a new Canvas, and return it with the rows' overall width and height.

    Each row has a byte (0 or 1) for each cell. Short rows are padded with dead cells.
    """
    canvas, width, height = Canvas(), 0, 0
    for batch in _batches(rows):
        widest = max(1, *map(len, batch))
        flat = b"".join(row.ljust(widest, b"\0") for row in batch)
        canvas.add_cells(0, height, np.frombuffer(flat, np.uint8).reshape(-1, widest))
        width, height = max(width, widest), height + len(batch)
    return canvas, Size(width, height)


def _batches(rows: Iterable[bytes]) -> Iterator[list[bytes]]:
    """Group consecutive rows of cells into lists that each cover up to about four million cells.

    Every row counts as being as long as the longest in its list, since the caller pads them to
    that.
    """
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
