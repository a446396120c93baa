"""Convert nested lists in JSON, Python, NumPy, MATLAB, C or Java syntax to plain rows of text.

The text is rewritten as JSON and parsed. The resulting rows are then read as a table, a picture or
a list of coordinates. A JSON object may also give the rule, the boundary and the size.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from ..._system.errors import LifeError, short_repr
from .. import comments
from ..pattern import Pattern
from ..source import PEEK_LENGTH, Line, LineError, Source
from .lines import SAMPLE_LINES, Body, StatedSize, list_start
from .symbols import is_surely_a_row

MAX_CHARACTERS = 1 << 27  # the json module needs the whole text in memory
OBJECT_START = re.compile(r"""[\[\s]*\{\s*"[^"\n]*"\s*:""")
STRING = r""""[^"\n]*"|'[^'\n]*'"""
# Comments, NumPy's dtype argument and a final semicolon. Strings are captured, to be left intact.
NOT_VALUES = re.compile(rf"({STRING})|(?:#|//|%).*|/\*.*?\*/|,\s*dtype\s*=[\w.\s'\"]+|;\s*\Z")
AS_JSON = str.maketrans("({)}'", '[[]]"')
MISSING_COMMA = re.compile(r"(?<=[\w\]])(?=\s+[-\w\[])")  # as NumPy prints an array
TRAILING_COMMA = re.compile(r",(?=\s*[\]}])")
BARE_POINT = re.compile(r"(?<=[0-9])\.(?![0-9])")  # NumPy prints the float 1.0 as "1."
# A list with no inner lists, which may be a MATLAB matrix such as "[0 1; 1 1]".
MATRIX = re.compile(r"(?a)[\s\[]*\[(?P<rows>[^\[\]\"]*)\][\s\]]*")

GRID_ADVICE = "give the grid as a list of rows, such as [[0, 1], [1, 1]]"
COORDINATES_HEADING = Line(0, "coordinates")
"""The heading for pairs that a JSON key identifies as coordinates, without giving their order."""

# JSON keys are converted to lower case, and stripped of all but letters, before they are matched.
POINTS_KEY = re.compile(r".*(coord|point|position|live|living).*")
SETTINGS = {
    "rule": re.compile(r"rule(s|string)?"),
    "boundary": re.compile(r"boundary|boundaries|edges?|topology"),
    "wrap": re.compile(r"(is)?(wrap(s|ped|ping|around|edges)?|torus|toroidal|periodic)"),
}
BIRTH_KEYS, SURVIVAL_KEYS = {"birth", "born", "b"}, {"survival", "survive", "s"}
WIDTH_KEYS, HEIGHT_KEYS = {"width", "cols", "columns"}, {"height", "rows"}
X_KEYS, Y_KEYS = {"x", "col", "column"}, {"y", "row"}
ALIVE_KEYS, INDEX_KEYS = {"alive", "isalive", "live", "state", "value"}, {"id", "index"}


def is_json_object(source: Source) -> bool:
    """Return whether the file begins with a JSON object, or with a list of JSON objects."""
    return bool(OBJECT_START.match("".join(source.opening.values())))


def recognises(body: Body) -> bool:
    """Return whether a file's first data line begins a JSON object or a list like "[[0, 1],"."""
    return bool(list_start(body.sample[0]))


def are_pairs(body: Body) -> bool:
    """Return whether a file's list begins with tuples like "(0, 1)", which mean coordinates."""
    return any(
        re.search(r"\(\s*-?\d+[\s,]+-?\d+\s*\)", text[:PEEK_LENGTH]) for text in body.sample[:2]
    )


