"""Finds the period after which a whole pattern reappears, in the same place or shifted.

The searches on the plane and on a torus both use the baby-step giant-step method. They index the
first 256 generations by population, and then examine only every 256th generation. If the pattern
is periodic, one of the examined generations matches an early generation within about one period.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from ..._core.backend import PlaneColony
from ..._core.grid import Box, Size, pack, size_of
from ..._core.quadtree import EMPTY_BOX, Integers, PlaneGrid, Quadtree, live_points
from ..._formats.apgcode import apgcode_of
from ..._simulation.state import State, Stepper
from ..._system.errors import TooLarge
from .history import INITIAL_STRIDE, History
from .identity import Identity, periodic_identity

# An apgcode is the shortest encoding of any phase. Beyond these limits, finding it takes minutes.
MAX_APGCODE_PERIOD = 1 << 14
MAX_APGCODE_CELLS = 1 << 28  # the period times the area


class PlanePeriodSearch:
    """The search for the period after which a pattern on the plane reappears, possibly shifted.

    Call `short_period` first. It looks for a period under 256, and records the populations of those
    generations. `period_ending_near` needs that record to find a longer period.
    """

    def __init__(self, history: History) -> None:
        self._history, self._may_be_periodic = history, True
        self._early_by_population: defaultdict[int, list[int]] = defaultdict(list)
        self._outline_at = cache(lambda generation: _outline(history.at(generation).quadtree()))
        self._shape_at = cache(lambda generation: _shape_digest(history.at(generation)))

    def short_period(self, limit: int) -> int | None:
        """Return the pattern's period if that is under 256 and at most `limit`, or else None."""
        colonies = self._history.between(0, min(limit + 1, INITIAL_STRIDE))
        for generation, colony in enumerate(colonies):
            same_population = self._early_by_population[colony.population()]
            if same_population[:1] == [0] and self.repeats_after(generation):
                return generation
            same_population.append(generation)
        return None

    def period_ending_near(self, generation: int) -> int | None:
        """Return the pattern's period if `generation` is a copy of one of generations 0 to 255.

        The copy may be shifted. Return None if there is no match, or if the pattern never returns
        to its generation 0, and so only becomes periodic later.
        """
        if not self._may_be_periodic:
            return None
        for early in reversed(self._early_by_population[self._history.at(generation).population()]):
            period = generation - early
            if self._population_repeats_after(period) and self._have_same_shape(early, generation):
                self._may_be_periodic = self.repeats_after(period)
                return period if self._may_be_periodic else None
        return None

    def repeats_after(self, period: int) -> bool:
        """Return whether generation `period` is a copy of generation 0, possibly shifted."""
        return self._have_same_shape(0, period)

    def _population_repeats_after(self, period: int) -> bool:
        history = self._history
        return period > 0 and history.at(period).population() == history.sampled_populations[0]

    def _have_same_shape(self, earlier: int, later: int) -> bool:
        (box, digest), (later_box, later_digest) = map(self._outline_at, (earlier, later))
        if box == later_box or box.size != later_box.size:
            return digest == later_digest
        try:
            return self._shape_at(earlier) == self._shape_at(later)
        except TooLarge:  # there are too many cells to list, so a shift cannot be proved
            return False


def _outline(tree: Quadtree) -> tuple[Box, str]:
    """Return a pattern's bounding box and hash, which are known without listing its cells."""
    return tree.box or EMPTY_BOX, tree.digest


def _shape_digest(colony: PlaneColony) -> bytes:
    """Return a hash of a pattern's live cells that does not depend on the pattern's position."""
    x_hash, y_hash = hashlib.sha256(), hashlib.sha256()
    for xs, ys in live_points(colony.quadtree()):
        x_hash.update(xs.tobytes())
        y_hash.update(ys.tobytes())
    return x_hash.digest() + y_hash.digest()


def identify_periodic(history: History, period: int) -> Identity:
    """Describe a still life, oscillator or spaceship on the plane, given its period.

    The result says how far the pattern moves in one period. It includes the apgcode (Catagolue's
    name for the pattern) unless the period or the area is too large.
    """
    before, after = (PlaneGrid(history.at(generation).quadtree()) for generation in (0, period))
    dx, dy = after.box.left - before.box.left, after.box.top - before.box.top
    if period > MAX_APGCODE_PERIOD or period * before.width * before.height > MAX_APGCODE_CELLS:
        return periodic_identity(period, dx, dy)
    phases = (PlaneGrid(colony.quadtree()).to_array() for colony in history.between(0, period))
    return periodic_identity(period, dx, dy, apgcode_of(phases, moves=bool(dx or dy)))


class Recurrence(NamedTuple):
    """A grid's reappearance after `period` generations, shifted right by `dx` and down by `dy`."""

    period: int
    dx: int
    dy: int


