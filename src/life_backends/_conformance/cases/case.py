"""One case, and what it should give."""

import itertools
import random
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..._core import hensel
from ..._core.game import LIFE, Game, Rule
from ..._core.grid import Box, Cells, Size
from ..._core.oracle import expected_after, expected_on_plane
from ..._core.plane import PlaneGrid
from ..._core.quadtree import Quadtree
from ..._core.soup import Soup

UPDATES_TO_BEGIN = 2000


@dataclass(frozen=True, eq=False)
class Case:
    """A grid, and how to play it."""

    cells: Cells
    calls: tuple[int, ...] = (1,)
    """The generations in each call to `advance`. The grid is compared after each."""
    game: Game = LIFE
    with_others: bool = False
    """Whether other colonies, and copies of this one, are played between the calls."""
    corner: tuple[int, int] = (0, 0)
    """On the plane, the x and y at which the grid's top left corner starts."""
    threads: int | None = None
    others_in_stack: int = 0
    """How many more grids it is also played with, all at once."""

    @property
    def size(self) -> Size:
        return Size.of(self.cells)

    @property
    def updates(self) -> int:
        generations, grids = sum(self.calls), 1 + self.others_in_stack
        growth = generations if self.game.boundary == "plane" else 0  # half of the most there is
        return (self.size.width + growth) * (self.size.height + growth) * generations * grids

    @property
    def effort(self) -> int:
        """Its updates, and as many as a generation may cost in code that starts a pool for each."""
        return self.updates + sum(self.calls) * UPDATES_TO_BEGIN

    def stack(self) -> Cells:
        """Full and empty grids lie between the others, so that a leak from any would show."""
        kinds = self.cells, np.ones_like(self.cells), np.zeros_like(self.cells), 1 - self.cells
        return np.array([np.roll(kinds[i % 4], i) for i in range(self.others_in_stack + 1)])

    def expected_on_plane(self) -> list[Quadtree]:
        totals = itertools.accumulate(self.calls)
        return [
            expected_on_plane(self.cells, self.corner, total, self.game.rule) for total in totals
        ]

    def expected(self) -> list[Cells]:
        """The grid after each call; on the plane, the same rectangle of it."""
        if self.game.boundary == "plane":
            window = Box(0, 0, *self.size).moved(*self.corner)
            return [PlaneGrid(tree, window).to_array() for tree in self.expected_on_plane()]
        frames = [self.cells]
        for generations in self.calls:
            frames.append(expected_after(frames[-1], generations, self.game))
        return frames[1:]


def random_cells(width: int, height: int, density: float = 0.42, seed: int = 0) -> Cells:
    return Soup(Size(width, height), density, seed).to_array()


@cache
def isotropic_rules() -> list[Rule]:
    """Random ones. Each shape is in its own choice of them, so any mix-up shows in one."""
    shapes, chance = sorted(set(hensel.shapes())), random.Random(1)
    choices = [(half, shape) for half in "BS" for shape in shapes][1:]
    # Only the last has B0, which the plane could not play.
    codes = dict(zip(choices, chance.sample(range(1, 127), len(choices)), strict=True))
    codes = {choice: code | chance.getrandbits(1) << 7 for choice, code in codes.items()}
    codes["B", "0"] = 1 << 7
    return [
        Rule("/".join(h + "".join(s for s in shapes if codes[h, s] >> bit & 1) for h in "BS"))
        for bit in range(8)
    ]


def every_block(height: int, width: int) -> Cells:
    """All the ways to fill a block, as an array of blocks."""
    count = height * width
    bits = np.arange(1 << count)[:, None] >> np.arange(count) & 1
    return bits.astype(np.uint8).reshape(-1, height, width)


def atlas() -> Cells:
    """All 512 neighbourhoods, side by side."""
    return np.pad(every_block(3, 3).reshape(16, 32, 3, 3).swapaxes(1, 2).reshape(48, 96), 1)
