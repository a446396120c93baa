"""Nested lists from JSON, Python, C and their like, turned into the lines of a plain file."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .._system.errors import LifeError
from . import remarks
from .cleaning import LIST_START, SAMPLE_LINES, Body
from .likeness import is_surely_a_row
from .pattern import Pattern
from .source import Line, LineError
from .stated_size import StatedSize

MOST_CHARACTERS = 1 << 27  # json holds the whole of it in memory
OBJECT_START = re.compile(r"""[\[\s]*\{\s*"[^"\n]*"\s*:""")
STRING = r""""[^"\n]*"|'[^'\n]*'"""
NOT_VALUES = re.compile(rf"({STRING})|(?:#|//).*|/\*.*?\*/|,\s*dtype\s*=[\w.\s'\"]+|;\s*$")
AS_JSON = str.maketrans("({)}'", '[[]]"')
MISSING_COMMA = re.compile(r"(?<=[\w\]])(?=\s+[-\w\[])")  # as NumPy prints an array
LAST_COMMA = re.compile(r",(?=\s*[\]}])")
BARE_POINT = re.compile(r"(?<=[0-9])\.(?![0-9])")
SIDES = {"width", "height", "rows", "cols", "columns", "size"}
NOT_A_GRID = "give the grid as a list of rows, such as [[0, 1], [1, 1]]"


def recognises(body: Body) -> bool:
    return bool(LIST_START.match(body.sample[0].strip()[:999]))


def are_pairs(body: Body) -> bool:
    """Round brackets around two numbers are coordinates, even if those are 0 and 1."""
    return any(re.search(r"\(\s*-?\d+[\s,]+-?\d+\s*\)", text[:999]) for text in body.sample[:2])


def unbracketed(body: Body, pattern: Pattern) -> Body:
    """A line for each row. Its number is that of the row."""
    numbers, text = _whole_text(body)
    start = LIST_START.match(text.partition("\n")[0].strip()[:999])
    assert start
    text = text.lstrip()[start.end() :]
    sides = [int(side) for side in re.findall(r"\[(\d{1,8})\]", start["declaration"] or "")]
    if OBJECT_START.match(text):
        rows, sides = _grid_in(_parsed(LAST_COMMA.sub("", text), numbers), numbers[0], pattern)
    else:
        rows = _parsed(f"[{_as_json(text)}]", numbers)
    while len(rows) == 1 and isinstance(rows[0], list) and not _is_a_row(rows[0]):
        rows = rows[0]
    if not rows or not all(isinstance(row, str) or _is_a_row(row) for row in rows):
        raise LifeError(f"these JSON or other lists are not rows of cells; {NOT_A_GRID}")
    if len(rows) == 1 and len(rows[0]) > 2 and not re.match(r"\W\s*[\[({\"']", text):
        raise LifeError(f"a flat list does not say where its rows end; {NOT_A_GRID}")

    def lines() -> Iterator[tuple[int, Line]]:
        for number, row in enumerate(rows, 1):
            yield 0, Line(number, row if isinstance(row, str) else ";".join(map(str, row)) + ";")

    sample = [line.text for _, (_, line) in zip(range(SAMPLE_LINES), lines(), strict=False)]
    size = StatedSize(sides, [1]) if sides else body.size
    return replace(body, lines=lines, sample=sample, size=size)


def _whole_text(body: Body) -> tuple[list[int], str]:
    numbers, texts, length = [], [], 0
    for _, line in body.lines():
        if (length := length + len(line.text) + 1) > MOST_CHARACTERS:
            raise LifeError("nested lists are limited to 128 MiB; save the grid as .npy or CSV")
        numbers.append(line.number)
        texts.append(line.text)
    return numbers, "\n".join(texts)


def _as_json(text: str) -> str:
    """Every line stays where it is, so that an error can name it."""
    text = NOT_VALUES.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    text = text.translate(AS_JSON).replace("True", "true").replace("False", "false")
    if '"' not in text:  # these would spoil the rows of a picture
        text = MISSING_COMMA.sub(",", BARE_POINT.sub("", text))
    return LAST_COMMA.sub("", re.sub(r"(?<=\])(?=\s*\[)", ",", text)).rstrip(", \n")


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


def _could_be_a_grid(value: object) -> bool:
    if not (isinstance(value, list) and value):
        return False
    first = value[0]
    return isinstance(first, list | dict) or (
        isinstance(first, str) and is_surely_a_row(first, None)
    )


def _grid_in(found: Any, line_number: int, pattern: Pattern) -> tuple[list[Any], list[int]]:
    """The one list in a JSON object, and the sides that it states."""
    members = found if isinstance(found, dict) else {}
    grids = [key for key, value in members.items() if _could_be_a_grid(value)]
    if len(grids) != 1:
        raise LifeError(f"this JSON does not hold one grid; {NOT_A_GRID}")
    rows, sides, unused = members.pop(grids[0]), [], {}
    for key, value in members.items():
        numbers = value if isinstance(value, list) else [value]
        if key.lower() in SIDES and all(isinstance(number, int) for number in numbers):
            sides += numbers
        elif key.lower() in ("rule", "boundary"):
            remarks.obey(Line(line_number, f"{key}: {value}"), pattern)
        else:
            unused[key] = value
    if unused:
        pattern.pass_over(Line(line_number, json.dumps(unused, ensure_ascii=False)))
    return rows, sides
