"""Nested lists from JSON, Python, C, MATLAB and their like, as the lines of a plain file."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from ..._system.errors import LifeError, short_repr
from .. import comments
from ..pattern import Pattern
from ..source import ENOUGH, Line, LineError
from .lines import SAMPLE_LINES, Body, StatedSize, list_start
from .rows_or_prose import is_surely_a_row

MAX_CHARACTERS = 1 << 27  # json holds the whole of it in memory
OBJECT_START = re.compile(r"""[\[\s]*\{\s*"[^"\n]*"\s*:""")
STRING = r""""[^"\n]*"|'[^'\n]*'"""
NOT_VALUES = re.compile(rf"({STRING})|(?:#|//|%).*|/\*.*?\*/|,\s*dtype\s*=[\w.\s'\"]+|;\s*\Z")
AS_JSON = str.maketrans("({)}'", '[[]]"')
MISSING_COMMA = re.compile(r"(?<=[\w\]])(?=\s+[-\w\[])")  # as NumPy prints an array
LAST_COMMA = re.compile(r",(?=\s*[\]}])")
BARE_POINT = re.compile(r"(?<=[0-9])\.(?![0-9])")
MATRIX = re.compile(r"(?a)[\s\[]*\[(?P<rows>[^\[\]\"]*)\][\s\]]*")

NOT_A_GRID = "give the grid as a list of rows, such as [[0, 1], [1, 1]]"
ANY_ORDER = Line(0, "coordinates")
"""The heading of pairs that are called coordinates, in an order that is not said."""

# Keys are matched in lower case, with only their letters.
POINTS = re.compile(r".*(coord|point|position|live|living).*")
SETTINGS = {
    "rule": re.compile(r"rule(s|string)?"),
    "boundary": re.compile(r"boundary|boundaries|edges?|topology"),
    "wrap": re.compile(r"(is)?(wrap(s|ped|ping|around|edges)?|torus|toroidal|periodic)"),
}
BIRTH, SURVIVAL = {"birth", "born", "b"}, {"survival", "survive", "s"}
WIDTH, HEIGHT = {"width", "cols", "columns"}, {"height", "rows"}
ACROSS, DOWN = {"x", "col", "column"}, {"y", "row"}
ALIVE, INDEX = {"alive", "isalive", "live", "state", "value"}, {"id", "index"}


def recognises(body: Body) -> bool:
    return bool(list_start(body.sample[0]))


def are_pairs(body: Body) -> bool:
    """Round brackets around two numbers are coordinates, even if those are 0 and 1."""
    return any(re.search(r"\(\s*-?\d+[\s,]+-?\d+\s*\)", text[:ENOUGH]) for text in body.sample[:2])


def unbracketed(body: Body, pattern: Pattern) -> Body:
    """A line for each row. Its number is that of the row."""
    numbers, text = _whole_text(body)
    start = list_start(text.partition("\n")[0])
    assert start
    text = text.lstrip()[start.end() :]
    sides = [int(side) for side in re.findall(r"\[(\d{1,8})\]", start["declaration"] or "")]
    if OBJECT_START.match(text):
        found = _parsed(LAST_COMMA.sub("", text.rstrip("; \n")), numbers)
        rows, size, heading = cells_in(found, numbers[0], pattern)
        body = replace(body, size=size or body.size, heading=heading or body.heading)
    else:
        if any(match[0][0] in "#/%" for match in NOT_VALUES.finditer(text)):
            pattern.dropped.add("comments beside the rows")
        text = _as_json(text)
        rows = _parsed(f"[{text}]", numbers)
        body = replace(body, size=StatedSize(sides, [1]) if sides else body.size)
    while len(rows) == 1 and isinstance(rows[0], list) and not _is_a_row(rows[0]):
        rows = rows[0]
    if not rows or not all(isinstance(row, str) or _is_a_row(row) for row in rows):
        raise LifeError(f"these JSON or other lists are not rows of cells; {NOT_A_GRID}")
    if len(rows) == 1 and len(rows[0]) > 2 and not re.match(r"\W\s*[\[({\"']", text):
        raise LifeError(f"a flat list does not say where its rows end; {NOT_A_GRID}")

    def lines() -> Iterator[tuple[int, Line]]:
        for number, row in enumerate(rows, 1):
            yield 0, Line(number, row if isinstance(row, str) else ";".join(map(str, row)) + ";")

    sample = [line.text for _, line in islice(lines(), SAMPLE_LINES)]
    return replace(body, lines=lines, sample=sample)


def _whole_text(body: Body) -> tuple[list[int], str]:
    numbers, texts, length = [], [], 0
    for _, line in body.lines():
        if (length := length + len(line.text) + 1) > MAX_CHARACTERS:
            raise LifeError("nested lists are limited to 128 MiB; save the grid as .npy or CSV")
        numbers.append(line.number)
        texts.append(line.text)
    return numbers, "\n".join(texts)


