"""Write RLE with enough information for both this package and Golly to continue the run exactly."""

import re
from collections.abc import Iterator
from functools import cache
from typing import BinaryIO

import numpy as np
import numpy.typing as npt

from ..._core.grid import Box, Cells, Grid, live_box, unpack
from ..._core.quadtree import EMPTY_BOX, Integers, PlaneGrid, Quadtree, live_points
from ..._core.snapshot import Snapshot
from ..comments import generated_comments, kept_comments
from ..pattern import write_rule_field

CELLS_IN_CACHE = 1 << 17
LINE = re.compile(rb".{0,69}[bo$!]")  # at most 70 characters, and never half a run
LONG_RUN = 1000
DEAD, LIVE, NEW_ROW = 0, 1, 2


def write(snapshot: Snapshot, file: BinaryIO) -> None:
    """Write a snapshot as RLE, with its position, generation, rule, boundary and comments."""
    grid = snapshot.grid
    if isinstance(grid, PlaneGrid):
        box, chunks = grid.box, _runs_on_plane(grid.tree)
    else:
        box = live_box(grid) or EMPTY_BOX
        box, chunks = box.moved(-(grid.width // 2), -(grid.height // 2)), _runs_on_grid(grid, box)
    lines = [
        f"#CXRLE Pos={box.left},{box.top} Gen={snapshot.generation}",
        *generated_comments(snapshot),
    ]
    lines += kept_comments(snapshot, "#C ")
    lines.append(
        f"x = {box.size.width}, y = {box.size.height}, rule = {write_rule_field(snapshot)}"
    )
    file.write("".join(line + "\n" for line in lines).encode())
    unfinished = b""
    for runs in chunks:
        *full, unfinished = LINE.findall(unfinished + runs)
        file.write(b"\n".join([*full, b""]))
    file.write(unfinished + b"\n")


def _runs_on_grid(grid: Grid, box: Box) -> Iterator[bytes]:
    """Yield the RLE text, in chunks, for a bounded grid whose live cells lie within `box`."""
    last_row = box.top
    for top, band in grid.bands():
        occupied = np.flatnonzero(band.max(axis=1))
        step = max(1, CELLS_IN_CACHE // grid.width)
        for rows in (occupied[i : i + step] for i in range(0, len(occupied), step)):
            cells = unpack(band[rows], box.right)[:, box.left :]
            yield _encode(cells, np.diff(top + rows, prepend=last_row))
            last_row = top + int(rows[-1])
    yield b"!"


def _runs_on_plane(tree: Quadtree) -> Iterator[bytes]:
    """Yield the RLE text, in chunks, for cells on the infinite plane.

    Only the live cells are visited, since the space between them may be vast.
    """
    last_row = 0
    for xs, ys in live_points(tree):
        rows_down = np.diff(ys, prepend=last_row)
        dead_before = np.where(rows_down, xs, np.diff(xs, prepend=-1) - 1)
        is_first = (rows_down > 0) | (dead_before > 0)
        is_first[0] = True
        firsts = np.flatnonzero(is_first)
        lengths = np.diff(firsts, append=len(xs))
        counts = np.stack([rows_down[firsts], dead_before[firsts], lengths], axis=1).reshape(-1)
        yield _format_runs(np.tile(np.array([NEW_ROW, DEAD, LIVE], np.uint8), len(firsts)), counts)
        last_row = int(ys[-1])
    yield b"!"


def _encode(cells: Cells, rows_down: Integers) -> bytes:
    """Return the RLE text for the non-empty rows of a grid, which are given in `cells`.

    `rows_down[i]` is how many rows `cells[i]` lies below the previous non-empty row, and so how
    many row ends ("$") are written before it.
    """
    with_row_starts = np.full((len(cells), cells.shape[1] + 1), NEW_ROW, np.uint8)
    with_row_starts[:, 1:] = cells
    flat = np.append(with_row_starts.reshape(-1), np.uint8(NEW_ROW))
    ends = np.flatnonzero(flat[1:] != flat[:-1])
    kinds, counts = flat[ends], np.diff(ends, prepend=-1)
    row_starts = np.flatnonzero(kinds == NEW_ROW)
    row_ends = row_starts - 1
    counts[row_starts] = rows_down
    counts[row_ends[kinds[row_ends] == DEAD]] = 0
    return _format_runs(kinds, counts)


def _format_runs(kinds: npt.NDArray[np.uint8], counts: Integers) -> bytes:
    """Return the RLE text for runs of the given kinds (DEAD, LIVE or NEW_ROW) and counts.

    A run whose count is 0 is left out.
    """
    long_runs = tuple(counts[counts >= LONG_RUN].tolist())
    text: bytes = _run_texts().take(np.minimum(counts, LONG_RUN) * 4 + kinds).tobytes()
    return text.translate(None, b"\0") % long_runs


@cache
def _run_texts() -> npt.NDArray[np.uint32]:
    """Return a lookup table of the RLE text of every short run, such as "12o", in four bytes each.

    The index is 4 * count + kind, where kind is 0 for dead cells, 1 for live cells and 2 for row
    ends. The entries for the largest count, LONG_RUN, have "%d" in place of the count, for the
    caller to fill in.
    """
    counts = ["", *map(str, range(2, LONG_RUN)), "%d"]
    texts = [""] * 4 + [count + letter for count in counts for letter in "bo$?"]
    return np.array(texts, "S4").view(np.uint32)
