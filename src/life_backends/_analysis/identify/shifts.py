"""Recognises a spaceship on a torus, by finding the whole grid again in another place.

This needs no empty space round the ship, so it also works on a background that is live or that
flashes, and for a ship that reaches round the torus. As in `recurrence.py`, a long period is found
by comparing every 256th generation with the first 256.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from ..._core.grid import Size, pack, size_of
from ..._core.quadtree import Integers
from ..._simulation.state import State, Stepper
from .history import FIRST_STRIDE


class Return(NamedTuple):
    """After `period` generations the grid is the same again, shifted right and down."""

    period: int
    dx: int
    dy: int


class ShiftSearch:
    """The search for the first generation that is the start again, shifted or not."""

    def __init__(self, start: State) -> None:
        """`start` is at generation 0, and is not changed."""
        self._start, self._stepper = start, Stepper()
        self._early: defaultdict[int, list[int]] = defaultdict(list)  # generations, by population
        self._start_cells = cache(lambda: _Foreground(start))
        self._profile_at = cache(lambda generation: _Foreground(self._at(generation)).profile)

    def early_return(self, limit: int) -> Return | None:
        """Search the first 256 generations. Call this before `late_return`."""
        state = self._start.copy()
        for generation in range(min(limit + 1, FIRST_STRIDE)):
            self._stepper.advance_to(state, generation)
            alike = self._early[state.colony.population()]
            if alike[:1] == [0] and (found := self._return_at(state)):
                return found
            alike.append(generation)
        return None

    def late_return(self, limit: int, show_progress: Callable[[int], None]) -> Return | None:
        """Search the remaining generations, up to `limit`."""
        if limit < FIRST_STRIDE:
            return None
        state = self._start.copy()
        while state.generation < limit:
            # The last stride goes past the limit, so that it covers every period up to the limit.
            self._stepper.advance_to(state, state.generation + FIRST_STRIDE)
            show_progress(min(state.generation, limit))
            if period := self._period_ending_at(state):
                return self._return_at(self._at(period)) if period <= limit else None
        return None

    def _period_ending_at(self, state: State) -> int | None:
        """Return the time since the latest early generation of which `state` is a shifted copy."""
        if not (candidates := self._early[state.colony.population()]):
            return None
        cells = _Foreground(state)
        for early in reversed(candidates):
            period = state.generation - early
            could_match = all(_rotations(self._profile_at(early), cells.profile))
            if could_match and _Foreground(self._at(early)).shift_to(cells, period):
                return period
        return None

    def _return_at(self, state: State) -> Return | None:
        if state.colony.population() != self._start.colony.population():
            return None
        shift = self._start_cells().shift_to(_Foreground(state), state.generation)
        return Return(state.generation, *shift) if shift else None

    def _at(self, generation: int) -> State:
        state = self._start.copy()
        self._stepper.advance_to(state, generation)
        return state


class _Foreground:
    """The live cells of a torus, or the dead cells if there are fewer of those."""

    def __init__(self, state: State) -> None:
        grid = state.grid()
        self.size = width, height = size_of(grid)
        is_mostly_live = 2 * state.colony.population() > width * height
        background = pack(np.full((1, width), is_mostly_live))
        xs, ys = [], []
        for top, band in grid.bands():
            differs = band ^ background
            rows, columns = np.nonzero(differs)
            bits = np.unpackbits(differs[rows, columns][:, np.newaxis], axis=1, bitorder="little")
            byte, bit = np.nonzero(bits)
            xs.append(8 * columns[byte] + bit)
            ys.append(top + rows[byte])
        self.xs, self.ys = np.concatenate(xs), np.concatenate(ys)
        self.profile = [_counts(self.xs, width), _counts(self.ys, height)]

    def shift_to(self, later: "_Foreground", generations: int) -> tuple[int, int] | None:
        """Return the shortest shift that gives `later`, if a ship could travel it in that time.

        Nothing travels faster than one cell a generation. And if the opposite shift fits too, then
        there is no direction of travel: oscillators have only exchanged their phases.
        """
        if not len(self.xs):
            return 0, 0
        target = None
        for dx, dy in self._possible_shifts(later, generations):
            target = later.shifted(0, 0) if target is None else target
            if np.array_equal(self.shifted(dx, dy), target):
                is_reversible = (dx or dy) and np.array_equal(self.shifted(-dx, -dy), target)
                return None if is_reversible else (dx, dy)
        return None

    def shifted(self, dx: int, dy: int) -> Integers:
        """Return each cell's index in reading order after a shift, sorted."""
        width, height = self.size
        return np.sort((self.ys + dy) % height * width + (self.xs + dx) % width)

    def _possible_shifts(self, later: "_Foreground", reach: int) -> Iterator[tuple[int, int]]:
        """Yield the shifts that fit the profile and the first cell, the shortest first."""
        across, down = _rotations(self.profile, later.profile)
        if not (across and down):
            return
        shifts = np.stack([later.xs - self.xs[0], later.ys - self.ys[0]], axis=1) % self.size
        shifts = _signed(
            shifts[np.isin(shifts[:, 0], across) & np.isin(shifts[:, 1], down)], self.size
        )
        shifts = shifts[abs(shifts).max(axis=1) <= reach]
        yield from shifts[np.argsort((shifts**2).sum(axis=1), kind="stable")].tolist()


def _signed(shifts: Integers, size: Size) -> Integers:
    """Express each shift as the shorter way round the torus."""
    return np.where(2 * shifts > size, shifts - size, shifts)


def _counts(places: Integers, side: int) -> bytes:
    """Count the cells in each column or row, modulo 256. A shift only rotates these counts."""
    return np.bincount(places, minlength=side).astype(np.uint8).tobytes()


def _rotations(profile: list[bytes], later_profile: list[bytes]) -> list[range]:
    """For each axis, return the distances by which the counts rotate into the later counts."""
    rotations = []
    for counts, later in zip(profile, later_profile, strict=True):
        twice = later + later
        first, repeat = twice.find(counts), twice.find(later, 1)
        rotations.append(range(first, len(counts), repeat) if first >= 0 else range(0))
    return rotations
