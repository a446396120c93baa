"""Life by slicing arrays, with no allocation once the grid is loaded.

The grid has a one-cell frame and is treated as one long row. A cell's neighbours then lie at fixed
distances from it, so every slice is contiguous, which is what NumPy is fastest at. The grids of a
stack follow one another in that row, each in its own frame.
"""

import numpy as np

from .._core.backend import Backend
from .._core.capabilities import Capabilities
from .._core.game import FAMILIES, Boundary, Rule
from .._core.grid import Cells, Grid, Packed, grid_from, pack, unpack

CELLS_IN_CACHE = 1 << 17  # working on this many at a time keeps the sums out of main memory


class NumpyBackend(Backend, Capabilities):
    """A colony in two framed arrays, which take turns to hold the current generation."""

    families = FAMILIES
    bytes_per_cell, threads_used = 5, 1

    @classmethod
    def describe(cls) -> str:
        return f"NumPy {np.__version__}"

    def load(self, start: Grid) -> None:
        self._make_room(1)
        for top, band in start.bands():
            self._now[0, 1 + top : 1 + top + len(band), 1:-1] = unpack(band, self.width)

    @classmethod
    def step_stack(cls, grids: Cells, generations: int, rule: Rule, boundary: Boundary) -> Cells:
        colony = cls(grid_from(grids[0]), rule, boundary, 1)
        colony._make_room(len(grids))
        colony._now[:, 1:-1, 1:-1] = grids
        colony.advance(generations)
        return colony._now[:, 1:-1, 1:-1]

    def _make_room(self, grids: int) -> None:
        self._now = np.zeros((grids, self.height + 2, self.width + 2), np.uint8)
        self._next = np.zeros_like(self._now)
        scratch = min(CELLS_IN_CACHE, self._now.size)
        self._columns = np.empty(scratch + 2, np.uint8)
        self._totals = np.empty(scratch, np.uint8)
        self._matches = np.empty(scratch, bool)
        if self.rule.family == "isotropic":
            self._table = np.array(self.rule.table, np.uint8)
            self._squares = np.empty(scratch, np.intp)
            return
        # The totals of a 3x3 square, its centre included, that leave the centre live.
        born, survives = self.rule.birth, {count + 1 for count in self.rule.survival}
        self._outcomes = [(total, total in born, total in survives) for total in born | survives]

    def advance(self, generations: int) -> None:
        stride = self.width + 2
        first, end = stride + 1, self._now.size - stride - 1
        step = self._look_up if self.rule.family == "isotropic" else self._count
        for _ in range(generations):
            self._fill_frame()
            now, result = self._now.reshape(-1), self._next.reshape(-1)
            for start in range(first, end, CELLS_IN_CACHE):
                stop = min(start + CELLS_IN_CACHE, end)
                above = now[start - 1 - stride : stop + 1 - stride]
                below = now[start - 1 + stride : stop + 1 + stride]
                step(above, now[start - 1 : stop + 1], below, result[start:stop])
            self._now, self._next = self._next, self._now

    def _fill_frame(self) -> None:
        grids = self._now
        if self.boundary == "torus":
            # Copying within one array would make NumPy allocate, so go by the other.
            spare = self._next
            spare[:, :, 0], spare[:, :, -1] = grids[:, :, -2], grids[:, :, 1]
            grids[:, :, 0], grids[:, :, -1] = spare[:, :, 0], spare[:, :, -1]
            spare[:, 0], spare[:, -1] = grids[:, -2], grids[:, 1]
            grids[:, 0], grids[:, -1] = spare[:, 0], spare[:, -1]
        else:
            grids[:, :, :: self.width + 1] = grids[:, :: self.height + 1] = 0

    def _look_up(self, above: Cells, level: Cells, below: Cells, result: Cells) -> None:
        """The table goes by rows and this by columns, but a rule is the same on its side."""
        columns, squares = self._columns[: len(result) + 2], self._squares[: len(result)]
        columns[:] = squares[:] = 0
        for row in (above, level, below):
            columns += columns
            columns += row
        for offset in range(3):
            squares <<= 3
            squares += columns[offset : offset + len(result)]
        self._table.take(squares, out=result, mode="clip")

    def _count(self, above: Cells, level: Cells, below: Cells, result: Cells) -> None:
        columns, totals = self._columns[: len(level)], self._totals[: len(level) - 2]
        np.add(above, level, out=columns)
        columns += below
        np.add(columns[:-2], columns[1:-1], out=totals)
        totals += columns[2:]
        self._apply_rule(level[1:-1], totals, result)

    def _apply_rule(self, cells: Cells, totals: Cells, result: Cells) -> None:
        alive, lives, matches = cells.view(bool), result.view(bool), self._matches[: len(cells)]
        lives.fill(False)
        for total, if_dead, if_alive in self._outcomes:
            np.equal(totals, total, out=matches)
            if not if_dead:
                matches &= alive
            elif not if_alive:
                np.greater(matches, alive, out=matches)  # on booleans, a > b is `a and not b`
            lives |= matches

    def rows(self, top: int, bottom: int) -> Packed:
        return pack(self._now[0, 1 + top : 1 + bottom, 1:-1])
