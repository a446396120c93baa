"""JSON objects: one list of cells, and the settings that stand beside it."""

import json
import re
from typing import Any, NamedTuple

from .._system.errors import LifeError, quoted
from . import remarks
from .likeness import is_surely_a_row
from .pattern import Pattern
from .source import Line
from .stated_size import StatedSize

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
            remarks.obey(Line(line_number, f"{name}: {unused.pop(key)}"), pattern)
    width, height, size = _take(unused, WIDTH), _take(unused, HEIGHT), _take(unused, {"size"})
    if unused:
        pattern.pass_over(Line(line_number, json.dumps(unused, ensure_ascii=False)))
    given = [width, height, *(size if isinstance(size, list) else [size])]
    sides = [side for side in given if isinstance(side, int)]
    are_named = sides in ([width, height], [size])
    return StatedSize(sides, [1], are_named) if sides else None


def _point(cell: object) -> list[Any] | None:
    """The x and y of an object such as {"x": 2, "y": 1}, unless it says that it is dead."""
    fields = {_plain(key): value for key, value in cell.items()} if isinstance(cell, dict) else {}
    x, y, alive = _take(fields, ACROSS), _take(fields, DOWN), _take(fields, ALIVE)
    if x is None or y is None or alive not in (None, 0, 1) or fields.keys() - INDEX:
        raise LifeError(f'{quoted(cell)} is not a cell; in JSON, write one as {{"x": 2, "y": 1}}')
    return None if alive == 0 else [x, y]


def _take(members: dict[str, Any], keys: set[str]) -> Any:
    return next((members.pop(key) for key in sorted(keys) if key in members), None)


def _plain(key: str) -> str:
    return re.sub("[^a-z]", "", key.lower())
