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
    """The rows from `top` up to `bottom` that one rank owns, and the depth of their halo.

    `above` and `below` are the neighbouring ranks, or None on a side with no neighbour.
    """

    top: int
    bottom: int
    halo: int
    above: int | None
    below: int | None

    @property
    def first(self) -> int:
        """The first row including the halo, which is negative at the top of a torus."""
        return self.top - (0 if self.above is None else self.halo)

    @property
    def end(self) -> int:
        """The row just after the last row of the lower halo."""
        return self.bottom + (0 if self.below is None else self.halo)


class _ExtentGrid(Grid):
    """The rows of `source` in an extent and its halo, or dead rows if `source` is None."""

    def __init__(self, source: Grid | None, width: int, extent: Extent) -> None:
        self.width, self.height = width, extent.end - extent.first
        self._source, self._first = source, extent.first

    def rows(self, top: int, bottom: int) -> Packed:
        if self._source is None:
            return np.zeros((bottom - top, row_bytes(self.width)), np.uint8)
        return wrapped_rows(self._source, self._first + top, self._first + bottom)


class Slab:
    """One rank's rows of a grid, in the C engine. Row numbers refer to the whole grid."""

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
        """Advance by at most the halo's depth, and prepare the buffers for `exchange_halos`."""
        self._colony.advance(generations)
        extent = self._extent
        if extent.halo:
            self._upper_edge = self.rows(extent.top, extent.top + extent.halo)
            self._lower_edge = self.rows(extent.bottom - extent.halo, extent.bottom)
            self._received = np.empty((2, *self._upper_edge.shape), np.uint8)

    def exchange_halos(self) -> None:
        """Send this slab's edge rows to the neighbouring ranks, and receive new halos.

        This is a separate request from `advance`, so that no rank waits for a neighbour whose
        `advance` failed.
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
        """Return whether the slab's own rows are the same in the next generation.

        Thin bands are stepped in turn, which needs no second slab and stops at the first change.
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
    """Call a `Slab` method on the slab with this id, and return the result."""
    return method(_slabs[slab_id], *arguments)


def release(slab_ids: list[int]) -> None:
    """Free the slabs with these ids, ignoring ids for which this rank has no slab."""
    for slab_id in slab_ids:
        _slabs.pop(slab_id, None)
