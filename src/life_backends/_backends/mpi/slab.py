"""A slab: the rows of a grid that one rank owns, with a halo of its neighbours' rows.

Invalid cells spread inward from a halo's outer edge by one row per generation, so a halo of k rows
lasts for k generations. Halos are exchanged after every advance, so they are valid between calls.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..._core.game import Game
from ..._core.grid import Grid, Packed, PackedGrid, band_spans, count_live, row_bytes, wrapped_rows
from ..cython import CythonBackend
from .job import current_job

UPWARD_TAG, DOWNWARD_TAG = 3, 4


@dataclass(frozen=True)
class Extent:
    """The range of a grid's rows that one MPI rank owns, from `top` to just before `bottom`.

    `above` and `below` are the neighbouring ranks, or None on a side with no neighbour. `halo` is
    the number of rows that this rank copies from each neighbour.
    """

    top: int
    bottom: int
    halo: int
    above: int | None
    below: int | None

    @property
    def first(self) -> int:
        """The index of the first row that an MPI rank stores, including rows it only copies.

        Each rank keeps copies of the nearest rows of the neighbouring ranks. The index is negative
        for the top rank of a torus, which copies the grid's last rows.
        """
        return self.top - (0 if self.above is None else self.halo)

    @property
    def end(self) -> int:
        """The index after the last row that an MPI rank stores, including rows it only copies.

        Each rank keeps copies of the nearest rows of the neighbouring ranks.
        """
        return self.bottom + (0 if self.below is None else self.halo)


class _ExtentGrid(Grid):
    """The rows of the grid `source` that one MPI rank stores, viewed as a grid of their own.

    `extent` gives the rank's own rows and those that it copies from the neighbouring ranks. If
    `source` is None, every cell is dead.
    """

    def __init__(self, source: Grid | None, width: int, extent: Extent) -> None:
        self.width, self.height = width, extent.end - extent.first
        self._source, self._first = source, extent.first

    def rows(self, top: int, bottom: int) -> Packed:
        if self._source is None:
            return np.zeros((bottom - top, row_bytes(self.width)), np.uint8)
        return wrapped_rows(self._source, self._first + top, self._first + bottom)


class Slab:
    """One MPI rank's share of a grid's rows, with copies of the adjacent rows (the halo).

    The Cython backend holds and advances the cells. Row numbers refer to the whole grid.
    """

    def __init__(
        self, source: Grid | None, width: int, extent: Extent, game: Game, threads: int
    ) -> None:
        self._width, self._extent, self._game, self._threads = width, extent, game, threads
        self._colony = CythonBackend(_ExtentGrid(source, width, extent), *game, threads)

    def rows(self, top: int, bottom: int) -> Packed:
        return self._colony.rows(top - self._extent.first, bottom - self._extent.first)

    def write_rows(self, top: int, rows: Packed) -> None:
        self._colony.write_rows(top - self._extent.first, rows)

    def advance(self, generations: int) -> None:
        """Advance this MPI rank's rows, and set aside its edge rows to send to its neighbours.

        Each generation invalidates one of the rows that were copied from each neighbour (the halo),
        so `generations` must not exceed the number of those rows.
        """
        self._colony.advance(generations)
        extent = self._extent
        if extent.halo:
            self._upper_edge = self.rows(extent.top, extent.top + extent.halo)
            self._lower_edge = self.rows(extent.bottom - extent.halo, extent.bottom)
            self._received = np.empty((2, *self._upper_edge.shape), np.uint8)

    def exchange_halos(self) -> None:
        """Send this MPI rank's edge rows to the neighbouring ranks, and store copies of theirs.

        The copies are called halos. The exchange is a separate request from `advance`, so that no
        rank waits for a neighbour whose `advance` failed.
        """
        world, extent = current_job().world, self._extent
        upper_halo, lower_halo = self._received
        transfers = []
        if extent.above is not None:
            transfers.append(world.Irecv(upper_halo, extent.above, DOWNWARD_TAG))
            transfers.append(world.Isend(self._upper_edge, extent.above, UPWARD_TAG))
        if extent.below is not None:
            transfers.append(world.Irecv(lower_halo, extent.below, UPWARD_TAG))
            transfers.append(world.Isend(self._lower_edge, extent.below, DOWNWARD_TAG))
        for transfer in transfers:
            transfer.Wait()
        if extent.above is not None:
            self.write_rows(extent.first, upper_halo)
        if extent.below is not None:
            self.write_rows(extent.bottom, lower_halo)

    def copy(self) -> Self:
        clone: Self = copy.copy(self)
        clone._colony = self._colony.copy()
        return clone

    def population(self) -> int:
        extent = self._extent
        halos = [(extent.first, extent.top), (extent.bottom, extent.end)]
        in_halos = sum(count_live(self.rows(top, bottom)) for top, bottom in halos if top < bottom)
        return self._colony.population() - in_halos

    def equals(self, other: Self) -> bool:
        return self._colony.equals(other._colony)

    def fingerprint(self) -> int:
        return self._colony.fingerprint()

    def is_still(self) -> bool:
        """Return whether the rows that this MPI rank owns are the same in the next generation.

        A few rows are stepped at a time, which saves memory and stops at the first change.
        """
        extent = self._extent
        if not extent.halo:
            return self._colony.is_still()
        for top, bottom in band_spans(self._width, extent.top, extent.bottom):
            first, end = max(top - 1, extent.first), min(bottom + 1, extent.end)
            rows = PackedGrid(self.rows(first, end), self._width)
            trial = CythonBackend(rows, *self._game, self._threads)
            trial.advance(1)
            if not np.array_equal(trial.rows(top - first, bottom - first), self.rows(top, bottom)):
                return False
        return True


# This rank's slabs, by id. Rank 0 sends the functions below as requests.
_slabs: dict[int, Slab] = {}


def create(slab_id: int, *arguments: Any) -> None:
    _slabs[slab_id] = Slab(*arguments)


def duplicate(slab_id: int, original_id: int) -> None:
    _slabs[slab_id] = _slabs[original_id].copy()


def compare(slab_id: int, other_id: int) -> bool:
    return _slabs[slab_id].equals(_slabs[other_id])


def call(slab_id: int, method: Callable[..., Any], *arguments: object) -> Any:
    """Call `method` on this MPI rank's share of a grid's rows (a `Slab`), and return the result.

    `slab_id` identifies the grid.
    """
    return method(_slabs[slab_id], *arguments)


def release(slab_ids: list[int]) -> None:
    """Free this MPI rank's share of the rows of each grid with these ids, ignoring unknown ids."""
    for slab_id in slab_ids:
        _slabs.pop(slab_id, None)
