"""A grid at one generation, as it is read from a file or written to one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from .._system.errors import LifeError
from .game import LIFE, Game
from .grid import Grid, digest, size_of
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


@dataclass(frozen=True)
class Snapshot:
    """A grid, with its game and its generation. The first one of a run is its start."""

    grid: Grid
    game: Game = LIFE
    generation: int = 0
    goal: Goal | None = None
    """In a checkpoint, the goal of the run that wrote it."""
    edges_are_ours: bool = False
    """Whether the cells were meant for the plane, so that a dead edge may change their fate."""
    place_on_plane: Callable[[], Quadtree] | None = None
    """A pattern's cells at their own position. Other grids have their top left corner at 0,0."""
    size_was_given: bool = False
    seed: int | None = None
    """If it began as a soup."""

    @cached_property
    def on_plane(self) -> PlaneGrid:
        if isinstance(self.grid, PlaneGrid):
            return self.grid
        if self.size_was_given:
            raise LifeError(
                "a pattern on the plane has no size; leave that out, or give the boundary dead"
            )
        return PlaneGrid(self.cells_on_plane())

    def cells_on_plane(self) -> Quadtree:
        """Whatever grid they were given."""
        if isinstance(self.grid, PlaneGrid):
            return self.grid.tree
        return self.place_on_plane() if self.place_on_plane else quadtree_of_grid(self.grid)

    def digest(self) -> str:
        return self.grid.tree.digest if isinstance(self.grid, PlaneGrid) else digest(self.grid)

    def __str__(self) -> str:
        return (
            f"{self.grid if isinstance(self.grid, PlaneGrid) else size_of(self.grid)} {self.game}"
        )
