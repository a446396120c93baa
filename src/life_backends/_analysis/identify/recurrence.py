"""Finds the period after which a pattern is itself again, in its place or in another.

Its first 256 generations are kept. If it is periodic, then a generation that is sampled every 256
is sure to be like one of those, within one period of the start.
"""

from collections import defaultdict
from functools import cache

from ..._core.grid import Box
from ..._core.plane import EMPTY_BOX, PlaneGrid
from ..._core.quadtree import Quadtree
from ..._formats.apgcode import apgcode_of
from ..._system.errors import TooLarge
from .history import FIRST_STRIDE, History, shape_digest
from .identity import Identity, speed_of

# Beyond these, trying every phase for the shortest code would take minutes.
LONGEST_CODED_PERIOD, MAX_CODED_CELLS = 1 << 14, 1 << 28


class Recurrence:
    """The search for one pattern's period."""

    def __init__(self, history: History) -> None:
        self._history, self._is_possible = history, True
        self._early: defaultdict[int, list[int]] = defaultdict(list)  # generations, by population
        self._outline_at = cache(lambda generation: _outline(history.at(generation).quadtree()))
        self._shape_at = cache(lambda generation: shape_digest(history.at(generation)))

    def short_period(self, generations: int) -> int | None:
        """Call this first."""
        colonies = self._history.each(0, min(generations + 1, FIRST_STRIDE))
        for generation, colony in enumerate(colonies):
            alike = self._early[colony.population()]
            if alike[:1] == [0] and self.returns_after(generation):
                return generation
            alike.append(generation)
        return None

    def period_ending_near(self, generation: int) -> int | None:
        if self._is_possible:
            for early in reversed(self._early[self._history.at(generation).population()]):
                if self._may_be_period(generation - early) and self._are_alike(early, generation):
                    self._is_possible = self.returns_after(generation - early)
                    return generation - early if self._is_possible else None
        return None

    def returns_after(self, period: int) -> bool:
        return self._are_alike(0, period)

    def _may_be_period(self, period: int) -> bool:
        """Compare populations, which is far cheaper than comparing cells."""
        populations = self._history.sampled_populations
        return period > 0 and self._history.at(period).population() == populations[0]

    def _are_alike(self, earlier: int, later: int) -> bool:
        (box, digest), (later_box, later_digest) = map(self._outline_at, (earlier, later))
        if box == later_box or box.size != later_box.size:
            return digest == later_digest
        try:
            return self._shape_at(earlier) == self._shape_at(later)
        except TooLarge:  # too many cells to list, so it is not known to have moved
            return False


def _outline(tree: Quadtree) -> tuple[Box, str]:
    """Unlike its shape, these are known without listing its cells."""
    return tree.box or EMPTY_BOX, tree.digest


def periodic_identity(history: History, period: int) -> Identity:
    before, after = (PlaneGrid(history.at(time).quadtree()) for time in (0, period))
    dx, dy = after.box.left - before.box.left, after.box.top - before.box.top
    code = None
    if period <= LONGEST_CODED_PERIOD and period * before.width * before.height <= MAX_CODED_CELLS:
        phases = (PlaneGrid(colony.quadtree()).to_array() for colony in history.each(0, period))
        code = apgcode_of(phases, moves=bool(dx or dy))
    if dx or dy:
        return Identity("spaceship", period, [dx, dy], speed_of(dx, dy, period), code)
    return Identity("still life" if period == 1 else "oscillator", period, apgcode=code)
