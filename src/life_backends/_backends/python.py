"""A backend in pure Python, on lists of lists.

Looking at the eight neighbours of every cell would read each cell many times. Instead, this backend
reads each column of three cells once, as a number from 0 to 7. A cell's 3x3 neighbourhood is then
three such numbers, and two of them carry over to the next cell.
"""

import copy
from typing import Self

import numpy as np

from .._core.backend import Backend, require_memory_for_grid
from .._core.capabilities import Capabilities
from .._core.game import FAMILIES
from .._core.grid import Grid, Packed, pack

Row = list[int]

COLUMN = [[[0, 1], [2, 3]], [[4, 5], [6, 7]]]  # three cells, read as a binary number


class PythonBackend(Backend, Capabilities):
    """A backend that keeps the cells as a list of rows, each a list of 0 and 1."""

    families = FAMILIES
    copies_are_free, threads_used = True, 1

    @classmethod
    def describe(cls) -> str:
        return "lists"

    def load(self, start: Grid) -> None:
        # A pointer for each cell and a list for each row, in up to four grids.
        require_memory_for_grid(self.height * (34 * self.width + 330), self)
        self._rows: list[Row] = start.to_array().tolist()
        # This is indexed by three columns. The rule's table is indexed by three rows, but that
        # makes no difference, because transposing a neighbourhood does not change its outcome.
        self._next_state = np.reshape(self.rule.table, (8, 8, 8)).tolist()

    def advance(self, generations: int) -> None:
        for _ in range(generations):
            rows = self._rows
            empty = [0] * self.width
            above, below = (rows[-1], rows[0]) if self.boundary == "torus" else (empty, empty)
            self._rows = list(map(self._next_row, [above, *rows], rows, [*rows[1:], below]))

    def _next_row(self, above: Row, row: Row, below: Row) -> Row:
        """Return the next generation of `row`, given the rows above and below it."""
        if not (any(row) or any(above) or any(below) or self.rule.has_b0):
            return row  # an empty row between empty rows stays empty, unless the rule has B0
        if self.boundary == "torus":
            left, ends = COLUMN[above[-1]][row[-1]][below[-1]], (above[0], row[0], below[0])
        else:
            left, ends = 0, (0, 0, 0)
        middle = COLUMN[above[0]][row[0]][below[0]]
        to_the_right = [*above[1:], ends[0]], [*row[1:], ends[1]], [*below[1:], ends[2]]
        next_state, new_row = self._next_state, []
        for a, b, c in zip(*to_the_right, strict=True):
            right = COLUMN[a][b][c]
            new_row.append(next_state[left][middle][right])
            left, middle = middle, right
        return new_row

    def rows(self, top: int, bottom: int) -> Packed:
        flat = b"".join(map(bytes, self._rows[top:bottom]))
        return pack(np.frombuffer(flat, np.uint8).reshape(-1, self.width))

    def copy(self) -> Self:
        return copy.copy(self)  # rows are replaced and never changed, so they can be shared