def as_rows(body: Body, pattern: Pattern) -> Body:
    """Convert a file's nested list or JSON object to one line for each inner list or string.

    For example, [[0, 1], [1, 1]] gives the lines "0;1;" and "1;1;". The lines are numbered by their
    position in the list, not in the file. A rule or boundary in a JSON object is applied to
    `pattern`.
    """
    numbers, text = _whole_text(body)
    start = list_start(text.partition("\n")[0])
    assert start
    text = text.lstrip()[start.end() :]
    sides = [int(side) for side in re.findall(r"\[(\d{1,8})\]", start["declaration"] or "")]
    if OBJECT_START.match(text):
        document = _parse_json(TRAILING_COMMA.sub("", text.rstrip("; \n")), numbers)
        rows, size, heading = _cells_in_json(document, numbers[0], pattern)
        body = replace(body, size=size or body.size, heading=heading or body.heading)
    else:
        if any(match[0][0] in "#/%" for match in NOT_VALUES.finditer(text)):
            pattern.dropped.add("comments beside the rows")
        text = _as_json(text)
        rows = _parse_json(f"[{text}]", numbers)
        body = replace(body, size=StatedSize(sides, [1]) if sides else body.size)
    while len(rows) == 1 and isinstance(rows[0], list) and not _is_a_row(rows[0]):
        rows = rows[0]
    if not rows or not all(isinstance(row, str) or _is_a_row(row) for row in rows):
        raise LifeError(f"these JSON or other lists are not rows of cells; {GRID_ADVICE}")
    if len(rows) == 1 and len(rows[0]) > 2 and not re.match(r"\W\s*[\[({\"']", text):
        raise LifeError(f"a flat list does not say where its rows end; {GRID_ADVICE}")

    def lines() -> Iterator[tuple[int, Line]]:
        for number, row in enumerate(rows, 1):
            yield 0, Line(number, row if isinstance(row, str) else ";".join(map(str, row)) + ";")

    sample = [line.text for _, line in islice(lines(), SAMPLE_LINES)]
    return replace(body, lines=lines, sample=sample)


def _whole_text(body: Body) -> tuple[list[int], str]:
    """Return the line numbers of a file's data lines, and those lines joined by newlines."""
    numbers, texts, length = [], [], 0
    for _, line in body.lines():
        if (length := length + len(line.text) + 1) > MAX_CHARACTERS:
            raise LifeError("nested lists are limited to 128 MiB; save the grid as .npy or CSV")
        numbers.append(line.number)
        texts.append(line.text)
    return numbers, "\n".join(texts)


def _as_json(text: str) -> str:
    """Rewrite a nested list in Python, NumPy, MATLAB, C or Java syntax as JSON.

    Line breaks are preserved, so that a syntax error can be reported with its line number.
    """
    text = NOT_VALUES.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    text = text.translate(AS_JSON).replace("True", "true").replace("False", "false")
    if (matrix := MATRIX.fullmatch(text)) and _has_matlab_rows(matrix["rows"]):
        text = "[" + re.sub(r"[^;\n]*\w[^;\n]*", r"[\g<0>]", matrix["rows"]).replace(";", "") + "]"
    if '"' not in text:  # these substitutions would corrupt rows that are strings
        text = MISSING_COMMA.sub(",", BARE_POINT.sub("", text))
    return TRAILING_COMMA.sub("", re.sub(r"(?<=\])(?=\s*\[)", ",", text)).rstrip(", \n")


def _has_matlab_rows(text: str) -> bool:
    """Return whether a matrix's rows end as in MATLAB: at ";", or at a newline with no comma."""
    return ";" in text or bool(re.search(r"\w *\n\s*\w", text))


