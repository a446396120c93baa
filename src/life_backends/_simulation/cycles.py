"""Detect that a colony has repeated itself, without keeping its past generations.

The detector keeps the fingerprints of some generations, which are called marks. Equal fingerprints
are only a hint, and the cells themselves must then confirm the cycle.

Suppose that no two marks are more than n generations apart. If the colony has repeated itself, then
one of its next n generations equals a marked one. Looking that far ahead therefore gives an exact
answer, and the gap between marks can grow with the square root of the run's length.
"""

from collections import defaultdict
from collections.abc import Mapping
from math import isqrt

from .._core.backend import PlaneColony
from .._core.grid import Box
from .state import State, Stepper

MIN_GAP_FOR_ESCAPE = 32  # with a smaller gap, stepping through the gap is quicker
MAX_GAPS_TO_ESCAPE = 64  # a spaceship of speed c/60 gets clear in this many gaps
MIN_GAP_FOR_LEAPS = 64


class CycleDetector:
    """The marks of one run, and the tests that compare a colony with them."""

    def __init__(
        self, stepper: Stepper, marks: Mapping[int, int] = {}, visited: Box | None = None
    ) -> None:
        self.marks: dict[int, int] = {}
        """The fingerprint of each marked generation, in order."""
        self.visited = visited
        """On the plane, a box that holds the live cells of every marked generation."""
        self.widest_gap = 0
        self._stepper = stepper
        self._generations: defaultdict[int, list[int]] = defaultdict(list)
        for generation, fingerprint in marks.items():
            self._add(generation, fingerprint)

    def mark(self, state: State) -> None:
        """Remember this generation, which must not be earlier than the last mark."""
        if state.generation not in self.marks:
            self._add(state.generation, state.colony.fingerprint())
            if box := _live_box(state):
                self.visited = box.joined(self.visited)

    def period(self, state: State) -> int | None:
        """Mark this generation, and return the period if it equals an earlier mark."""
        self.mark(state)
        return self._confirmed(state, state.generation, self.marks[state.generation])

    def look_ahead(self, state: State) -> int | None:
        """Return the period of a colony that has repeated any generation since the first mark.

        Call `period` first. This finds the repeats that fall between the marks.
        """
        gap, length = self.widest_gap, state.generation - next(iter(self.marks))
        if gap < 2 or (gap > MIN_GAP_FOR_ESCAPE and self._escapes(state)):
            return None
        if gap > max(MIN_GAP_FOR_LEAPS, 3 * isqrt(length)):
            return self._search_by_leaps(state, length)
        probe = state.copy()
        for generation in range(state.generation + 1, state.generation + gap):
            self._stepper.advance_to(probe, generation)
            if period := self._confirmed(state, generation, probe.colony.fingerprint()):
                return period
        return None

    def _add(self, generation: int, fingerprint: int) -> None:
        last = next(reversed(self.marks), generation)
        self.widest_gap = max(self.widest_gap, generation - last)
        self.marks[generation] = fingerprint
        self._generations[fingerprint].append(generation)

    def _confirmed(self, state: State, generation: int, fingerprint: int) -> int | None:
        """The fingerprint may be from a later generation, but `state` itself must repeat."""
        for earlier in reversed(self._generations.get(fingerprint, [])):
            if earlier < generation and (period := self._period_in(state, generation - earlier)):
                return period
        return None

    def _escapes(self, state: State) -> bool:
        """Return whether a colony on the plane will reach a place where it has never been.

        A colony in a cycle never does. Nearly every other colony soon does, with a spaceship.
        """
        if not self.visited:
            return False
        reach = self.visited.grown(self.widest_gap)  # nothing travels faster than a cell a step
        probe, gaps = state.copy(), 1
        while gaps <= MAX_GAPS_TO_ESCAPE:
            self._stepper.advance_to(probe, state.generation + gaps * self.widest_gap)
            if not reach.holds(_live_box(probe)):
                return True
            gaps *= 2
        return False

    def _search_by_leaps(self, state: State, max_period: int) -> int | None:
        """Take n single steps, and then leaps of n. In a cycle, some leap repeats some step."""
        steps, probe = isqrt(max_period) + 1, state.copy()
        earlier: dict[int, int] = {}
        while (ahead := probe.generation - state.generation) <= max_period + steps:
            fingerprint = probe.colony.fingerprint()
            if fingerprint in earlier and (
                period := self._period_in(state, ahead - earlier[fingerprint])
            ):
                return period
            if ahead < steps:
                earlier[fingerprint] = ahead
            self._stepper.advance_to(probe, probe.generation + (1 if ahead < steps else steps))
        return None

    def _period_in(self, state: State, multiple: int) -> int | None:
        """Return the colony's period, if it really repeats after this many generations."""
        if not self._stepper.repeats(state, multiple):
            return None
        period = multiple
        for prime in _prime_factors(multiple):
            if self._stepper.repeats(state, period // prime):
                period //= prime
        return period


def _live_box(state: State) -> Box | None:
    """Return the box of the live cells on the plane, and None on a grid."""
    return state.quadtree().box if isinstance(state.colony, PlaneColony) else None


def _prime_factors(number: int) -> list[int]:
    factors, divisor = [], 2
    while divisor * divisor <= number:
        while number % divisor == 0:
            factors.append(divisor)
            number //= divisor
        divisor += 1
    return [*factors, number] if number > 1 else factors
