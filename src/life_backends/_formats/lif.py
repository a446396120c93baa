"""Life 1.05 (blocks of pictures) and Life 1.06 (a list of coordinates)."""

import re
from collections.abc import Iterator
from itertools import islice

from .._system.errors import short_repr
from . import comments
from .canvas import canvas_of_points
from .handmade.lines import among_cells
from .handmade.rows_or_prose import SureRows, is_surely_a_row
from .pattern import Pattern
from .source import Line, LineError, Source

LETTER = re.compile(r"[^\W\d]")
POINT = re.compile(r"([-+]?[0-9]{1,15})[\s,;]+([-+]?[0-9]{1,15})")
STRUCTURE = re.compile(r"(?i)#\s*life\s*1\.0[56]|#n|#p[-+0-9\s,;]*")


def recognises(source: Source) -> bool:
    return bool(_version(source))


def has_blocks(source: Source) -> bool:
    """Some Life 1.05 files lack their first line."""
    return any(
        text[:2] == "#P" and POINT.fullmatch(text[2:].strip()) for text in source.opening.values()
    )


def _version(source: Source) -> str:
    matches = (
        re.match(r"(?i)#\s*life\s*(1\.0[56])", text) for text in islice(source.opening.values(), 10)
    )
    return next((match[1] for match in matches if match), "")


def read(source: Source, pattern: Pattern) -> None:
    if _version(source) == "1.06":
        points = _listed(_cleaned(source, pattern, SureRows(["0 0"])))
    else:
        points = _drawn(_cleaned(source, pattern, SureRows([".*", "."])))
    pattern.cells, pattern.position = canvas_of_points(points), (0, 0)


def _cleaned(source: Source, pattern: Pattern, rows: SureRows) -> Iterator[Line]:
    """Cells and # lines, less the indent that those show the whole file to have."""
    has_started, indent, prose_below = False, "", None
    for line in source.lines():
        text = line.text.strip()
        if not text or (not has_started and not text.strip("=-")):  # as in Golly, blank is no row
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
            raise among_cells(prose_below)
        else:
            has_started = True
        yield Line(line.number, line.text.rstrip().removeprefix(indent))


def _listed(lines: Iterator[Line]) -> Iterator[tuple[int, int]]:
    return (_point(number, text.lstrip()) for number, text in lines if text[0] != "#")


def _drawn(lines: Iterator[Line]) -> Iterator[tuple[int, int]]:
    left = y = 0
    for number, text in lines:
        if re.match(r"(?i)#p(?![a-z])", text):
            left, y = _point(number, text[2:].strip() or "0 0")
        elif not text.startswith("#"):
            if unknown := re.search(r"[^.*Oo ]", text):
                raise LineError(
                    number, f"{short_repr(unknown[0])} is not a cell; Life 1.05 has . and *"
                )
            yield from ((left + x, y) for x, mark in enumerate(text) if mark not in ". ")
            y += 1


def _point(number: int, text: str) -> tuple[int, int]:
    if not (match := POINT.fullmatch(text)):
        problem = f"{short_repr(text)} is not a position; give x and y, of at most 15 digits"
        raise LineError(number, problem)
    return int(match[1]), int(match[2])
