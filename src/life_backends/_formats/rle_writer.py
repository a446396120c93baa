"""Writes RLE from which this program and Golly both continue exactly."""

import re
from collections.abc import Iterator
from functools import cache
from typing import BinaryIO

import numpy as np
import numpy.typing as npt

from .._spec.grid import Box, Cells, Grid, live_box, unpack
from .._spec.snapshot import Snapshot

CELLS_IN_CACHE = 1 << 17
LINE = re.compile(rb".{0,69}[bo$!]")  # at most 70 characters, and never half a run
SURFACES = {"dead": "P", "torus": "T"}
LONG_RUN = 1000
DEAD, LIVE, NEW_ROW = 0, 1, 2


def write(snapshot: Snapshot, file: BinaryIO) -> None:
    grid, (rule, boundary) = snapshot.grid, snapshot.game
    box = live_box(grid) or Box(0, 0, 0, 0)
    position = f"{box.left - grid.width // 2},{box.top - grid.height // 2}"
    surface = f"{SURFACES[boundary]}{grid.width},{grid.height}"
    lines = [f"#CXRLE Pos={position} Gen={snapshot.generation}"]
    if goal := snapshot.goal:
        lines.append(f"#C Checkpoint of a run to generation {goal.generation}, until {goal.until}")
    lines.append(f"x = {box.size.width}, y = {box.size.height}, rule = {rule}:{surface}")
    file.write("".join(line + "\n" for line in lines).encode())
    unfinished = b""
    for runs in _runs(grid, box):
        *full, unfinished = LINE.findall(unfinished + runs)
        file.write(b"\n".join([*full, b""]))
    file.write(unfinished + b"\n")


def write_gzip(snapshot: Snapshot, file: BinaryIO) -> None:
    import gzip

    # Level 1 is several times quicker, and soup hardly packs tighter at any other.
    with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as packed:
        write(snapshot, packed)  # type: ignore[arg-type]


def _runs(grid: Grid, box: Box) -> Iterator[bytes]:
    last_row = box.top
    for top, band in grid.bands():
        occupied = np.flatnonzero(band.max(axis=1))
        step = max(1, CELLS_IN_CACHE // grid.width)
        for rows in (occupied[i : i + step] for i in range(0, len(occupied), step)):
            cells = unpack(band[rows], box.right)[:, box.left :]
            yield _encode(cells, np.diff(top + rows, prepend=last_row))
            last_row = top + int(rows[-1])
    yield b"!"


def _encode(cells: Cells, rows_down: npt.NDArray[np.int64]) -> bytes:
    """Rows that each hold a live cell, and lie `rows_down` below the one before."""
    marked = np.full((len(cells), cells.shape[1] + 1), NEW_ROW, np.uint8)
    marked[:, 1:] = cells
    flat = np.append(marked.reshape(-1), np.uint8(NEW_ROW))
    ends = np.flatnonzero(flat[1:] != flat[:-1])
    kinds, counts = flat[ends], np.diff(ends, prepend=-1)
    row_starts = np.flatnonzero(kinds == NEW_ROW)
    row_ends = row_starts - 1
    counts[row_starts] = rows_down
    counts[row_ends[kinds[row_ends] == DEAD]] = 0
    long_runs = tuple(counts[counts >= LONG_RUN].tolist())
    text: bytes = _spellings().take(np.minimum(counts, LONG_RUN) * 4 + kinds).tobytes()
    return text.translate(None, b"\0") % long_runs


@cache
def _spellings() -> npt.NDArray[np.uint32]:
    """The text of each run in four bytes, at 4 * count + kind. A long one's count is filled in."""
    counts = ["", *map(str, range(2, LONG_RUN)), "%d"]
    texts = [""] * 4 + [count + letter for count in counts for letter in "bo$?"]
    return np.array(texts, "S4").view(np.uint32)
