"""Tables of 0 and 1, as spreadsheets and programs save them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from .._spec.grid import Box, checked_size
from .._system.errors import LifeError, quoted
from .pattern import Pattern
from .rows import draw, is_title, row_lines
from .source import Source

SEPARATOR = re.compile(r"[,;\t]")
BLANK = b"\2"


def recognises(source: Source) -> bool:
    """Digits that touch are a picture, and so are ones drawn in any shape among blanks."""
    rows = (line for line in source.opening if line[0] not in "#!" and _is_row(line))
    first = next(rows, "")
    if not any(_value(text) in (b"\0", b"\1") for text in _fields(first)):
        return False
    if first.replace("1", "").strip():
        return True
    others = set(rows) - {first}
    return any("0" in _fields(line) for line in others) if others else " " in first


def read(source: Source) -> Pattern:
    # Spreadsheets leave empty rows and columns around a table, so find where its values are.
    left, right, has_zeros, shapes = 1 << 62, 0, False, set()
    for row in _rows(source):
        shapes.add((len(row), BLANK in row))
        if row.strip(BLANK):
            left = min(left, len(row) - len(row.lstrip(BLANK)))
            right = max(right, len(row.rstrip(BLANK)))
            has_zeros = has_zeros or 0 in row
    if not right:
        raise LifeError("there is no pattern in it; give a table of 0 and 1")

    def whole_rows() -> Iterator[bytes]:
        for row in _rows(source):
            if not (cells := row[left:right]).strip(BLANK):
                continue
            if len(cells) < right - left or BLANK in cells:
                raise LifeError(f"this row lacks values; give all {right - left}, each 0 or 1")
            yield cells

    if has_zeros or shapes == {(right, False)}:
        canvas, drawn = draw(whole_rows())
        return Pattern(canvas, frame=Box(0, 0, *drawn), size=checked_size(*drawn))
    # With no zeros, dead cells are left empty, as the blanks in a picture are.
    canvas, _ = draw(row.replace(BLANK, b"\0") for row in _rows(source, keep_gaps=True))
    return Pattern(canvas)


def _rows(source: Source, keep_gaps: bool = False) -> Iterator[bytes]:
    for blanks, line in row_lines(source, _is_row):
        fields = _fields(line)
        try:
            row = b"".join(map(_value, fields))  # type: ignore[arg-type]
        except TypeError:
            stranger = next(text for text in fields if _value(text) is None)
            raise LifeError(
                f"{quoted(stranger)} is not 0 or 1; a table holds only those, with no index"
            ) from None
        yield from [b""] * (blanks if keep_gaps else 0)
        yield row


def _is_row(line: str) -> bool:
    """Not a title, nor a heading for each column."""
    values = [_value(text) for text in _fields(line)]
    if None not in values:
        return any(value != BLANK for value in values)
    return not is_title(line) and not all(
        text.strip("\" '")[:1].isalpha() for text in _fields(line) if text.strip()
    )


def _fields(line: str) -> list[str]:
    return SEPARATOR.split(line) if SEPARATOR.search(line) else line.split()


@lru_cache(256)
def _value(text: str) -> bytes | None:
    text = text.strip().strip("\"'").strip().lower()
    if not text:
        return BLANK
    if match := re.fullmatch(r"\+?([01])(\.0*)?(e[-+]?0+)?", text):
        return bytes([int(match[1])])
    return {"false": b"\0", "true": b"\1"}.get(text)
