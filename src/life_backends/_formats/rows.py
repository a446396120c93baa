"""What the formats with one line for each row have in common."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

import numpy as np

from .._spec.grid import BAND_CELLS, Box, Grid, Size, unpack
from .._system.errors import LifeError
from .canvas import Canvas
from .source import Source

WORD = re.compile(r"[^\W\d_]{2,}")
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?][,;\t]")
FENCE = re.compile(r"(?i)```\w*|\[/?code\]|\x1a")  # around a pasted pattern; and DOS's end of file


def is_title(line: str) -> bool:
    """Words. A first row with a slip in it must not pass for a title."""
    letters = sum(len(word) for word in WORD.findall(line[:999]) if word.strip("OoXx"))
    return letters > line.count(".") + line.count("*") or not line.strip().strip("=")


def is_comment(text: str) -> bool:
    """# also draws live cells, so it starts a comment only where words follow."""
    if text[0] != "#":
        return text[0] == "!" or bool(FENCE.fullmatch(text))
    if SPREADSHEET_ERROR.match(text):
        return False
    has_words = any(word.strip("OoXx") for word in WORD.findall(text[:999]))
    return has_words or bool(re.match(r"#[A-Z]( |$)|# +[^\s#.*0-9-]|# +[0-9]+[^\s#.01]", text))


def row_lines(source: Source, is_row: Callable[[str], bool]) -> Iterator[tuple[int, str]]:
    """Each line from the first row on, but for comments, with how many blank ones precede it."""
    blanks, started, after_title, banner_end = 0, False, False, end_of_banner(source)
    ends_per_line = 2 if b"\r\r\n" in source.head else 1  # CRLF, converted once too often
    for line in source.lines():
        text = line.strip()
        if not text:
            blanks += started
        elif source.line <= banner_end or is_comment(text):
            source.pass_over(text)
            blanks -= started * (ends_per_line - 1)
        elif started or (is_row(line) and not (after_title and not text.strip("-~_"))):
            yield blanks // ends_per_line, line.rstrip(" \xa0")
            blanks, started = 0, True
        else:
            source.pass_over(text)
            after_title = True


def end_of_banner(source: Source) -> int:
    """The last line of the # comments at the top, among which a line of # alone is decoration."""
    top = list(takewhile(lambda item: item[1][0] == "#", source.numbered_opening.items()))
    comments = [index for index, (_, text) in enumerate(top) if is_comment(text)]
    if not comments:
        return 0
    above, (number, below) = top[: comments[-1] + 1], top[min(comments[-1] + 1, len(top) - 1)]
    if below in (text for _, text in above):
        return number
    if below == "#" and any("#" in text for text in source.opening[len(above) + 1 :]):
        source.line = number
        raise LifeError("this # could be a comment or a cell; delete it, or add its row's dots")
    return number if below == "#" else above[-1][0]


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
