"""The backend behind a user's function or program, neither of which keeps the cells itself."""

import copy
from collections.abc import Callable
from typing import NamedTuple, Self

from .._spec.game import Boundary, Game
from .._spec.grid import Cells, Grid, Packed, pack
from .._spec.rule import Rule
from .base import Backend

Play = Callable[[Cells, int, Game], Cells]
"""Gives the grid after some generations, and leaves the array that it was given as it is."""


class Request(NamedTuple):
    """The arguments of one call of a `Play`."""

    cells: Cells
    generations: int
    game: Game


class ArrayBackend(Backend):
    """A colony in an array, which each call replaces."""

    def __init__(self, start: Grid, rule: Rule, boundary: Boundary, threads: int, play: Play):
        self._play = play
        super().__init__(start, rule, boundary, threads)

    def load(self, start: Grid) -> None:
        self._cells = start.to_array()

    def advance(self, generations: int) -> None:
        self._cells = self._play(self._cells, generations, Game(self.rule, self.boundary))

    def rows(self, top: int, bottom: int) -> Packed:
        return pack(self._cells[top:bottom])

    def copy(self) -> Self:
        return copy.copy(self)  # the array is never changed, so it can be shared
