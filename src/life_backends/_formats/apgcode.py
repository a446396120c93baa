"""Catagolue's names for still lifes, oscillators and spaceships, such as xq4_153."""

import re

from .._system.errors import LifeError
from .canvas import canvas_of_points
from .pattern import Pattern
from .source import Source

APGCODE = re.compile(r"(?ai)x([spq])([0-9]{1,18})_([0-9a-z]+)")
STRIP_HEIGHT = 5


def recognises(source: Source) -> bool:
    return len(source.opening) == 1 and any(map(APGCODE.fullmatch, source.opening.values()))


def read(source: Source, pattern: Pattern) -> None:
    (code,) = source.opening.values()
    prefix, _, body = code.lower().partition("_")
    points: list[tuple[int, int]] = []
    x = top = 0
    for token in re.findall(r"y.?|.", body):
        if token == "y":
            raise LifeError("the apgcode ends in y, which needs a digit after it")
        if token == "z":
            x, top = 0, top + STRIP_HEIGHT
        elif token[0] == "y":
            x += 4 + int(token[1], 36)
        elif token in "wx":
            x += 2 if token == "w" else 3
        else:
            points += [(x, top + bit) for bit in range(STRIP_HEIGHT) if int(token, 32) >> bit & 1]
            x += 1
    if prefix.startswith("xs") and int(prefix[2:]) != len(points):
        raise LifeError(
            f"{prefix} promises {prefix[2:]} cells but has {len(points)}; check the code"
        )
    pattern.cells = canvas_of_points(iter(points))
