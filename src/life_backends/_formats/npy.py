"""Read and write NumPy's .npy format, a few rows at a time. Nothing is ever unpickled."""

from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy_format

from .._core.grid import band_spans, checked_cells, checked_size, unpack
from .._core.snapshot import Snapshot
from .._system.errors import LifeError
from .canvas import Canvas
from .pattern import Pattern
from .source import Source


def recognises(source: Source) -> bool:
    """Return whether the file begins with the .npy signature."""
    return source.head.startswith(npy_format.MAGIC_PREFIX)


def read(source: Source, pattern: Pattern) -> None:
    """Read a 2-D array of 0 and 1 from a .npy file into `pattern`."""
    file = source.binary
    file.seek(0)
    try:
        is_version_1 = npy_format.read_magic(file) == (1, 0)
        read_header = (
            npy_format.read_array_header_1_0 if is_version_1 else npy_format.read_array_header_2_0
        )
        shape, by_columns, dtype = read_header(file)
    except Exception:  # the header is parsed as Python, which raises many kinds of error
        raise LifeError("the .npy header is damaged; save the array again") from None
    if len(shape) != 2 or dtype.kind not in "biuf":
        raise LifeError(
            f"the array has type {dtype} and shape {shape}; a grid is a 2-D array of 0 and 1"
        )
    if shape == (0, 0):  # saved from a plane with no live cells
        return
    size = checked_size(shape[1], shape[0])
    length, count = reversed(size) if by_columns else size
    pattern.cells = canvas = Canvas()
    for first, end in band_spans(length, 0, count):
        wanted = (end - first) * length * dtype.itemsize
        if len(data := file.read(wanted)) < wanted:
            raise LifeError("the array ends early; the file may have been cut short")
        cells = np.frombuffer(data, dtype).reshape(-1, length)
        x, y, cells = (first, 0, cells.T) if by_columns else (0, first, cells)
        canvas.add_cells(x, y, checked_cells(cells, y, x))
    pattern.fill_grid(size)
    if file.read(1):
        pattern.dropped.add("data after the first array")


def write(snapshot: Snapshot, file: BinaryIO) -> None:
    """Write the whole grid as a .npy array of uint8."""
    grid = snapshot.grid
    header = {"descr": "|u1", "fortran_order": False, "shape": (grid.height, grid.width)}
    npy_format.write_array_header_1_0(file, header)
    for _, band in grid.bands():
        file.write(unpack(band, grid.width).tobytes())