def _as_json(text: str) -> str:
    """Every line stays where it is, so that an error can name it."""
    text = NOT_VALUES.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    text = text.translate(AS_JSON).replace("True", "true").replace("False", "false")
    if (matrix := MATRIX.fullmatch(text)) and _has_rows_as_matlab_does(matrix["rows"]):
        text = "[" + re.sub(r"[^;\n]*\w[^;\n]*", r"[\g<0>]", matrix["rows"]).replace(";", "") + "]"
    if '"' not in text:  # these would spoil the rows of a picture
        text = MISSING_COMMA.sub(",", BARE_POINT.sub("", text))
    return LAST_COMMA.sub("", re.sub(r"(?<=\])(?=\s*\[)", ",", text)).rstrip(", \n")


def _has_rows_as_matlab_does(text: str) -> bool:
    """A semicolon ends a row, and so does a line's end with no comma, which C would need."""
    return ";" in text or bool(re.search(r"\w *\n\s*\w", text))


def _parsed(text: str, numbers: list[int]) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        problem = f"cannot read this as JSON or nested lists ({error.msg}); {NOT_A_GRID}"
        raise LineError(numbers[error.lineno - 1], problem) from None
    except (RecursionError, ValueError):
        raise LifeError(f"this JSON is too deep, or a number too long; {NOT_A_GRID}") from None


def _is_a_row(value: object) -> bool:
    """A list of strings that are longer than a mark is a picture, and so is not one row."""
    if not (isinstance(value, list) and value):
        return False
    kinds = set(map(type, value))
    return kinds <= {int, float, bool} or (kinds == {str} and max(map(len, value)) <= 1)


class Found(NamedTuple):
    """Rows or pairs; the size that is stated; and for pairs, a heading that names them."""

    rows: list[Any]
    size: StatedSize | None
    heading: Line | None


def cells_in(found: Any, line_number: int, pattern: Pattern) -> Found:
    members = found if isinstance(found, dict) else {"points": found}
    keys = [key for key, value in members.items() if _could_be_cells(value)]
    if len(keys) != 1:
        raise LifeError(f"this JSON does not hold one grid; {NOT_A_GRID}")
    rows = members.pop(keys[0])
    size = _obey(members, line_number, pattern)
    if isinstance(rows[0], dict):
        return Found([point for cell in rows if (point := _point(cell))], size, Line(0, "x,y"))
    are_pairs = POINTS.fullmatch(_plain(keys[0])) and all(
        isinstance(row, list) and len(row) == 2 for row in rows
    )
    return Found(rows, size, ANY_ORDER if are_pairs else None)


def _could_be_cells(value: object) -> bool:
    if not (isinstance(value, list) and value):
        return False
    first = value[0]
    return isinstance(first, list | dict) or (
        isinstance(first, str) and is_surely_a_row(first, None)
    )


def _obey(members: dict[str, Any], line_number: int, pattern: Pattern) -> StatedSize | None:
    """Settings may be gathered in an object of their own. Any other member is quoted."""
    flat: dict[str, Any] = {}
    for key, value in members.items():
        flat |= value if isinstance(value, dict) else {key: value}
    unused = {_plain(key): value for key, value in flat.items()}
    birth, survival = _take(unused, BIRTH), _take(unused, SURVIVAL)
    if birth is not None or survival is not None:
        unused["rulestring"] = re.sub(r"[\[\], ]", "", f"B{birth}/S{survival}")
    for name, keys in SETTINGS.items():
        for key in list(filter(keys.fullmatch, unused)):
            comments.obey(Line(line_number, f"{name}: {unused.pop(key)}"), pattern)
    width, height, size = _take(unused, WIDTH), _take(unused, HEIGHT), _take(unused, {"size"})
    if unused:
        pattern.pass_over(Line(line_number, json.dumps(unused, ensure_ascii=False)))
        pattern.dropped.add("other JSON members")
    given = [width, height, *(size if isinstance(size, list) else [size])]
    sides = [side for side in given if isinstance(side, int)]
    are_named = sides in ([width, height], [size])
    return StatedSize(sides, [1], are_named) if sides else None


def _point(cell: object) -> list[Any] | None:
    """The x and y of an object such as {"x": 2, "y": 1}, unless it says that it is dead."""
    fields = {_plain(key): value for key, value in cell.items()} if isinstance(cell, dict) else {}
    x, y, alive = _take(fields, ACROSS), _take(fields, DOWN), _take(fields, ALIVE)
    if x is None or y is None or alive not in (None, 0, 1) or fields.keys() - INDEX:
        raise LifeError(
            f'{short_repr(cell)} is not a cell; in JSON, write one as {{"x": 2, "y": 1}}'
        )
    return None if alive == 0 else [x, y]


def _take(members: dict[str, Any], keys: set[str]) -> Any:
    return next((members.pop(key) for key in sorted(keys) if key in members), None)


def _plain(key: str) -> str:
    return re.sub("[^a-z]", "", key.lower())
