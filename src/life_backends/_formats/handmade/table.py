"""Read tables, such as CSV files, which have a value for each cell with separators in between."""

import csv
import re
from collections.abc import Callable, Iterator

from ..._system.errors import LifeError
from ..canvas import canvas_of_rows
from ..pattern import Pattern
from ..source import PEEK_LENGTH, Line, LineError
from .coordinates import has_index
from .lines import Body
from .symbols import SEPARATOR, has_words, live_symbols, normalise_value

DELIMITERS = ";\t,"  # in order of priority: beside ";" or a tab, a comma is a decimal point
EMPTY = b"\2"  # stands for an empty field, beside 0 for a dead cell and 1 for a live cell
MAX_SYMBOLS = 4  # no valid table has more different values than this

Rows = Callable[[], Iterator[tuple[int, int, bytes]]]
"""Iterates over a table's rows, as (blank lines above, line number, one byte for each field)."""


def recognises(body: Body, live: str | None) -> bool:
    """Return whether a file's data lines are a table with separators between cells, such as CSV.

    The alternative is a grid drawn with one character for each cell, such as ".*." or ". * .".
    `live` is the value that the user named as a live cell, if any.
    """
    if any("," in text or ";" in text for text in body.sample):
        return True
    tabs = {text.count("\t") for text in body.sample}
    values = [normalise_value(value) for value in body.sample[0].split()]
    if len(tabs) == 1 and any(re.search(r"\S\t+\S", text) for text in body.sample):
        return "." not in values
    if (live and len(live) > 1) or (has_words(body.sample[0]) and len(set(values)) < len(values)):
        return True  # the cell values are words or numbers
    words = (word for text in body.sample for word in text[:PEEK_LENGTH].split())
    others = set(map(normalise_value, words)) - {"0", "1"}
    return bool({"0", "1"} & set(values)) and all(value.strip("01.") for value in others)


def read(body: Body, pattern: Pattern) -> None:
    """Read a table of cells, such as CSV, into `pattern`.

    If the table writes out its dead cells, its size becomes the size of a finite grid.
    """
    delimiter = _delimiter_of(body.sample)
    if body.heading and (delimiter or " ") in body.heading.text and has_index(body.heading):
        raise LineError(body.heading.number, "the first column is an index; delete that column")
    symbols = _symbols_in(body, delimiter)
    live = live_symbols(symbols, pattern.live_symbol, has_blanks=symbols.keys() == {"X", "x"})
    as_bytes = {symbol: int(symbol in live) for symbol in symbols} | {"": EMPTY[0]}

    def rows() -> Iterator[tuple[int, int, bytes]]:
        for blanks, line in body.lines():
            yield blanks, line.number, bytes(map(as_bytes.__getitem__, _values(line, delimiter)))

    is_spaced_evenly = delimiter or len({text.rstrip() for text in body.sample}) == 1
    if symbols.keys() - live or (is_spaced_evenly and _is_solid(rows)):
        pattern.cells, drawn = canvas_of_rows(_whole_rows(rows))
    elif not delimiter:
        raise LifeError("the spaces could be dead cells or separators; write dead cells as 0")
    else:  # dead cells are empty fields, like the spaces in a picture
        pattern.cells, drawn = canvas_of_rows(
            row.replace(EMPTY, b"\0")
            for blanks, _, last in rows()
            for row in [*[b""] * blanks, last]
        )
        box = pattern.cells.box
        has_empty_border = box and box.top and box.bottom < drawn.height
        # The table's edges are not meant as the edges of a grid.
        if not body.size and (live == {"1"} or not has_empty_border):
            return
    if body.size:
        body.size.check(drawn)
    pattern.fill_grid(drawn)
    are_different_pairs = drawn.width == 2 and 1 < drawn.height == len(set(body.sample))
    if are_different_pairs and symbols.keys() == {"0", "1"}:
        pattern.notes.append("read as two columns of cells; for coordinates, put x,y above them")


def _delimiter_of(sample: list[str]) -> str:
    """Return the delimiter that the sample rows use, or "" if they are separated by spaces.

    A delimiter between values takes priority over a delimiter at the start or end of a line.
    """
    between = "".join(text.strip(" ;\t,") for text in sample)
    at_ends = "".join(text.strip() if " " in text.strip() else text for text in sample)
    return next((each for text in (between, at_ends) for each in DELIMITERS if each in text), "")


def _values(line: Line, delimiter: str) -> list[str]:
    """Split a table's row into cell values at `delimiter`, such as ",".

    If `delimiter` is empty or not in the row, split at the row's own delimiter or at spaces.
    """
    text = line.text.rstrip(" " + DELIMITERS.replace(delimiter, ""))
    if delimiter not in text or not delimiter:  # rows may differ in how they are typed
        if not SEPARATOR.search(text.strip()) or normalise_value(text) in ("0", "1"):
            return list(map(normalise_value, text.split()))
        delimiter = _delimiter_of([text])
    try:
        fields = next(csv.reader([text], delimiter=delimiter, strict=False))
    except csv.Error as error:
        raise LineError(line.number, f"this is not a row of a table ({error})") from None
    return list(map(normalise_value, fields))


def _symbols_in(body: Body, delimiter: str) -> dict[str, int]:
    """Map each non-empty value in the table to the number of the line where it first appears.

    The search stops early once there are too many different values for a valid table.
    """
    symbols: dict[str, int] = {}
    for _, line in body.lines():
        for value in filter(None, dict.fromkeys(_values(line, delimiter))):
            symbols.setdefault(value, line.number)
        if len(symbols) > MAX_SYMBOLS:
            break
    if not symbols:
        raise LifeError("there is no pattern in the file; give a table of 0 and 1")
    return symbols


def _is_solid(rows: Rows) -> bool:
    """Return whether the table is a rectangle with no empty field and no blank line."""
    lengths = {0 if blanks or EMPTY in row else len(row) for blanks, _, row in rows()}
    return len(lengths) == 1 and 0 not in lengths


def _whole_rows(rows: Rows) -> Iterator[bytes]:
    """Yield a table's rows of cells, without the empty border that a spreadsheet may leave.

    Each row has one byte (0 or 1) for each cell.

    Raises:
        LineError: If the remaining rows are not a complete rectangle.
    """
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
