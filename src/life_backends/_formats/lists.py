"""Nested lists from JSON, Python, C, MATLAB and their like, as the lines of a plain file."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .._system.errors import LifeError
from . import json_objects
from .cleaning import LIST_START, SAMPLE_LINES, Body
from .json_objects import NOT_A_GRID
from .pattern import Pattern
from .source import Line, LineError
from .stated_size import StatedSize

MOST_CHARACTERS = 1 << 27  # json holds the whole of it in memory
OBJECT_START = re.compile(r"""[\[\s]*\{\s*"[^"\n]*"\s*:""")
STRING = r""""[^"\n]*"|'[^'\n]*'"""
NOT_VALUES = re.compile(rf"({STRING})|(?:#|//|%).*|/\*.*?\*/|,\s*dtype\s*=[\w.\s'\"]+|;\s*\Z")
AS_JSON = str.maketrans("({)}'", '[[]]"')
MISSING_COMMA = re.compile(r"(?<=[\w\]])(?=\s+[-\w\[])")  # as NumPy prints an array
LAST_COMMA = re.compile(r",(?=\s*[\]}])")
BARE_POINT = re.compile(r"(?<=[0-9])\.(?![0-9])")
MATRIX = re.compile(r"(?a)[\s\[]*\[(?P<rows>[^\[\]\"]*)\][\s\]]*")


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
        found = _parsed(LAST_COMMA.sub("", text.rstrip("; \n")), numbers)
        rows, size, heading = json_objects.cells_in(found, numbers[0], pattern)
        body = replace(body, size=size or body.size, heading=heading or body.heading)
    else:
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

    sample = [line.text for _, (_, line) in zip(range(SAMPLE_LINES), lines(), strict=False)]
    return replace(body, lines=lines, sample=sample)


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
