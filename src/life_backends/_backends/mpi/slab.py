"""One rank's rows of a colony, with a halo of its neighbours' rows above and below.

Errors spread inward from a halo's outer edge by a row a generation, so a halo of k rows lasts for
k generations. It is refreshed after every advance, so between calls it is always right.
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

UPWARD, DOWNWARD = 3, 4


@dataclass(frozen=True)
class Extent:
    """Which rows a rank owns. `above` and `below` are its neighbours' ranks, if it has them."""

    top: int
    bottom: int
    halo: int
    above: int | None
    below: int | None

    @property
    def first(self) -> int:
        return self.top - (0 if self.above is None else self.halo)

    @property
    def end(self) -> int:
        return self.bottom + (0 if self.below is None else self.halo)


class _Slice(Grid):
    """The rows of an extent, with its halo. Without a source, they are all dead."""

    def __init__(self, source: Grid | None, width: int, extent: Extent) -> None:
        self.width, self.height = width, extent.end - extent.first
        self._source, self._first = source, extent.first

    def rows(self, top: int, bottom: int) -> Packed:
        if self._source is None:
            return np.zeros((bottom - top, row_bytes(self.width)), np.uint8)
        return wrapped_rows(self._source, self._first + top, self._first + bottom)


class Slab:
    """One rank's part of a colony. Its methods take and give row numbers of the whole grid."""

    def __init__(
        self, source: Grid | None, width: int, extent: Extent, game: Game, threads: int
    ) -> None:
        self._width, self._extent, self._game, self._threads = width, extent, game, threads
        self._colony = CythonBackend(_Slice(source, width, extent), *game, threads)

    def rows(self, top: int, bottom: int) -> Packed:
        return self._colony.rows(top - self._extent.first, bottom - self._extent.first)

    def write_rows(self, top: int, rows: Packed) -> None:
        self._colony.write_rows(top - self._extent.first, rows)

    def advance(self, generations: int) -> None:
        self._colony.advance(generations)
        extent = self._extent
        if extent.halo:
            self._upper_edge = self.rows(extent.top, extent.top + extent.halo)
            self._lower_edge = self.rows(extent.bottom - extent.halo, extent.bottom)
            self._arrivals = np.empty((2, *self._upper_edge.shape), np.uint8)

    def trade_halos(self) -> None:
        """A request of its own, so that no rank waits for one whose `advance` has failed."""
        world, extent = current_job().world, self._extent
        sides = [
            (extent.above, self._upper_edge, UPWARD, DOWNWARD, self._arrivals[0], extent.first),
            (extent.below, self._lower_edge, DOWNWARD, UPWARD, self._arrivals[1], extent.bottom),
        ]
        sides = [side for side in sides if side[0] is not None]
        transfers = []
        for rank, edge, outward, inward, arrival, _ in sides:
            transfers += [world.Irecv(arrival, rank, inward), world.Isend(edge, rank, outward)]
        for transfer in transfers:
            transfer.Wait()
        for *_, arrival, top in sides:
            self.write_rows(top, arrival)

    def copy(self) -> Self:
        twin: Self = copy.copy(self)
        twin._colony = self._colony.copy()
        return twin

    def population(self) -> int:
        extent = self._extent
        halos = [(extent.first, extent.top), (extent.bottom, extent.end)]
        borrowed = sum(count_live(self.rows(top, bottom)) for top, bottom in halos if top < bottom)
        return self._colony.population() - borrowed

    def equals(self, other: Self) -> bool:
        return self._colony.equals(other._colony)

    def fingerprint(self) -> int:
        return self._colony.fingerprint()

    def is_still(self) -> bool:
        """Steps thin slices, so that it needs no second slab and stops at the first change."""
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


# Rank 0 refers to the slabs on every rank by number, through the functions below.
_slabs: dict[int, Slab] = {}


def create(number: int, *arguments: Any) -> None:
    _slabs[number] = Slab(*arguments)


def duplicate(number: int, original: int) -> None:
    _slabs[number] = _slabs[original].copy()


def compare(number: int, other: int) -> bool:
    return _slabs[number].equals(_slabs[other])


def call(number: int, method: Callable[..., Any], *arguments: object) -> Any:
    return method(_slabs[number], *arguments)


def forget(numbers: list[int]) -> None:
    for number in numbers:
        _slabs.pop(number, None)
