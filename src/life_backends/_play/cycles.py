"""Finds out whether a colony has repeated itself, without keeping past grids.

A fingerprint is kept every `stride` generations. If the colony is in a cycle now, then one of its
next `stride` generations repeats a fingerprinted one. Looking at those (a sweep) therefore gives an
exact answer, and the stride can grow as the square root of the run's length. A match is only a
hint, which is confirmed on the cells themselves.
"""

from collections import defaultdict
from math import isqrt

from .._backends.base import Backend
from .._backends.choice import choose
from .._spec.game import Game
from .._spec.grid import PackedGrid
from .state import State, Stepper

# A long cycle may keep missing the saved fingerprints, so a run also sweeps now and then.
FIRST_SWEEP = 1 << 14
# In a shorter span a sweep is a step or two; in a longer one, a few rows would have settled.
SPANS_WITH_BAND = range(64, 1001)
WIDER_WITH_BAND = 3  # the stride, where a sample band makes most sweeps needless
BAND_ROWS = 32
WIDEST_BAND = 1 << 18  # it is played in this process, even if the grid is on a cluster
LEAST_BAND_SAVING = 4  # how many times as tall the grid must be as the rows played


class CycleFinder:
    """Keeps a run's fingerprints. The generations at which it takes them are its marks."""

    def __init__(self, state: State, stepper: Stepper, span: int) -> None:
        """`span` is about how many generations lie between two exact answers."""
        self._stepper, self._origin = stepper, state.generation
        self._batch = state.hints.batch
        self._marks: defaultdict[int, list[int]] = defaultdict(list)
        self._marks[state.colony.fingerprint()].append(state.generation)
        # A step of a sweep costs about as much as four marks, and this stride minimises the total.
        self._widest = isqrt(span // 4) or 1
        widest_with_band = WIDER_WITH_BAND * self._widest + self._batch
        self._band = SampleBand.of(state, widest_with_band) if span in SPANS_WITH_BAND else None
        if self._band:
            self._band.mark(state)
            self._widest *= WIDER_WITH_BAND
        if 2 * self._widest >= self._batch:
            self._widest = self._in_batches(self._widest)
        self._next_sweep = FIRST_SWEEP
        self.next_mark = state.generation + self._stride(state)

    def period(self, state: State, exact: bool) -> int | None:
        """The period of the cycle that the colony is in. Without `exact`, one may be missed."""
        done = state.generation - self._origin
        if done >= self._next_sweep:
            exact, self._next_sweep = True, 4 * done
        if not exact and state.generation < self.next_mark:
            return None
        stride = self._stride(state)
        self.next_mark = state.generation + stride
        fingerprint = state.colony.fingerprint()
        period = self._confirmed(state, state.generation, fingerprint)
        self._marks[fingerprint].append(state.generation)
        if self._band:
            self._band.mark(state)
        if exact and not period and stride > 1 and self._needs_sweep(state, stride):
            probe = state.copy()
            while not period and probe.generation < state.generation + stride - 1:
                self._stepper.play_to(probe, probe.generation + 1)
                period = self._confirmed(state, probe.generation, probe.colony.fingerprint())
        return period

    def _needs_sweep(self, state: State, stride: int) -> bool:
        return not self._band or self._band.may_repeat(state, stride - 1)

    def _stride(self, state: State) -> int:
        if self._band:
            return self._widest
        return min(self._widest, self._in_batches(isqrt(state.generation - self._origin)))

    def _in_batches(self, generations: int) -> int:
        return max(1, generations // self._batch) * self._batch

    def _confirmed(self, state: State, generation: int, fingerprint: int) -> int | None:
        """The fingerprint may be a later generation's, but it is this state that must repeat."""
        for earlier in reversed(self._marks.get(fingerprint, [])):
            if period := confirmed_period(state, generation - earlier, self._stepper):
                return period
        return None


class SampleBand:
    """A few rows in the middle of a large grid, which can show cheaply that no sweep is needed.

    A grid repeats only if all its rows do. And the next n generations of some rows depend only on
    the n rows on each side of them, so they can be played without the rest.
    """

    def __init__(self, colony: Backend) -> None:
        self._top = (colony.height - BAND_ROWS) // 2
        self._seen: set[int] = set()

    @classmethod
    def of(cls, state: State, stride: int) -> "SampleBand | None":
        """None where it would save little, or show nothing because it is empty."""
        colony = state.colony
        if not isinstance(colony, Backend) or colony.height < LEAST_BAND_SAVING * (
            BAND_ROWS + 2 * stride
        ):
            return None
        if colony.width > WIDEST_BAND:
            return None
        band = cls(colony)
        return band if colony.rows(band._top, band._top + BAND_ROWS).any() else None

    def mark(self, state: State) -> None:
        assert isinstance(state.colony, Backend)
        self._seen.add(_hash_of_rows(state.colony, self._top))

    def may_repeat(self, state: State, generations: int) -> bool:
        """Whether any of the next generations, up to this many, has these rows as a mark had."""
        colony = state.colony
        assert isinstance(colony, Backend)
        rows = colony.rows(self._top - generations, self._top + BAND_ROWS + generations)
        part = choose("auto").load(
            PackedGrid(rows, colony.width), Game(colony.rule, colony.boundary)
        )
        for _ in range(generations):
            part.advance(1)
            if _hash_of_rows(part, generations) in self._seen:
                return True
        return False


def _hash_of_rows(colony: Backend, top: int) -> int:
    return hash(colony.rows(top, top + BAND_ROWS).tobytes())


def confirmed_period(state: State, multiple: int, stepper: Stepper) -> int | None:
    """The colony's period, if it really repeats after this many generations."""
    if not stepper.repeats(state, multiple):
        return None
    period = multiple
    for prime in _prime_factors(multiple):
        if stepper.repeats(state, period // prime):
            period //= prime
    return period


def _prime_factors(number: int) -> list[int]:
    factors = []
    for divisor in range(2, isqrt(number) + 1):
        while number % divisor == 0:
            factors.append(divisor)
            number //= divisor
    return [*factors, number] if number > 1 else factors