def _parse_json(text: str, numbers: list[int]) -> Any:
    """Parse JSON. `numbers` gives the file's line number for each line of `text`, for errors."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        problem = f"cannot read this as JSON or nested lists ({error.msg}); {GRID_ADVICE}"
        raise LineError(numbers[error.lineno - 1], problem) from None
    except (RecursionError, ValueError):
        raise LifeError(f"this JSON is too deep, or a number too long; {GRID_ADVICE}") from None


def _is_a_row(value: object) -> bool:
    """Return whether a JSON value is one row: a list of numbers, booleans or single characters."""
    if not (isinstance(value, list) and value):
        return False
    kinds = set(map(type, value))
    return kinds <= {int, float, bool} or (kinds == {str} and max(map(len, value)) <= 1)


class _JsonCells(NamedTuple):
    """The cells that were found in a JSON object."""

    rows: list[Any]
    """The rows of the grid, or the coordinates of the live cells."""
    size: StatedSize | None
    """The grid size that the object states, if any."""
    heading: Line | None
    """If the rows are coordinates, a heading that tells the coordinate reader so."""


def _cells_in_json(document: Any, line_number: int, pattern: Pattern) -> _JsonCells:
    """Return the grid rows or live-cell coordinates in parsed JSON, with any stated grid size.

    `document` is an object, or a list of points such as {"x": 2, "y": 1}. An object's rule and
    boundary are applied to `pattern`. `line_number` is where the JSON begins, for messages.

    Raises:
        LifeError: Unless exactly one member of the object could be the cells.
    """
    members = document if isinstance(document, dict) else {"points": document}
    keys = [key for key, value in members.items() if _could_be_cells(value)]
    if len(keys) != 1:
        raise LifeError(f"this JSON does not hold one grid; {GRID_ADVICE}")
    rows = members.pop(keys[0])
    size = _apply_members(members, line_number, pattern)
    if isinstance(rows[0], dict):
        return _JsonCells([point for cell in rows if (point := _point(cell))], size, Line(0, "x,y"))
    are_pairs = POINTS_KEY.fullmatch(_normalise_key(keys[0])) and all(
        isinstance(row, list) and len(row) == 2 for row in rows
    )
    return _JsonCells(rows, size, COORDINATES_HEADING if are_pairs else None)


def _could_be_cells(value: object) -> bool:
    """Return whether a JSON value could hold a pattern's cells, judging by its first item.

    The value must be a list of lists, of objects, or of strings that draw rows, such as ".*.".
    """
    if not (isinstance(value, list) and value):
        return False
    first = value[0]
    return isinstance(first, list | dict) or (
        isinstance(first, str) and is_surely_a_row(first, None)
    )


def _apply_members(
    members: dict[str, Any], line_number: int, pattern: Pattern
) -> StatedSize | None:
    """Apply a JSON object's rule and boundary to `pattern`, and return its grid size, or None.

    These keys may be inside a nested object. Unknown keys are reported to the user as ignored, at
    line `line_number` of the file.
    """
    flat: dict[str, Any] = {}
    for key, value in members.items():
        flat |= value if isinstance(value, dict) else {key: value}
    unused = {_normalise_key(key): value for key, value in flat.items()}
    birth, survival = _take(unused, BIRTH_KEYS), _take(unused, SURVIVAL_KEYS)
    if birth is not None or survival is not None:
        unused["rulestring"] = re.sub(r"[\[\], ]", "", f"B{birth}/S{survival}")
    for name, keys in SETTINGS.items():
        for key in list(filter(keys.fullmatch, unused)):
            comments.apply_settings(Line(line_number, f"{name}: {unused.pop(key)}"), pattern)
    width, height = _take(unused, WIDTH_KEYS), _take(unused, HEIGHT_KEYS)
    size = _take(unused, {"size"})
    if unused:
        pattern.ignore_line(Line(line_number, json.dumps(unused, ensure_ascii=False)))
        pattern.dropped.add("other JSON members")
    given = [width, height, *(size if isinstance(size, list) else [size])]
    sides = [side for side in given if isinstance(side, int)]
    are_named = sides in ([width, height], [size])
    return StatedSize(sides, [1], are_named) if sides else None


def _point(cell: object) -> list[Any] | None:
    """Return [x, y] for a JSON cell such as {"x": 2, "y": 1}, or None if it is marked as dead.

    A dead cell has a field such as "alive": false. A value that is not a cell raises LifeError.
    """
    fields = (
        {_normalise_key(key): value for key, value in cell.items()}
        if isinstance(cell, dict)
        else {}
    )
    x, y, alive = _take(fields, X_KEYS), _take(fields, Y_KEYS), _take(fields, ALIVE_KEYS)
    if x is None or y is None or alive not in (None, 0, 1) or fields.keys() - INDEX_KEYS:
        raise LifeError(
            f'{short_repr(cell)} is not a cell; in JSON, write one as {{"x": 2, "y": 1}}'
        )
    return None if alive == 0 else [x, y]


def _take(members: dict[str, Any], keys: set[str]) -> Any:
    """Pop one of `keys` from the dict `members` and return its value, or None if none is present.

    If several are present, the first in alphabetical order is taken.
    """
    return next((members.pop(key) for key in sorted(keys) if key in members), None)


def _normalise_key(key: str) -> str:
    return re.sub("[^a-z]", "", key.lower())
