"""A backend that slices NumPy arrays, and allocates nothing once the grid is loaded.

The grid has a border one cell wide, and is treated as one long row. A cell's neighbours then lie at
fixed distances from the cell, so every slice is contiguous, which is what NumPy is fastest at.
Several grids can follow one another in that row, each inside its own border.
"""

from functools import lru_cache

import numpy as np

from .._core.backend import Backend
from .._core.capabilities import Capabilities
from .._core.game import FAMILIES, Boundary, Game, Rule
from .._core.grid import Cells, Grid, Packed, pack, unpack

CELLS_IN_CACHE = 1 << 17  # working on this many at a time keeps the sums out of main memory
# `step_array` accepts only work that needs no check on free memory, and no warning that it is slow.
MAX_ARRAY_CELLS, MAX_ARRAY_GENERATIONS = 1 << 22, 64


class NumpyBackend(Backend, Capabilities):
    """A backend that keeps the cells in NumPy arrays, with one byte for each cell."""

    families = FAMILIES
    bytes_per_cell, threads_used = 5, 1

    @classmethod
    def describe(cls) -> str:
        return f"NumPy {np.__version__}"

    def load(self, start: Grid) -> None:
        self._grids = _BorderedGrids(1, self.height, self.width, self.rule, self.boundary)
        for top, band in start.bands():
            self._grids.now[0, 1 + top : 1 + top + len(band), 1:-1] = unpack(band, self.width)

    def advance(self, generations: int) -> None:
        self._grids.advance(generations)

    def rows(self, top: int, bottom: int) -> Packed:
        return pack(self._grids.now[0, 1 + top : 1 + bottom, 1:-1])

    @classmethod
    def step_array(
        cls, cells: Cells, generations: int, game: Game, threads: int | None
    ) -> Cells | None:
        if cells.size > MAX_ARRAY_CELLS or generations > MAX_ARRAY_GENERATIONS:
            return None
        if cells.item(cells.argmax()) > 1:  # on a small array, max() takes several times as long
            return None
        height, width = cells.shape
        grids = _BorderedGrids(1, height, width, game.rule, game.boundary)
        grids.now[0, 1:-1, 1:-1] = cells
        grids.advance(generations)
        return grids.now[0, 1:-1, 1:-1].copy()

    @classmethod
    def step_stack(cls, grids: Cells, generations: int, rule: Rule, boundary: Boundary) -> Cells:
        count, height, width = grids.shape
        bordered = _BorderedGrids(count, height, width, rule, boundary)
        bordered.now[:, 1:-1, 1:-1] = grids
        bordered.advance(generations)
        return bordered.now[:, 1:-1, 1:-1]


class _BorderedGrids:
    """Several grids of one size in one NumPy array, with scratch arrays for advancing them.

    Each grid has a border one cell wide, which holds the neighbours of its edge cells.
    """

    def __init__(self, count: int, height: int, width: int, rule: Rule, boundary: Boundary) -> None:
        self.now = np.zeros((count, height + 2, width + 2), np.uint8)
        """The cells of the current generation, indexed [grid, row, column], with the borders."""
        self._next = np.empty(self.now.shape, np.uint8)
        self._wraps, self._is_isotropic = boundary == "torus", rule.family == "isotropic"
        self._border_is_ready = not self._wraps
        buffer_size = min(CELLS_IN_CACHE, self.now.size)
        self._columns = np.empty(buffer_size + 2, np.uint8)
        if self._is_isotropic:
            self._table = _table_of(rule)
            self._neighbourhoods = np.empty(buffer_size, np.intp)
        else:
            self._live_totals = _live_totals(rule)
            self._totals = np.empty(buffer_size, np.uint8)
            self._matches = np.empty(buffer_size, bool)

    def advance(self, generations: int) -> None:
        stride = self.now.shape[2]
        first, end = stride + 1, self.now.size - stride - 1
        step = self._step_by_table if self._is_isotropic else self._step_by_counting
        for _ in range(generations):
            if not self._border_is_ready:
                self._fill_border()
            now, result = self.now.ravel(), self._next.ravel()
            for start in range(first, end, CELLS_IN_CACHE):
                stop = min(start + CELLS_IN_CACHE, end)
                above = now[start - 1 - stride : stop + 1 - stride]
                below = now[start - 1 + stride : stop + 1 + stride]
                step(above, now[start - 1 : stop + 1], below, result[start:stop])
            self.now, self._next, self._border_is_ready = self._next, self.now, False

    def _fill_border(self) -> None:
        """Fill each grid's border with dead cells, or on a torus with the opposite edge."""
        grids = self.now
        if self._wraps:
            # Copying within one array would make NumPy allocate, so copy through the spare array.
            spare = self._next
            spare[:, :, 0], spare[:, :, -1] = grids[:, :, -2], grids[:, :, 1]
            grids[:, :, 0], grids[:, :, -1] = spare[:, :, 0], spare[:, :, -1]
            spare[:, 0], spare[:, -1] = grids[:, -2], grids[:, 1]
            grids[:, 0], grids[:, -1] = spare[:, 0], spare[:, -1]
        else:
            _, rows, columns = grids.shape
            grids[:, :, :: columns - 1] = grids[:, :: rows - 1] = 0

    def _step_by_table(self, above: Cells, row: Cells, below: Cells, result: Cells) -> None:
        """Write the next state of `row[1:-1]` to `result`, by looking up each 3x3 neighbourhood.

        `above` and `below` hold the cells directly above and below those in `row`. Each lookup
        index is built column by column, although the rule's table is indexed row by row. The result
        is the same, because every supported rule is symmetric under transposition.
        """
        columns, indices = self._columns[: len(row)], self._neighbourhoods[: len(result)]
        columns[:] = indices[:] = 0
        for cells in (above, row, below):
            columns += columns
            columns += cells
        for offset in range(3):
            indices <<= 3
            indices += columns[offset : offset + len(result)]
        self._table.take(indices, out=result, mode="clip")

    def _step_by_counting(self, above: Cells, row: Cells, below: Cells, result: Cells) -> None:
        """Write the next state of `row[1:-1]` to `result`, by summing each 3x3 neighbourhood."""
        columns, totals = self._columns[: len(row)], self._totals[: len(result)]
        np.add(above, row, out=columns)
        columns += below
        np.add(columns[:-2], columns[1:-1], out=totals)
        totals += columns[2:]

        is_live, will_live = row[1:-1].view(bool), result.view(bool)
        matches = self._matches[: len(result)]
        will_live.fill(False)
        for total, if_dead, if_live in self._live_totals:
            np.equal(totals, total, out=matches)
            if not if_dead:
                matches &= is_live
            elif not if_live:
                np.greater(matches, is_live, out=matches)  # on booleans, a > b is `a and not b`
            will_live |= matches


@lru_cache(64)
def _live_totals(rule: Rule) -> list[tuple[int, bool, bool]]:
    """Return each number of live cells in a 3x3 square for which the centre can be live next.

    The number includes the centre. Each item is (number, whether a dead centre is born, whether a
    live centre survives).
    """
    born, survives = rule.birth, {count + 1 for count in rule.survival}
    return [(total, total in born, total in survives) for total in born | survives]


@lru_cache(64)
def _table_of(rule: Rule) -> Cells:
    return np.array(rule.table, np.uint8)
