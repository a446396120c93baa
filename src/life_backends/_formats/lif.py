"""Life 1.05 (blocks of pictures) and Life 1.06 (a list of coordinates)."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from .._system.errors import quoted
from .canvas import Canvas
from .cleaning import below_title
from .pattern import Pattern
from .source import Line, LineError, Source, at_line

POINT = re.compile(r"([-+]?[0-9]{1,15})[\s,;]+([-+]?[0-9]{1,15})")
POINTS_AT_ONCE = 1 << 16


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
    pattern.cells = canvas = Canvas()
    pattern.position = (0, 0)
    lines = _obeying_rules(below_title(source, pattern.read_remark), pattern)
    points = _listed(lines) if _version(source) == "1.06" else _drawn(lines)
    while batch := list(islice(points, POINTS_AT_ONCE)):
        canvas.add_points(*np.array(batch, np.int64).T)


def _obeying_rules(lines: Iterator[Line], pattern: Pattern) -> Iterator[Line]:
    for line in lines:
        if line.text.startswith("#"):
            with at_line(line.number):
                pattern.read_rule_comment(line.text)
        yield line


def _listed(lines: Iterator[Line]) -> Iterator[tuple[int, int]]:
    return (_point(number, text.lstrip()) for number, text in lines if text and text[0] != "#")


def _drawn(lines: Iterator[Line]) -> Iterator[tuple[int, int]]:
    left = y = 0
    for number, text in lines:
        if re.match(r"(?i)#p(?![a-z])", text):
            left, y = _point(number, text[2:].strip() or "0 0")
        elif not text.startswith("#"):
            if unknown := re.search(r"[^.*Oo ]", text):
                raise LineError(
                    number, f"{quoted(unknown[0])} is not a cell; Life 1.05 has . and *"
                )
            yield from ((left + x, y) for x, mark in enumerate(text) if mark not in ". ")
            y += 1


def _point(number: int, text: str) -> tuple[int, int]:
    if not (match := POINT.fullmatch(text)):
        problem = f"{quoted(text)} is not a position; give x and y, of at most 15 digits"
        raise LineError(number, problem)
    return int(match[1]), int(match[2])
