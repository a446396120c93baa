"""What a reader finds in a file, before it is given a grid to live on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from .._spec.game import Boundary
from .._spec.grid import Box, Cells, Size
from .._spec.rule import Rule
from .._spec.snapshot import MOST_GENERATIONS, Goal
from .._system.errors import LifeError, quoted, whole_number
from .rule_field import parse_rule_field

DEADLY_STATE = 6


class LiveCells(Protocol):
    """Live cells at any coordinates. Nothing is drawn until it is asked for."""

    @property
    def box(self) -> Box | None:
        """The bounds of the live cells."""

    def pieces(self, top: int, bottom: int) -> Iterator[tuple[int, int, Cells]]:
        """(x, y, cells) for patches, within these rows, that hold all of their live cells."""


@dataclass
class Pattern:
    cells: LiveCells
    frame: Box | None = None
    """The rectangle that is centred in the grid; the live cells' own, unless the file gives one."""
    rule: Rule | None = None
    has_history: bool = False
    size: Size | None = None
    boundary: Boundary | None = None
    position: tuple[int, int] | None = None
    """Where the plane's origin lies, counted from the centre of a grid that the rule names."""
    generation: int = 0
    goal: Goal | None = None

    def set_rule(self, text: str, overridden: bool = False) -> None:
        field = parse_rule_field(text, overridden)
        self.rule, self.has_history = field.rule or self.rule, field.has_history
        self.size, self.boundary = field.size or self.size, field.boundary or self.boundary

    def read_rule_comment(self, line: str, overridden: bool) -> None:
        """`#R 23/36` and its like. In RLE, `#R x y` is a position instead."""
        match = re.match(r"(?i)#r(?:ule)?(?:\s|(?=[bs]?[0-9/]))", line)
        text = line[match.end() :].strip(" \t=:") if match else ""
        if text and not re.fullmatch(r"[-+]?[0-9]+[\s,]+[-+]?[0-9]+", text):
            self.set_rule(text, overridden)

    def set_generation(self, text: str) -> None:
        if not re.fullmatch(r"[0-9]{1,19}", text):
            raise LifeError(f"the generation {quoted(text)} is not a whole number up to 2^62")
        self.generation = whole_number(int(text), "the generation", 0, MOST_GENERATIONS)


def deadly_state() -> LifeError:
    return LifeError("LifeHistory's state 6 (F) kills its neighbours, and is unsupported")
