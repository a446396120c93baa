"""Cycles on the plane, in runs so long that even the square root of their length is too many steps.

A colony in a cycle only ever goes where it has been. Nearly every colony that is in none sends
something off, so a look ahead that finds a cell in a new place settles the matter at once. Only one
that stays in its place has to be stepped through.
"""

from math import isqrt

from .._backends.base import PlaneColony
from .._spec.grid import Box
from .cycles import confirmed_period
from .state import State, Stepper

FAR = 1 << 12  # generations between pauses; up to this, CycleFinder is as quick
FIRST_TEST = 64
MARKS_PER_DOUBLING = 8
FARTHEST_LOOK = 64  # strides, in which a ship of speed c/60 gets clear


class FarCycleFinder:
    """Keeps a box that has held every generation so far, from the live cells' box at each mark."""

    def __init__(self, state: State, stepper: Stepper) -> None:
        self._stepper, self._origin = stepper, state.generation
        box = _live_box(state)
        assert box, "an extinct colony has ended already"
        self._seen = self._seen_at_last_test = box
        self._reach, self.next_mark = box.grown(1), state.generation + 1
        self._next_test = FIRST_TEST

    def period(self, state: State, exact: bool) -> int | None:
        """The period of the cycle that the colony is in. Without `exact`, one may be missed."""
        if not exact and state.generation < self.next_mark:
            return None
        if not (box := _live_box(state)):
            return 1
        done, reach = state.generation - self._origin, self._reach
        stride = 1 << (done // (2 * MARKS_PER_DOUBLING)).bit_length()
        self.next_mark = state.generation + stride
        self._seen = box.joined(self._seen)
        self._reach = box.grown(stride).joined(reach)  # nothing travels faster than that
        if not exact:
            if done < self._next_test:
                return None
            has_spread = self._seen != self._seen_at_last_test
            self._next_test, self._seen_at_last_test = 2 * done, self._seen
            if has_spread:
                return None
        return None if self._escapes(state, reach, stride) else self._step_through(state, done)

    def _escapes(self, state: State, reach: Box, stride: int) -> bool:
        probe, strides = state.copy(), 1
        while strides <= FARTHEST_LOOK:
            self._stepper.play_to(probe, state.generation + strides * stride)
            if not reach.holds(_live_box(probe)):
                return True
            strides *= 2
        return False

    def _step_through(self, state: State, longest: int) -> int | None:
        """Takes n single steps and then leaps of n. In a cycle, some leap repeats some step."""
        steps, probe = isqrt(longest) + 1, state.copy()
        earlier: dict[str, int] = {}
        while (ahead := probe.generation - state.generation) <= longest + steps:
            digest = probe.quadtree().digest
            if digest in earlier:
                return confirmed_period(state, ahead - earlier[digest], self._stepper)
            if ahead < steps:
                earlier[digest] = ahead
            self._stepper.play_to(probe, probe.generation + (1 if ahead < steps else steps))
        return None


def _live_box(state: State) -> Box | None:
    assert isinstance(state.colony, PlaneColony)
    return state.colony.live_box()
