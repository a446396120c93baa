"""The backend behind a user's function or program, neither of which keeps the cells itself."""

import copy
from typing import Self

from ..._spec.grid import Grid, Packed, pack
from ..abilities import Hints
from ..base import Backend


class ArrayBackend(Backend, Hints):
    """A colony in an array, which `advance` replaces and never changes."""

    copies_are_free = True

    def load(self, start: Grid) -> None:
        self.array = start.to_array()

    def rows(self, top: int, bottom: int) -> Packed:
        return pack(self.array[top:bottom])

    def copy(self) -> Self:
        return copy.copy(self)
