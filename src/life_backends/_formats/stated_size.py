"""A size written above a grid: 5 7, 7,5, 5x7, one number, or two on a line each."""

import re
from typing import NamedTuple

from .._spec.grid import Size
from .likeness import width_of
from .source import Line, LineError

SIZE = re.compile(r"([1-9][0-9]{0,7})(?:(?:\s*[,;xX×]\s*|\s+)([1-9][0-9]{0,7}))?[,;\s]*")
PAIR = re.compile(r"[-+]?[0-9]+[\s,;]+[-+]?[0-9]+[,;]*")
PAIR_OF_CELLS = re.compile(r"[01][\s,;]+[01]")


class StatedSize(NamedTuple):
    """One side or two, in either order, and the numbers of their lines."""

    sides: list[int]
    lines: list[int]
    are_named: bool = False
    """If so, the width comes first."""

    def widened(self, drawn: Size) -> Size:
        """Blanks at the ends of rows cannot be seen, so they need not be there."""
        width = self.sides[-1] if drawn.height == self.sides[0] else self.sides[0]
        return Size(max(width, drawn.width), drawn.height)

    def check(self, drawn: Size) -> None:
        if set(self.sides) != set(drawn):
            stated = " by ".join(map(str, self.sides if self.sides[1:] else self.sides * 2))
            problem = f"the stated size is {stated}, but {drawn} cells are drawn"
            raise LineError(self.lines[0], f"{problem}; correct the size, or delete it")


def size_above(rows: list[Line]) -> StatedSize | None:
    """`rows` are the first lines that are neither comments nor prose."""
    sides: list[int] = []
    lines = []
    for index, line in enumerate(rows[:-1][:2]):
        if not (match := SIZE.fullmatch(line.text)):
            break
        numbers = [int(number) for number in match.groups() if number]
        below = [row.text for row in rows[index + 1 :]]
        if len(sides + numbers) > 2 or _could_be_cells(line.text, numbers, below):
            break
        sides += numbers
        lines.append(line.number)
    return StatedSize(sides, lines) if sides else None


def _could_be_cells(text: str, numbers: list[int], below: list[str]) -> bool:
    if max(numbers) == 1:
        return True
    if len(numbers) == 2:  # the first of a list of coordinates, unless it heads a table that fits
        fits = all(map(PAIR_OF_CELLS.fullmatch, below)) and set(numbers) == {2, len(below)}
        return any(map(PAIR.fullmatch, below)) and not fits
    width = width_of(below[-1])
    has_ones_among_dots = {"1", "."} <= set("".join(below)) and numbers != [width]
    return not text.strip("01") and (len(text) == width or has_ones_among_dots)
