"""A game: a rule, and what lies beyond the edges."""

from typing import Literal

from .._system.errors import LifeError, quoted

Boundary = Literal["dead", "torus"]


BOUNDARIES: tuple[Boundary, ...] = ("dead", "torus")


def parse_boundary(text: object) -> Boundary:
    for boundary in BOUNDARIES:
        if isinstance(text, str) and text.lower() == boundary:
            return boundary
    raise LifeError(f"unknown boundary {quoted(text)}; use 'dead' or 'torus'")
