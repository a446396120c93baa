"""A start: a grid together with the game that is played on it."""

import os
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, NamedTuple

from .._system.errors import LifeError, quoted, whole_number
from .game import Boundary
from .grid import Cells, Grid, checked_size
from .rule import CONWAY, Rule
from .soup import Soup

Until = Literal["stable", "cycle", "limit"]
UNTILS: tuple[Until, ...] = ("stable", "cycle", "limit")
MOST_GENERATIONS = 1 << 62


class Goal(NamedTuple):
    """Where the run that wrote a checkpoint was heading."""

    generation: int
    until: Until


@dataclass(frozen=True)
class Start:
    """What `soup` and `read` return: a grid, with its `rule`, `boundary` and `generation`."""

    _grid: Grid
    rule: Rule = CONWAY
    boundary: Boundary = "dead"
    generation: int = 0
    _goal: Goal | None = None
    _margin_added: bool = False

    @property
    def width(self) -> int:
        return self._grid.width

    @property
    def height(self) -> int:
        return self._grid.height

    @property
    def seed(self) -> int | None:
        """The seed, if this is a soup."""
        return self._grid.seed if isinstance(self._grid, Soup) else None

    def to_array(self) -> Cells:
        """A new uint8 array of 0 and 1, indexed [row, column]."""
        return self._grid.to_array()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Cells:
        return self.to_array()

    def __repr__(self) -> str:
        game = f"{self.width}x{self.height} {self.rule} {self.boundary}"
        return f"<Start {game}, generation {self.generation}>"


def soup(width: int, height: int, density: float = 0.5, seed: int | None = None) -> Start:
    """A random start, in which each cell is live with probability `density`.

    The same size, density and seed give the same cells everywhere. Without a seed, one is drawn.
    """
    size = checked_size(width, height)
    if not isinstance(density, Real) or not 0 <= density <= 1:
        raise LifeError(f"the density must be a number from 0 to 1, not {quoted(density)}")
    if seed is None:
        seed = int.from_bytes(os.urandom(4))
    return Start(Soup(size, float(density), whole_number(seed, "the seed", 0, 2**64 - 1)))
