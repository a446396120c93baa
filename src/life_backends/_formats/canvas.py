"""Where readers put live cells. Its memory follows the length of the file, not the area covered."""

import os
import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import IO, Any, NamedTuple

import numpy as np
import numpy.typing as npt

from .._spec.grid import Box, Cells, box_of, pack, require_within_limits, unpack

Integers = npt.NDArray[np.int64]

MOST_BYTES_IN_MEMORY = 32 << 20  # the rest waits on disk, so a grid may be larger than memory
CELLS_PER_RUN = 64  # where a bitmap and a list of runs take about the same room


class _OnDisk:
    """The rows of a 2-D array, in a file."""

    def __init__(self, file: IO[bytes], array: npt.NDArray[Any]) -> None:
        self._file, self._offset, self._empty = file, file.tell(), array[:0].copy()
        self._count, self._row_bytes = len(array), array[0].nbytes
        file.write(array.tobytes())
        file.flush()

    def __getitem__(self, rows: slice) -> npt.NDArray[Any]:
        first, end, _ = rows.indices(self._count)
        offset = self._offset + first * self._row_bytes
        data = os.pread(self._file.fileno(), (end - first) * self._row_bytes, offset)
        return np.frombuffer(data, self._empty.dtype).reshape(end - first, -1)


class _Piece(NamedTuple):
    """The cells that a reader added in one call."""

    box: Box
    is_bitmap: bool
    data: npt.NDArray[Any] | _OnDisk
    """Packed rows; or the start and end of each live run, counting along the rows of the box."""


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

    def add_runs(self, box: Box, live: npt.NDArray[np.bool_], lengths: Integers) -> None:
        """Runs of live or dead cells that fill the box exactly. No live run spans two rows."""
        width, height = box.size
        if width * height <= CELLS_PER_RUN * len(live):
            self.add_cells(box.left, box.top, np.repeat(live, lengths).reshape(height, width))
        elif live.any():
            ends = np.cumsum(lengths)[live]
            self._add_spans(box, ends - lengths[live], ends)

    def add_points(self, xs: Integers, ys: Integers) -> None:
        box = Box(int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1)
        require_within_limits(*box.size)
        starts = np.unique((ys - box.top) * box.size.width + (xs - box.left))
        self._add_spans(box, starts, starts + 1)

    def _add_spans(self, box: Box, starts: Integers, ends: Integers) -> None:
        ys, xs = np.divmod(starts, box.size.width)
        live = Box(int(xs.min()), int(ys[0]), int((xs + ends - starts).max()), int(ys[-1]) + 1)
        self._keep(box, live.moved(box.left, box.top), False, np.stack([starts, ends], axis=1))

    def _keep(self, box: Box, live: Box, is_bitmap: bool, data: npt.NDArray[Any]) -> None:
        self.box = live.joined(self.box)
        require_within_limits(*self.box.size)
        self._bytes += data.nbytes
        if self._bytes > MOST_BYTES_IN_MEMORY and not self._file:
            import tempfile

            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._pieces.append(
            _Piece(box, is_bitmap, _OnDisk(self._file, data) if self._file else data)
        )

    @cached_property
    def _row_spans(self) -> Integers:
        return np.array([(piece.box.top, piece.box.bottom) for piece in self._pieces]).reshape(
            -1, 2
        )

    def pieces(self, top: int, bottom: int) -> Iterator[tuple[int, int, Cells]]:
        tops, bottoms = self._row_spans.T
        for index in np.flatnonzero((tops < bottom) & (bottoms > top)):
            box, is_bitmap, data = self._pieces[index]
            first, end = max(top - box.top, 0), min(bottom, box.bottom) - box.top
            if is_bitmap:
                yield box.left, box.top + first, unpack(data[first:end], box.size.width)
            else:
                yield from _draw_runs(data[:], box, first, end)


def _draw_runs(runs: Integers, box: Box, first: int, end: int) -> Iterator[tuple[int, int, Cells]]:
    runs = runs[slice(*np.searchsorted(runs[:, 0], np.array([first, end]) * box.size.width))]
    if not len(runs):
        return
    # Only the rectangle that the runs touch is drawn: the box may be vastly wider.
    ys, xs = np.divmod(runs[:, 0], box.size.width)
    lengths = runs[:, 1] - runs[:, 0]
    left, top = int(xs.min()), int(ys[0])
    width, height = int((xs + lengths).max()) - left, int(ys[-1]) + 1 - top
    starts = (ys - top) * width + xs - left
    edges = np.stack([starts, starts + lengths], axis=1).reshape(-1)
    stretches = np.diff(edges, prepend=0, append=width * height)
    cells = np.repeat((np.arange(len(stretches)) % 2).astype(np.uint8), stretches)
    yield box.left + left, box.top + top, cells.reshape(height, width)
