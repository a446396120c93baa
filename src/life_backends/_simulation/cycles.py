"""Finds out whether a colony has repeated itself, without keeping past grids.

A fingerprint is kept every `stride` generations. If the colony is in a cycle now, then one of its
next `stride` generations repeats a fingerprinted one. Looking at those (a sweep) therefore gives an
exact answer, and the stride can grow as the square root of the run's length. A match is only a
hint, which is confirmed on the cells themselves.
"""

from collections import defaultdict
from math import isqrt

from .sample_band import SampleBand
from .state import State
from .stepper import Stepper

# A long cycle may keep missing the saved fingerprints, so a run also sweeps now and then.
FIRST_SWEEP = 1 << 14
# In a shorter span a sweep is a step or two; in a longer one, a few rows would have settled.
SPANS_WITH_BAND = range(64, 1001)
WIDER_WITH_BAND = 3  # the stride, where a sample band makes most sweeps needless


class CycleFinder:
    """Keeps a run's fingerprints. The generations at which it takes them are its marks."""

    def __init__(self, state: State, stepper: Stepper, span: int) -> None:
        """`span` is about how many generations lie between two exact answers."""
        self._stepper, self._origin = stepper, state.generation
        self._batch = state.spec.traits.batch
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
