"""A game: a rule, and what lies beyond the edges."""

from typing import Literal, NamedTuple

from .._system.errors import LifeError, quoted
from .rule import CONWAY, Rule

Boundary = Literal["dead", "torus", "plane"]
GRID_BOUNDARIES: tuple[Boundary, ...] = ("dead", "torus")
BOUNDARIES: tuple[Boundary, ...] = (*GRID_BOUNDARIES, "plane")


class Game(NamedTuple):
    """All that decides the next generation, apart from the cells."""

    rule: Rule = CONWAY
    boundary: Boundary = "dead"

    def __str__(self) -> str:
        return f"{self.rule} {self.boundary}"


LIFE = Game()
"""The default game: B3/S23 with dead edges."""


def parse_boundary(text: object) -> Boundary:
    for boundary in BOUNDARIES:
        if isinstance(text, str) and text.lower() == boundary:
            return boundary
    raise LifeError(f"unknown boundary {quoted(text)}; use 'dead', 'torus' or 'plane'")
