"""A colony at one generation, as it is read from a file or written to one."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from .game import LIFE, Game
from .grid import Grid, size_of
from .soup import Soup

Until = Literal["stable", "cycle", "limit"]
UNTILS: tuple[Until, ...] = ("stable", "cycle", "limit")
MOST_GENERATIONS = 1 << 62


class Goal(NamedTuple):
    """Where a run is heading: its last generation, and what would stop it sooner."""

    generation: int
    until: Until


@dataclass(frozen=True)
class Snapshot:
    """A grid, with its game and its generation. The first one of a run is its start."""

    grid: Grid
    game: Game = LIFE
    generation: int = 0
    goal: Goal | None = None
    """In a checkpoint, the goal of the run that wrote it."""
    margin_added: bool = False
    """Whether the grid's edges are ours, and not the pattern's own."""

    @property
    def seed(self) -> int | None:
        return self.grid.seed if isinstance(self.grid, Soup) else None

    def __str__(self) -> str:
        return f"{size_of(self.grid)} {self.game}"
