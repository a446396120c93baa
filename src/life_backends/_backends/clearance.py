"""How long a colony with dead edges is sure to play just as it would on the plane.

A cell's influence travels one cell a generation at most. So while n dead cells lie between the live
ones and every edge, no edge can matter for n generations.
"""

from dataclasses import dataclass

from .._spec.snapshot import MOST_GENERATIONS
from .base import Backend
from .traits import Traits


@dataclass
class Clearance:
    """The generations for which one colony's edges are known not to matter."""

    traits: Traits
    generations: int = 0

    def measure(self, colony: Backend, wanted: int) -> int:
        """It looks at the cells only if what is known already is less than is wanted."""
        if self.generations < wanted:
            if box := self.traits.live_box(colony):
                gaps = box.left, box.top, colony.width - box.right, colony.height - box.bottom
                self.generations = min(gaps)
            else:
                self.generations = MOST_GENERATIONS
        return self.generations

    def advance(self, colony: Backend, wanted: int) -> int:
        """Play as many of these as are safe, and return how many."""
        known, batch = self.generations, self.traits.batch
        if batch <= known < wanted and self.traits.advance_clear_of_edges:
            self.generations = 0
            return self.traits.advance_clear_of_edges(colony, wanted)
        played = min(wanted, known)
        if batch < played < wanted:
            played -= played % batch
        colony.advance(played)
        self.generations = known - played
        return played
