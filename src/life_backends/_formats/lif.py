"""Read Life 1.05 (pictures in blocks that begin with #P) and Life 1.06 (a list of coordinates)."""

import re
from collections.abc import Iterator
from itertools import islice

from .._system.errors import short_repr
from . import comments
from .canvas import canvas_of_points
from .handmade.lines import prose_between_rows_error
from .handmade.symbols import RowStyle, is_surely_a_row
from .pattern import Pattern
from .source import Line, LineError, Source

LETTER = re.compile(r"[^\W\d]")
POINT = re.compile(r"([-+]?[0-9]{1,15})[\s,;]+([-+]?[0-9]{1,15})")
# The # lines that are not comments: the header, #N (the normal rule) and #P (a block's position).
STRUCTURE = re.compile(r"(?i)#\s*life\s*1\.0[56]|#n|#p[-+0-9\s,;]*")


def recognises(source: Source) -> bool:
    """Return whether the file has a "#Life 1.05" or "#Life 1.06" header."""
    return bool(_version(source))


def has_blocks(source: Source) -> bool:
    """Return whether the file has a "#P x y" line, which positions a block of cells.

    Such a line identifies the Life 1.05 file format, even if the file has no header.
    """
    return any(
        text[:2] == "#P" and POINT.fullmatch(text[2:].strip()) for text in source.opening.values()
    )


def _version(source: Source) -> str:
    """Return "1.05" or "1.06" from a header line such as "#Life 1.06", or "" if there is none."""
    matches = (
        re.match(r"(?i)#\s*life\s*(1\.0[56])", text) for text in islice(source.opening.values(), 10)
    )
    return next((match[1] for match in matches if match), "")


def read(source: Source, pattern: Pattern) -> None:
    """Read a Life 1.05 or Life 1.06 file into `pattern`."""
    if _version(source) == "1.06":
        points = _points_in_list(_content_lines(source, pattern, RowStyle(["0 0"])))
    else:
        points = _points_in_blocks(_content_lines(source, pattern, RowStyle([".*", "."])))
    pattern.cells, pattern.position = canvas_of_points(points), (0, 0)


def _content_lines(source: Source, pattern: Pattern, rows: RowStyle) -> Iterator[Line]:
    """Yield the lines of a Life 1.05 or 1.06 file that hold cells or begin with #.

    Comments and other text are read into `pattern`. If the # lines are indented, the same indent is
    removed from every line. `rows` describes what this format's lines of cells look like, so that a
    mistyped line of cells is not skipped as text.
    """
    has_started, indent, prose_below = False, "", None
    for line in source.lines():
        text = line.text.strip()
        # As in Golly, a blank line is not a row.
        if not text or (not has_started and not text.strip("=-")):
            continue
        if text.startswith("#"):
            indent = line.text[: line.text.index("#")]
            if not STRUCTURE.fullmatch(text):
                comments.read_comment(line, pattern)
        elif LETTER.search(text) and not (is_surely_a_row(text, None) or rows.might_be_a_row(text)):
            comments.read_prose(line, pattern)
            prose_below = line if has_started else None
            continue
        elif prose_below:
            raise prose_between_rows_error(prose_below)
        else:
            has_started = True
        yield Line(line.number, line.text.rstrip().removeprefix(indent))


def _points_in_list(lines: Iterator[Line]) -> Iterator[tuple[int, int]]:
    """Yield the (x, y) of each live cell from the lines of a Life 1.06 file."""
    return (_parse_point(number, text.lstrip()) for number, text in lines if text[0] != "#")


def _points_in_blocks(lines: Iterator[Line]) -> Iterator[tuple[int, int]]:
    """Yield the (x, y) of each live cell from the lines of a Life 1.05 file."""
    left = y = 0
    for number, text in lines:
        if re.match(r"(?i)#p(?![a-z])", text):
            left, y = _parse_point(number, text[2:].strip() or "0 0")
        elif not text.startswith("#"):
            if unknown := re.search(r"[^.*Oo ]", text):
                raise LineError(
                    number, f"{short_repr(unknown[0])} is not a cell; Life 1.05 has . and *"
                )
            yield from ((left + x, y) for x, symbol in enumerate(text) if symbol not in ". ")
            y += 1


def _parse_point(number: int, text: str) -> tuple[int, int]:
    """Parse "x y" as two integers. `number` is the line number for the error message."""
    if not (match := POINT.fullmatch(text)):
        problem = f"{short_repr(text)} is not a position; give x and y, of at most 15 digits"
        raise LineError(number, problem)
    return int(match[1]), int(match[2])
