"""Tables, as spreadsheets and programs save them: a value for each cell, between separators."""

import csv
import re
from collections.abc import Callable, Iterator

from ..._system.errors import LifeError
from ..canvas import draw
from ..pattern import Pattern
from ..source import ENOUGH, Line, LineError
from .coordinates import has_index
from .lines import Body
from .marks import live_marks, mark_in
from .rows_or_prose import SEPARATOR, has_words

DELIMITERS = ";\t,"  # a comma comes last, since beside the others it is a decimal point
EMPTY = b"\2"
MAX_MARKS = 4

Rows = Callable[[], Iterator[tuple[int, int, bytes]]]
"""For each row: the blank lines above it, its line's number, and a byte for each value."""


def recognises(body: Body, live: str | None) -> bool:
    """Marks that touch, or that lie among dots with only blanks between, are a picture."""
    if any("," in text or ";" in text for text in body.sample):
        return True
    tabs = {text.count("\t") for text in body.sample}
    values = [mark_in(value) for value in body.sample[0].split()]
    if len(tabs) == 1 and any(re.search(r"\S\t+\S", text) for text in body.sample):
        return "." not in values
    if (live and len(live) > 1) or (has_words(body.sample[0]) and len(set(values)) < len(values)):
        return True  # its marks are words or numbers
    others = {mark_in(value) for text in body.sample for value in text[:ENOUGH].split()} - {
        "0",
        "1",
    }
    return bool({"0", "1"} & set(values)) and all(value.strip("01.") for value in others)


def read(body: Body, pattern: Pattern) -> None:
    delimiter = _delimiter_of(body.sample)
    if body.heading and (delimiter or " ") in body.heading.text and has_index(body.heading):
        raise LineError(body.heading.number, "the first column is an index; delete that column")
    marks = _marks_in(body, delimiter)
    live = live_marks(marks, pattern.live_mark, has_blanks=marks.keys() == {"X", "x"})
    as_bytes = {mark: int(mark in live) for mark in marks} | {"": EMPTY[0]}

    def rows() -> Iterator[tuple[int, int, bytes]]:
        for blanks, line in body.lines():
            yield blanks, line.number, bytes(map(as_bytes.__getitem__, _values(line, delimiter)))

    is_spaced_evenly = delimiter or len({text.rstrip() for text in body.sample}) == 1
    if marks.keys() - live or (is_spaced_evenly and _is_solid(rows)):
        pattern.cells, drawn = draw(_whole_rows(rows))
    elif not delimiter:
        raise LifeError("the blanks could be dead cells or separators; write dead cells as 0")
    else:  # dead cells are left empty, as the blanks in a picture are
        pattern.cells, drawn = draw(
            row.replace(EMPTY, b"\0")
            for blanks, _, last in rows()
            for row in [*[b""] * blanks, last]
        )
        box = pattern.cells.box
        has_empty_border = box and box.top and box.bottom < drawn.height
        if not body.size and (live == {"1"} or not has_empty_border):  # its edges are not meant
            return
    if body.size:
        body.size.check(drawn)
    pattern.fill_grid(drawn)
    are_different_pairs = drawn.width == 2 and 1 < drawn.height == len(set(body.sample))
    if are_different_pairs and marks.keys() == {"0", "1"}:
        pattern.notes.append("read as two columns of cells; for coordinates, put x,y above them")


def _delimiter_of(sample: list[str]) -> str:
    """One that stands between values counts for more than one at a line's end. "" is blanks."""
    between = "".join(text.strip(" ;\t,") for text in sample)
    at_ends = "".join(text.strip() if " " in text.strip() else text for text in sample)
    return next((mark for text in (between, at_ends) for mark in DELIMITERS if mark in text), "")


def _values(line: Line, delimiter: str) -> list[str]:
    text = line.text.rstrip(" " + DELIMITERS.replace(delimiter, ""))
    if delimiter not in text or not delimiter:  # rows may differ in how they are typed
        if not SEPARATOR.search(text.strip()) or mark_in(text) in ("0", "1"):
            return list(map(mark_in, text.split()))
        delimiter = _delimiter_of([text])
    try:
        return list(map(mark_in, next(csv.reader([text], delimiter=delimiter, strict=False))))
    except csv.Error as error:
        raise LineError(line.number, f"it is not a row of a table ({error})") from None


def _marks_in(body: Body, delimiter: str) -> dict[str, int]:
    """Each with the number of its first line. It stops once there are too many for any grid."""
    marks: dict[str, int] = {}
    for _, line in body.lines():
        for value in filter(None, dict.fromkeys(_values(line, delimiter))):
            marks.setdefault(value, line.number)
        if len(marks) > MAX_MARKS:
            break
    if not marks:
        raise LifeError("there is no pattern in it; give a table of 0 and 1")
    return marks


def _is_solid(rows: Rows) -> bool:
    """Whether it is a rectangle with no empty value."""
    lengths = {0 if blanks or EMPTY in row else len(row) for blanks, _, row in rows()}
    return len(lengths) == 1 and 0 not in lengths


def _whole_rows(rows: Rows) -> Iterator[bytes]:
    """Without the empty rows and columns that spreadsheets leave around a table."""
    columns, empty_line = None, 0
    for _, number, row in rows():
        if not row.strip(EMPTY):
            empty_line = empty_line or (number if columns else 0)
            continue
        span = len(row) - len(row.lstrip(EMPTY)), len(row.rstrip(EMPTY))
        columns = columns or span
        if empty_line or span != columns or EMPTY in row[slice(*span)]:
            problem = "this row lacks values, or has more than the first; give one for each cell"
            raise LineError(empty_line or number, problem)
        yield row[slice(*span)]
