"""What the formats with one line for each row have in common."""

import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from .._spec.grid import BAND_CELLS, LONGEST_SIDE, Box, Grid, Size, band_spans, unpack
from .._system.errors import LifeError
from .canvas import Canvas
from .source import Source

WORD = re.compile(r"[^\W\d_]{2,}")


def is_title(line: str) -> bool:
    """Words, or a rule drawn under them. A first row with a slip in it must not pass for one."""
    letters = sum(len(word) for word in WORD.findall(line) if word.strip("OoXx"))
    return letters > line.count(".") + line.count("*") or not line.strip().strip("=-~_`")


def row_lines(source: Source, is_row: Callable[[str], bool]) -> Iterator[tuple[int, str]]:
    """Each line from the first row on, but for comments, with how many blank ones precede it."""
    blanks, started = 0, False
    for line in source.lines():
        text = line.lstrip()
        if not text:
            blanks += started
            if blanks > LONGEST_SIDE:
                raise LifeError(f"there are more rows than the limit of {LONGEST_SIDE:,}")
        elif not _is_comment(text) and (started or is_row(line)):
            yield blanks, line.rstrip()
            blanks, started = 0, True


def _is_comment(text: str) -> bool:
    """# also draws live cells, so it starts a comment only where other characters follow."""
    return text[0] == "!" or (text[0] == "#" and bool(re.search(r"[^#.0\s]", text)))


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
    for top, bottom in band_spans(grid.width, box.top, box.bottom):
        lines = np.full((bottom - top, box.size.width + 1), 2, np.uint8)
        lines[:, :-1] = unpack(grid.rows(top, bottom), box.right)[:, box.left :]
        yield lines.tobytes().translate(table)
