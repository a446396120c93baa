"""Tables of 0 and 1, as spreadsheets and programs save them."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from .._system.errors import LifeError, quoted
from .cleaning import is_comment, is_title, row_lines
from .pattern import Pattern
from .rows import draw
from .source import Line, LineError, Source

SEPARATOR = re.compile(r"[,;\t]")
BLANK = b"\2"


def recognises(source: Source) -> bool:
    """A first row of separate values. Digits that touch, or that lie among dots, are a picture."""
    texts = (text for text in source.opening.values() if text[0] != "#")
    fields = _fields(next((text for text in texts if not is_comment(text) and _is_row(text)), ""))
    return "." not in fields and any(map(_is_cell, fields))


def read(source: Source, pattern: Pattern) -> None:
    lines = partial(row_lines, source, _is_row, pattern.read_remark)
    # Spreadsheets leave empty rows and columns around a table, so find where its values are.
    left, right, has_zeros, is_solid = 1 << 62, 0, False, True
    for blanks, line in lines():
        row = _values(line)
        is_solid = is_solid and not blanks and BLANK not in row and right in (0, len(row))
        if row.strip(BLANK):
            left = min(left, len(row) - len(row.lstrip(BLANK)))
            right = max(right, len(row.rstrip(BLANK)))
            has_zeros = has_zeros or 0 in row
    if not right:
        raise LifeError("there is no pattern in it; give a table of 0 and 1")
    is_doubtful = not has_zeros and not any(map(SEPARATOR.search, source.opening.values()))
    if is_doubtful and (not is_solid or len({line.text for _, line in lines()}) > 1):
        raise LifeError("the blanks could be dead cells or separators; write dead cells as 0")
    if has_zeros or is_solid:
        pattern.cells, drawn = draw(_whole_rows((line for _, line in lines()), left, right))
        pattern.fill_grid(drawn)
    else:  # with no zeros, dead cells are left empty, as the blanks in a picture are
        rows = (row for blanks, line in lines() for row in [*[b""] * blanks, _values(line)])
        pattern.cells, _ = draw(row.replace(BLANK, b"\0") for row in rows)


def _whole_rows(lines: Iterator[Line], left: int, right: int) -> Iterator[bytes]:
    empty_line = 0
    for line in lines:
        if not (cells := _values(line)[left:right]).strip(BLANK):
            empty_line = empty_line or line.number
        elif empty_line or len(cells) < right - left or BLANK in cells:
            problem = f"this row lacks values; give all {right - left}, each 0 or 1"
            raise LineError(empty_line or line.number, problem)
        else:
            yield cells


def _values(line: Line) -> bytes:
    fields = _fields(line.text)
    try:
        return b"".join(map(_value, fields))  # type: ignore[arg-type]
    except TypeError:
        unknown = next(text for text in fields if _value(text) is None)
        problem = f"{quoted(unknown)} is not 0 or 1; a table holds only those, with no index"
        raise LineError(line.number, problem) from None


def _is_row(line: str) -> bool:
    """Not a title, nor a heading for each column."""
    fields = [text for text in _fields(line) if _value(text) != BLANK]
    if sum(map(_is_cell, fields)) >= (1 if SEPARATOR.search(line) else 2):
        return True
    are_headings = all(text.strip("\" '")[:1].isalpha() for text in fields)
    return not (are_headings or is_title(line))


def _fields(line: str) -> list[str]:
    is_only_indented = " " in line.strip() and not SEPARATOR.search(line.strip())
    return (
        SEPARATOR.split(line) if SEPARATOR.search(line) and not is_only_indented else line.split()
    )


def _is_cell(text: str) -> bool:
    return _value(text) in (b"\0", b"\1")


@lru_cache(256)
def _value(text: str) -> bytes | None:
    text = text.strip().strip("\"'").strip().lower()
    if not text:
        return BLANK
    if match := re.fullmatch(r"(?:\+|-(?=0))?([01])(\.0+)?(e[-+]?0+)?", text):
        return bytes([int(match[1])])
    return {"false": b"\0", "true": b"\1"}.get(text)
