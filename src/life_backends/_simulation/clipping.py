"""Finds the first generation at which a dead edge makes a pattern differ from the plane's."""

import numpy as np

from .._backends.growing_grid import Clearance
from .._core.backend import Backend
from .._core.capabilities import DetectsClipping
from .._core.grid import Size, unpack
from .cycle_search import CycleSearch
from .state import State, Stepper

# The looks before a cycle is looked for. Most patterns are clipped within the larger number.
LOOKS_ON_A_SMALL_GRID, LOOKS_ON_A_LARGE_GRID, SMALL_GRID = 4, 64, 1 << 16


class EdgeWatch:
    """Plays a colony no farther at a time than its edges are sure not to matter.

    It is over once they have mattered, or the colony has repeated itself without that happening.
    """

    def __init__(self, size: Size) -> None:
        self.clips_at: int | None = None
        self.is_over = False
        self._clearance = Clearance()
        is_small = size.width * size.height <= SMALL_GRID
        self._looks_left = LOOKS_ON_A_SMALL_GRID if is_small else LOOKS_ON_A_LARGE_GRID
        self._cycles: CycleSearch | None = None

    def lets_pass(self, generations: int) -> bool:
        """Whether these may be played unwatched. If so, they are taken to be played."""
        if self.is_over:
            return True
        if self._clearance.generations < generations:
            return False
        self._clearance.generations -= generations
        return True

    def advance(self, colony: Backend, state: State, wanted: int) -> int:
        """Play some of the generations that are wanted, and return how many.

        The colony is the state's own, or a copy that will take its place.
        """
        if isinstance(colony, DetectsClipping):
            if (played := colony.advance_until_clipped(wanted)) < wanted:
                colony.advance(wanted - played)
                self.clips_at, self.is_over = state.generation + played + 1, True
            return wanted
        clear = self._clearance.measure(colony, wanted)
        if not clear and _has_birth_outside(colony):
            self.clips_at, self.is_over = state.generation + 1, True
        elif clear < wanted and self._has_repeated(state):
            self.is_over, self._cycles = True, None
        elif clear:
            return self._clearance.advance(colony, wanted)
        played = wanted if self.is_over else 1
        colony.advance(played)
        return played

    def _has_repeated(self, state: State) -> bool:
        if self._cycles:
            return bool(self._cycles.period(state, exact=False))
        self._looks_left -= 1
        if not self._looks_left:
            self._cycles = CycleSearch(state, Stepper(), span=1)
        return False


def _has_birth_outside(colony: Backend) -> bool:
    """Whether, on the plane, a cell just beyond an edge would be born in the next generation."""
    width, height = colony.width, colony.height
    columns = [(band[:, 0] & 1, band[:, -1] >> (width - 1) % 8 & 1) for _, band in colony.bands()]
    left, right = map(np.concatenate, zip(*columns, strict=True))
    top, bottom = (unpack(colony.rows(y, y + 1), width)[0] for y in (0, height - 1))
    # A cell outside has at most three neighbours inside, side by side on the edge.
    rows = np.concatenate([np.convolve(edge, [1, 2, 4]) for edge in (left, right, top, bottom)])
    return any(colony.rule.table[row] for row in np.flatnonzero(np.bincount(rows)))