class TorusPeriodSearch:
    """The search for the first generation of a torus that is a copy of `start`, possibly shifted.

    The whole grid is compared, so a spaceship needs no empty space around it. The search therefore
    also works on a live or flashing background, and for a ship that reaches round the torus.

    `start` must be at generation 0, and is not modified. Call `short_recurrence` first, because it
    builds the index that `long_recurrence` uses.
    """

    def __init__(self, start: State) -> None:
        self._start, self._stepper = start, Stepper()
        self._early_by_population: defaultdict[int, list[int]] = defaultdict(list)
        self._start_cells = cache(lambda: _Foreground(start))
        self._profile_at = cache(lambda generation: _Foreground(self._at(generation)).profile)

    def short_recurrence(self, limit: int) -> Recurrence | None:
        """Return the period after which the grid reappears, and how far it has shifted by then.

        Return None unless the period is under 256 generations and at most `limit`.
        """
        state = self._start.copy()
        for generation in range(min(limit + 1, INITIAL_STRIDE)):
            self._stepper.advance_to(state, generation)
            same_population = self._early_by_population[state.colony.population()]
            if same_population[:1] == [0] and (found := self._recurrence_at(state)):
                return found
            same_population.append(generation)
        return None

    def long_recurrence(self, limit: int, progress: Callable[[int], None]) -> Recurrence | None:
        """Return the period after which the grid reappears, and how far it has shifted by then.

        Return None unless the period is from 256 to `limit` generations. `short_recurrence` must be
        called first. `progress` is called with the number of generations examined.
        """
        if limit < INITIAL_STRIDE:
            return None
        state = self._start.copy()
        while state.generation < limit:
            # The last stride goes past the limit, so that it covers every period up to the limit.
            self._stepper.advance_to(state, state.generation + INITIAL_STRIDE)
            progress(min(state.generation, limit))
            if period := self._period_ending_at(state):
                return self._recurrence_at(self._at(period)) if period <= limit else None
        return None

    def _period_ending_at(self, state: State) -> int | None:
        """Return the number of generations since an early generation of which `state` is a copy.

        The copy may be shifted. Generations 0 to 255 are compared, and the latest match is used.
        Return None if none matches.
        """
        if not (candidates := self._early_by_population[state.colony.population()]):
            return None
        cells = _Foreground(state)
        for early in reversed(candidates):
            period = state.generation - early
            could_match = all(_rotations(self._profile_at(early), cells.profile))
            if could_match and _Foreground(self._at(early)).shift_to(cells, period):
                return period
        return None

    def _recurrence_at(self, state: State) -> Recurrence | None:
        if state.colony.population() != self._start.colony.population():
            return None
        shift = self._start_cells().shift_to(_Foreground(state), state.generation)
        return Recurrence(state.generation, *shift) if shift else None

    def _at(self, generation: int) -> State:
        state = self._start.copy()
        self._stepper.advance_to(state, generation)
        return state


class _Foreground:
    """The coordinates of the live cells of a torus, or of its dead cells if most cells are live.

    Attributes:
        profile: The number of these cells in each column, and in each row, modulo 256. Shifting
            the grid only rotates these counts.
    """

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
        self.profile = [_histogram(self.xs, width), _histogram(self.ys, height)]

    def shift_to(self, later: "_Foreground", generations: int) -> tuple[int, int] | None:
        """Return the shortest (dx, dy) that moves these cells onto `later`, or None if none does.

        `later` is the same torus `generations` later, and nothing travels faster than one cell per
        generation, so longer shifts are ignored. The result is also None if (-dx, -dy) fits too:
        there is then no direction of travel, and oscillators have only swapped phases.
        """
        if not len(self.xs):
            return 0, 0
        target = None
        for dx, dy in self._candidate_shifts(later, generations):
            target = later.shifted(0, 0) if target is None else target
            if np.array_equal(self.shifted(dx, dy), target):
                is_reversible = (dx or dy) and np.array_equal(self.shifted(-dx, -dy), target)
                return None if is_reversible else (dx, dy)
        return None

    def shifted(self, dx: int, dy: int) -> Integers:
        """Return `y * width + x` for each cell, sorted, after a wrapping shift by (`dx`, `dy`)."""
        width, height = self.size
        return np.sort((self.ys + dy) % height * width + (self.xs + dx) % width)

    def _candidate_shifts(
        self, later: "_Foreground", max_distance: int
    ) -> Iterator[tuple[int, int]]:
        """Yield each (dx, dy) that might move these cells onto those of `later`, shortest first.

        Only cheap tests are made. A shift must match the numbers of cells in each column and row,
        must move the first cell onto a cell of `later`, and may not exceed `max_distance` cells.
        """
        dxs, dys = _rotations(self.profile, later.profile)
        if not (dxs and dys):
            return
        shifts = np.stack([later.xs - self.xs[0], later.ys - self.ys[0]], axis=1) % self.size
        fits_profile = np.isin(shifts[:, 0], dxs) & np.isin(shifts[:, 1], dys)
        shifts = _shorter_way_round(shifts[fits_profile], self.size)
        shifts = shifts[abs(shifts).max(axis=1) <= max_distance]
        yield from shifts[np.argsort((shifts**2).sum(axis=1), kind="stable")].tolist()


def _shorter_way_round(shifts: Integers, size: Size) -> Integers:
    """Express each (dx, dy) in `shifts` as the shorter way round a torus of this size.

    On a torus 10 cells wide, for example, a dx of 9 becomes -1.
    """
    return np.where(2 * shifts > size, shifts - size, shifts)


def _histogram(coordinates: Integers, side: int) -> bytes:
    """Return a byte for each value in `range(side)`: its count in `coordinates`, modulo 256."""
    return np.bincount(coordinates, minlength=side).astype(np.uint8).tobytes()


def _rotations(profile: list[bytes], later_profile: list[bytes]) -> list[range]:
    """Return the shifts in x, and the shifts in y, that could turn one torus into a later one.

    A profile is two byte strings: the number of cells in each column, and in each row. A shift is
    possible if rotating the string in `profile` by that amount gives the string in `later_profile`.
    A range is empty if no shift fits.
    """
    rotations = []
    for counts, later in zip(profile, later_profile, strict=True):
        twice = later + later
        first, repeat = twice.find(counts), twice.find(later, 1)
        rotations.append(range(first, len(counts), repeat) if first >= 0 else range(0))
    return rotations
