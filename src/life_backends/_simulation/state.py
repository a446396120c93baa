"""A colony, with all that must go with it when it is copied or replaced."""

from dataclasses import dataclass

from .._backends.plane import Colony, PlaneColony
from .._backends.spec import BackendSpec
from .._spec.game import Game
from .._spec.grid import Grid
from .._spec.plane import PlaneGrid
from .._spec.quadtree import Quadtree
from .._spec.snapshot import Snapshot
from .clipping import EdgeWatch
from .pacing import ChunkSize


@dataclass
class State:
    """A colony, the generation that it has reached, and the backend that it is on."""

    colony: Colony
    generation: int
    spec: BackendSpec
    chunk: ChunkSize
    edge_watch: EdgeWatch | None = None

    def copy(self) -> "State":
        """For looking ahead or back, so its edges are not watched."""
        return State(self.colony.copy(), self.generation, self.spec, self.chunk)

    def take_colony(self, other: "State") -> None:
        self.colony, self.spec, self.chunk = other.colony, other.spec, other.chunk

    def quadtree(self) -> Quadtree:
        assert isinstance(self.colony, PlaneColony), "only on the plane"
        return self.colony.quadtree()

    def grid(self) -> Grid:
        """It may be the colony itself, so it holds only until the next generation is played."""
        return PlaneGrid(self.quadtree()) if isinstance(self.colony, PlaneColony) else self.colony

    def snapshot(self) -> Snapshot:
        game = Game(self.colony.rule, self.colony.boundary)
        return Snapshot(self.grid(), game, self.generation)
