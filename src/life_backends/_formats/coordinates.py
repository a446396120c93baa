"""Lists of live cells, a pair of numbers on each line."""

import re
from collections.abc import Iterator

from .._system.errors import quoted
from .canvas import canvas_of_points
from .cleaning import Body
from .pattern import Pattern
from .source import Line, LineError

NUMBER = r"""["']?([-+]?(?:0|[1-9][0-9]{0,14}))(?:\.0+)?["']?"""
PAIR = re.compile(rf"[\s,;]*{NUMBER}([\s,;]+){NUMBER}[\s,;]*")
ONLY_NUMBERS = re.compile(r"[-+0-9\s,;]+")
ACROSS, DOWN = {"x", "column", "col", "c", "j"}, {"y", "row", "line", "r", "i"}
CURE = "delete it, or put x,y or row,column above a list that is all cells"


def recognises(body: Body) -> bool:
    """Pairs of only 0 and 1 are a table, unless a heading says otherwise."""
    pairs = [pair for pair in map(PAIR.fullmatch, body.sample) if pair]
    if 2 * len(pairs) <= len(body.sample) and not all(map(ONLY_NUMBERS.fullmatch, body.sample)):
        return False
    has_heading = _row_comes_first(body.heading) is not None
    return any(has_heading or not {pair[1], pair[3]} <= {"0", "1"} for pair in pairs)


def read(body: Body, pattern: Pattern, are_bracketed: bool = False) -> None:
    if body.size:
        raise LineError(body.size.lines[0], f"a size above coordinates is not understood; {CURE}")
    row_comes_first = _row_comes_first(body.heading)
    if row_comes_first is None and not are_bracketed:
        _refuse_other_numbers(body)
    points = _points(body)
    pattern.cells = canvas_of_points(((y, x) for x, y in points) if row_comes_first else points)
    pattern.position = (0, 0)
    if row_comes_first is None:
        pattern.notes.append("read as coordinates x, y; for the other order, put row,column above")
    else:
        pattern.passed_over = [
            line for line in pattern.passed_over if _row_comes_first(line) is None
        ]
        pattern.notes.append(f"read as coordinates {'row, column' if row_comes_first else 'x, y'}")


def _row_comes_first(heading: Line | None) -> bool | None:
    """None unless it names the two axes."""
    words = re.findall(r"[a-z]+", heading.text[:99].lower()) if heading else []
    match [word.removesuffix("s") for word in words]:
        case [first, second] if first in ACROSS and second in DOWN:
            return False
        case [first, second] if first in DOWN and second in ACROSS:
            return True
    return None


def _points(body: Body) -> Iterator[tuple[int, int]]:
    for _, line in body.lines():
        if line.text.strip(" \t,;"):  # a spreadsheet's empty row holds no cell
            pair = _pair(line)
            yield int(pair[1]), int(pair[3])


def _pair(line: Line) -> re.Match[str]:
    if not (pair := PAIR.fullmatch(line.text)):
        problem = f"{quoted(line.text)} is not a pair of coordinates; give only pairs, one a line"
        raise LineError(line.number, problem)
    return pair


def _refuse_other_numbers(body: Body) -> None:
    """A first pair may be the grid's size, and a last one of -1 may mark the end."""
    lines = (line for _, line in body.lines() if line.text.strip(" \t,;"))
    top = last = next(lines)
    first, separators = _pair(top), set()
    most_x = most_y = negatives = 0
    for last in lines:
        pair = _pair(last)
        x, y = int(pair[1]), int(pair[3])
        most_x, most_y, negatives = max(most_x, x), max(most_y, y), negatives + (min(x, y) < 0)
        separators.add(pair[2].strip()[:1])
    if negatives == 1 and _pair(last).group(1, 3) == ("-1", "-1"):
        raise LineError(last.number, f"this could be coordinates or mark the list's end; {CURE}")
    shorter, longer = sorted(map(int, first.group(1, 3)))
    holds_all = (
        not negatives and shorter >= max(1, min(most_x, most_y)) and longer >= max(most_x, most_y)
    )
    if holds_all or (separators and first[2].strip()[:1] not in separators):
        raise LineError(top.number, f"this could be coordinates or the grid's size; {CURE}")
