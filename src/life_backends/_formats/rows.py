"""Between rows of bytes and grids, for the formats with one line for each row."""

from collections.abc import Iterable, Iterator

import numpy as np

from .._spec.grid import BAND_CELLS, Box, Grid, Size, unpack
from .canvas import Canvas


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
