"""Find the first generation at which a dead edge changes (clips) a pattern meant for the plane."""

import numpy as np

from .._backends.growing_grid import Clearance
from .._core.backend import Backend
from .._core.capabilities import DetectsClipping
from .._core.grid import Size, unpack
from .cycles import CycleSearch
from .state import State, Stepper

# How many times a pattern near an edge is inspected before the watch also looks for a cycle. Most
# patterns are clipped within the larger number.
CHECKS_ON_SMALL_GRID, CHECKS_ON_LARGE_GRID = 4, 64
MAX_SMALL_GRID_CELLS = 1 << 16


class EdgeWatch:
    """Advances a grid in steps short enough to notice when a dead edge first prevents a birth.

    Install the watch as `State.monitor`. It removes itself once an edge has prevented a birth, or
    once the grid is in a cycle in which no edge ever will.
    """

    def __init__(self, size: Size) -> None:
        self.clips_at: int | None = None
        """The first generation that differs from the same pattern on the plane, once known."""
        self._clearance = Clearance()
        is_small = size.width * size.height <= MAX_SMALL_GRID_CELLS
        self._checks_left = CHECKS_ON_SMALL_GRID if is_small else CHECKS_ON_LARGE_GRID
        self._cycles: CycleSearch | None = None

    def skip(self, generations: int) -> bool:
        """Return whether the live cells are too far from the edges to reach one in `generations`.

        After True, the watch counts those generations as done, so the caller must advance them.
        """
        if self._clearance.generations < generations:
            return False
        self._clearance.generations -= generations
        return True

    def advance(self, colony: Backend, state: State, wanted: int) -> int:
        """Advance the grid `colony` by 1 to `wanted` generations, and return the number advanced.

        If a dead edge prevents a birth, record the generation in `clips_at`. `colony` is the
        backend instance that holds the cells of `state`, or a copy that will replace that instance.
        """
        if isinstance(colony, DetectsClipping):
            if (unclipped := colony.advance_until_clipped(wanted)) < wanted:
                colony.advance(wanted - unclipped)
                self.clips_at, state.monitor = state.generation + unclipped + 1, None
            return wanted
        clear = self._clearance.measure(colony, wanted)
        if not clear and _has_birth_outside(colony):
            self.clips_at, state.monitor = state.generation + 1, None
        elif clear < wanted and self._is_in_cycle(state):
            self._cycles = state.monitor = None
        elif clear:
            return self._clearance.advance(colony, wanted)
        count = 1 if state.monitor else wanted
        colony.advance(count)
        return count

    def _is_in_cycle(self, state: State) -> bool:
        """Return whether the grid is known to be in a cycle.

        The first few calls return False without looking, because most patterns hit an edge before a
        search for a cycle would be worth its cost.
        """
        if self._cycles:
            return bool(self._cycles.period(state, exact=False))
        self._checks_left -= 1
        if not self._checks_left:
            self._cycles = CycleSearch(state, Stepper(), span=1)
        return False


def _has_birth_outside(colony: Backend) -> bool:
    """Return whether a cell just outside the grid would be born next, if there were no edge."""
    width, height = colony.width, colony.height
    columns = [(band[:, 0] & 1, band[:, -1] >> (width - 1) % 8 & 1) for _, band in colony.bands()]
    left, right = map(np.concatenate, zip(*columns, strict=True))
    top, bottom = (unpack(colony.rows(y, y + 1), width)[0] for y in (0, height - 1))
    # A cell outside has at most three neighbours inside, side by side on the edge.
    rows = np.concatenate([np.convolve(edge, [1, 2, 4]) for edge in (left, right, top, bottom)])
    return any(colony.rule.table[row] for row in np.flatnonzero(np.bincount(rows)))
