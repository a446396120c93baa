"""Read a list of live cells with a pair of coordinates on each line, optionally after an index."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..._core.grid import Box, Size
from ..._system.errors import LifeError, short_repr
from ..canvas import canvas_of_points
from ..pattern import Pattern
from ..source import PEEK_LENGTH, Line, LineError
from .lines import Body
from .symbols import normalise_value

# A number that may be quoted or printed as a float, such as 7, "-7.0" or 7.0e+00.
NUMBER = (
    r"""["']?([-+]?(?:0|[1-9][0-9]{0,14})(?:\.0+)?|[-+]?[0-9](?:\.[0-9]+)?[eE]\+?0?[0-9])["']?"""
)
PAIR = re.compile(rf"[\s,;]*{NUMBER}([\s,;]+){NUMBER}[\s,;]*")
ONLY_NUMBERS = re.compile(r"[-+0-9\s,;]+")
X_NAMES, Y_NAMES = {"x", "column", "col", "c", "j"}, {"y", "row", "line", "r", "i"}
AMBIGUOUS_PAIR_ADVICE = "if it is not a cell, delete it; otherwise put x,y or row,column above"
INDEX = re.compile(r"""(?ix) \ * "? (id | index | idx | no | nr | unnamed:\ 0) "? [\s,;]+ """)
UNNAMED_INDEX = re.compile(r'("")?[,;\t]')
FIRST_VALUE = re.compile(r"\s*[^\s,;]+")
AXES_IN_PHRASE = re.compile(r"\b(row|y|column|col|x)\W+(row|y|column|col|x)\b")


def has_index(heading: Line) -> bool:
    """Return whether a table's heading line starts with a row-number column, such as "id"."""
    return bool(INDEX.match(heading.text))


def without_index(body: Body) -> Body:
    """Return a file's lines of coordinates without their first column, if that numbers the rows.

    The heading shows such a column, as in "id,x,y", or ",x,y" as pandas writes it. With any other
    heading, or none, `body` is returned unchanged.
    """
    if not (heading := body.heading):
        return body
    index = INDEX.match(heading.text) or UNNAMED_INDEX.match(heading.text)
    axes = Line(heading.number, heading.text[index.end() :]) if index else None
    if _row_comes_first(axes) is None or any(map(PAIR.fullmatch, body.sample)):
        return body

    def lines() -> Iterator[tuple[int, Line]]:
        for blanks, (number, text) in body.lines():
            yield blanks, Line(number, FIRST_VALUE.sub("", text, count=1))

    sample = [FIRST_VALUE.sub("", text, count=1) for text in body.sample]
    return Body(lines, sample, body.size, axes)


def recognises(body: Body) -> bool:
    """Return whether a file's data lines list the coordinates of live cells, a pair to a line.

    Pairs that contain only 0 and 1 count as a grid two cells wide instead, unless there is a
    heading such as "x,y".
    """
    pairs = [pair for pair in map(PAIR.fullmatch, body.sample) if pair]
    if 2 * len(pairs) <= len(body.sample) and not all(map(ONLY_NUMBERS.fullmatch, body.sample)):
        return False
    has_heading = _row_comes_first(body.heading) is not None
    return any(
        has_heading or not {normalise_value(pair[1]), normalise_value(pair[3])} <= {"0", "1"}
        for pair in pairs
    )


def read(body: Body, pattern: Pattern, are_bracketed: bool = False) -> None:
    """Read a file's lines of live-cell coordinates into `pattern`.

    Each pair is x, y unless a heading such as "row,column" says otherwise, and a note tells the
    user which order was used. Set `are_bracketed` if the pairs came from a list such as [[0, 1],
    [2, 3]]. That skips the check for a first pair that is really the grid's size, or a last pair
    "-1 -1" that only marks the end.
    """
    if body.size and not body.size.are_named:
        raise LineError(body.size.lines[0], "coordinates take no size or count; delete this line")
    row_comes_first = _row_comes_first(body.heading)
    if row_comes_first is None and not are_bracketed:
        _refuse_size_or_end_marker(body)
    if body.heading and (axes := AXES_IN_PHRASE.search(body.heading.text[:PEEK_LENGTH].lower())):
        row_comes_first = _row_comes_first(Line(body.heading.number, axes[0]))
    points = ((point.first, point.second) for point in _points(body))
    pattern.cells = canvas_of_points(((y, x) for x, y in points) if row_comes_first else points)
    if body.size:
        pattern.fill_grid(size := Size(body.size.sides[0], body.size.sides[-1]))
        if not Box(0, 0, *size).contains(pattern.cells.box):
            raise LifeError(f"a cell lies outside its {size} grid, whose top left cell is 0,0")
    else:
        pattern.position = (0, 0)
    if row_comes_first is None:
        pattern.notes.append("read as coordinates x, y; for the other order, put row,column above")
    else:
        if body.heading and _row_comes_first(body.heading) is not None:
            pattern.comments.discard(body.heading)
        pattern.ignored_lines = [
            line for line in pattern.ignored_lines if _row_comes_first(line) is None
        ]
        pattern.notes.append(f"read as coordinates {'row, column' if row_comes_first else 'x, y'}")


def _row_comes_first(heading: Line | None) -> bool | None:
    """Return True for a heading like "row,column", False for "x,y", and None for any other."""
    words = re.findall(r"[a-z]+", heading.text[:99].lower()) if heading else []
    match [word.removesuffix("s") for word in words]:
        case [first, second] if first in X_NAMES and second in Y_NAMES:
            return False
        case [first, second] if first in Y_NAMES and second in X_NAMES:
            return True
    return None


class _Point(NamedTuple):
    """One line of a coordinate list: its two numbers, their separator, and its line number."""

    first: int
    second: int
    separator: str
    line_number: int


def _points(body: Body) -> Iterator[_Point]:
    """Yield the two integers on each line of a coordinate list, or raise LineError."""
    for _, (number, text) in body.lines():
        if not text.strip(" \t,;"):
            continue  # a spreadsheet's empty row holds no cell
        pair = PAIR.fullmatch(text)
        if not (pair and float(pair[1]).is_integer() and float(pair[3]).is_integer()):
            problem = f"{short_repr(text)} is not a pair of coordinates; give one pair on each line"
            raise LineError(number, problem)
        yield _Point(int(float(pair[1])), int(float(pair[3])), pair[2].strip()[:1], number)


def _refuse_size_or_end_marker(body: Body) -> None:
    """Raise LineError if the first or last pair in a list of coordinates might not be a cell.

    The first pair might be the grid's size, if the other pairs fit within it or are punctuated
    differently. A last pair "-1 -1" might only mark the end of the list.
    """
    points, separators = _points(body), set()
    top = last = next(points)
    max_first = max_second = negatives = 0
    for last in points:
        max_first, max_second = max(max_first, last.first), max(max_second, last.second)
        if last.first < 0 or last.second < 0:
            negatives += 1
        separators.add(last.separator)
    if negatives == 1 and last.first == last.second == -1:
        problem = "this could be coordinates or a marker for the list's end"
        raise LineError(last.line_number, f"{problem}; {AMBIGUOUS_PAIR_ADVICE}")
    sides, extent = sorted((top.first, top.second)), sorted((max_first, max_second))
    could_be_size = not negatives and sides[0] >= max(1, extent[0]) and sides[1] >= extent[1]
    if could_be_size or (separators and top.separator not in separators):
        raise LineError(
            top.line_number,
            f"this could be coordinates or the grid's size; {AMBIGUOUS_PAIR_ADVICE}",
        )
