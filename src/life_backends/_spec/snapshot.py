"""The cells at one generation, either on a grid or on the plane."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from .game import LIFE, Game
from .grid import Box, Grid, digest, in_memory, live_box, size_of
from .plane import PlaneGrid
from .quadtree import Quadtree
from .quadtree_builder import quadtree_of_grid

Until = Literal["stable", "cycle", "limit"]
UNTILS: tuple[Until, ...] = ("stable", "cycle", "limit")
MOST_GENERATIONS = 1 << 62


class Goal(NamedTuple):
    """Where a run is heading: its last generation, and what would stop it sooner."""

    generation: int
    until: Until
    period: int | None = None
    """If the run has already ended there by repeating, after how many generations it does so."""


class Origin(NamedTuple):
    """Where a start came from. It stays with the cells while they are played."""

    path: Path | None = None
    name: str = ""
    author: str = ""
    seed: int | None = None
    placed: tuple[Path, ...] = ()
    """The files whose patterns were added to it."""


@dataclass(frozen=True)
class Snapshot:
    """Cells, with their game and their generation. The first one of a run is its start."""

    grid: Grid
    """A PlaneGrid if, and only if, the boundary is the plane."""
    game: Game = LIFE
    generation: int = 0
    goal: Goal | None = None
    """In a checkpoint, the goal of the run that wrote it."""
    origin: Origin = field(default_factory=Origin)
    watch_edges: bool = False
    """Whether the cells were meant for the plane, so that a dead edge may change their fate."""

    def frozen(self) -> "Snapshot":
        """The same, with cells of its own. A grid may be a colony, which will move on."""
        is_immutable = isinstance(self.grid, PlaneGrid)
        return self if is_immutable else replace(self, grid=in_memory(self.grid))

    def quadtree(self) -> Quadtree:
        """The live cells. A grid's top left cell is at 0,0."""
        return self.grid.tree if isinstance(self.grid, PlaneGrid) else quadtree_of_grid(self.grid)

    def live_box(self) -> Box | None:
        return self.grid.tree.box if isinstance(self.grid, PlaneGrid) else live_box(self.grid)

    def digest(self) -> str:
        return self.grid.tree.digest if isinstance(self.grid, PlaneGrid) else digest(self.grid)

    def __str__(self) -> str:
        return (
            f"{self.grid if isinstance(self.grid, PlaneGrid) else size_of(self.grid)} {self.game}"
        )
