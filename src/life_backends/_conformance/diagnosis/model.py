"""A description of a step that may be wrong in several ways at once, and whether it fits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
import numpy.typing as npt

from ..._core.game import Game
from ..._core.grid import Cells
from ..._core.reference import DIRECTIONS

Numbers = npt.NDArray[np.int64]
Order = Literal["all at once", "row by row", "column by column"]
Update = Literal["updated", "cleared", "frozen"]

# Which cell is read for the position (y, x) outside a grid of h rows of w.
Lookup = Callable[[int, int, int, int], tuple[int, int]]
LOOKUPS: dict[str, Lookup] = {
    "wrapped": lambda y, x, h, w: (y % h, x % w),
    "clamped": lambda y, x, h, w: (min(max(y, 0), h - 1), min(max(x, 0), w - 1)),
    "mirrored": lambda y, x, h, w: (h - 1 - abs(h - 1 - abs(y)), w - 1 - abs(w - 1 - abs(x))),
    "joined": lambda y, x, h, w: divmod(y * w + x, w),
    "joined and wrapped": lambda y, x, h, w: divmod((y * w + x) % (h * w), w),
}
GRID_CORNERS: dict[str, Lookup] = {
    "top left": lambda y, x, h, w: (0, 0),
    "top right": lambda y, x, h, w: (0, w - 1),
    "bottom left": lambda y, x, h, w: (h - 1, 0),
    "bottom right": lambda y, x, h, w: (h - 1, w - 1),
}
BEYOND_A_SIDE = ("dead", "live", *LOOKUPS)
BEYOND_A_CORNER = (*BEYOND_A_SIDE, *GRID_CORNERS)
DEAD, LIVE = -1, -2  # the sources that are no cell of the grid

LINES = {
    "top": np.s_[:1, :],
    "bottom": np.s_[-1:, :],
    "left": np.s_[:, :1],
    "right": np.s_[:, -1:],
}
CORNERS = {
    "top left": (0, 0),
    "top right": (0, -1),
    "bottom left": (-1, 0),
    "bottom right": (-1, -1),
}


def right_beyond(game: Game) -> str:
    """What a right step reads outside the grid."""
    return "wrapped" if game.boundary == "torus" else "dead"


class Observation(NamedTuple):
    """A grid, and what one generation made of it."""

    before: Cells
    after: Cells


class Side(NamedTuple):
    """How one side of the grid is treated."""

    beyond: str = "dead"
    is_counted: bool = True
    """Whether the outermost line of cells counts as neighbours."""
    update: Update = "updated"
    """What happens to that line."""


class Outcomes(NamedTuple):
    """A rule, whose counts may pass 8 if neighbours are counted twice."""

    birth: frozenset[int]
    survival: frozenset[int]


@dataclass(frozen=True)
class Model:
    """Which neighbours are counted, what is read beyond the edges, and which rule is applied."""

    outcomes: Outcomes
    order: Order = "all at once"
    weights: tuple[int, ...] = (1,) * len(DIRECTIONS)
    """How often the neighbour in each direction is counted."""
    sides: Mapping[str, Side] = field(default_factory=lambda: dict.fromkeys(LINES, Side()))
    corners: Mapping[str, str] = field(default_factory=lambda: dict.fromkeys(CORNERS, "dead"))
    pads_first: bool = False
    """If so, what lies beyond the edges was copied before any cell changed."""

    def mismatches(self, seen: Observation) -> npt.NDArray[np.bool_]:
        counts = np.tensordot(self.weights, self.neighbours(seen), 1)
        birth, survival = (np.isin(counts, list(half)) for half in self.outcomes)
        after = np.where(seen.before, survival, birth)
        for name, side in self.sides.items():
            if side.update != "updated":
                after[LINES[name]] = seen.before[LINES[name]] if side.update == "frozen" else 0
        return np.not_equal(after, seen.after)

    def neighbours(self, seen: Observation) -> Cells:
        """For each direction, a grid of what every cell found there.

        In place, a cell finds the new value of a neighbour whose turn came before its own. The
        answer holds those values, so nothing has to be played a cell at a time.
        """
        height, width = seen.before.shape
        sources = self._sources(height, width)
        turns = np.arange(height * width).reshape(height, width)
        if self.order == "column by column":
            turns = turns.reshape(width, height).T
        old, new = (np.append(cells, [1, 0]).astype(np.uint8)[sources] for cells in seen)
        source_turns = np.append(turns, [turns.size] * 2)[sources]
        if self.pads_first:
            source_turns = np.pad(source_turns[1:-1, 1:-1], 1, constant_values=turns.size)
        if self.order == "all at once":
            new = old
        windows = [np.s_[1 + y : 1 + y + height, 1 + x : 1 + x + width] for y, x in DIRECTIONS]
        return np.array([np.where(source_turns[w] < turns, new[w], old[w]) for w in windows])

    def _sources(self, height: int, width: int) -> Numbers:
        """For the grid and a ring around it, the flat index of the cell that is read there."""
        sources = np.empty((height + 2, width + 2), np.int64)
        for name, side in self.sides.items():
            sources[LINES[name]] = _ring(side.beyond, height, width)[LINES[name]]
        for name, beyond in self.corners.items():
            sources[CORNERS[name]] = _ring(beyond, height, width)[CORNERS[name]]
        inside = sources[1:-1, 1:-1]
        inside[:] = np.arange(height * width).reshape(height, width)
        for name, side in self.sides.items():
            if not side.is_counted:
                inside[LINES[name]] = DEAD
        return sources


@lru_cache(256)
def _ring(beyond: str, height: int, width: int) -> Numbers:
    """The sources all around a grid, if every one is found in the same way."""
    ring = np.full((height + 2, width + 2), LIVE if beyond == "live" else DEAD)
    if lookup := (LOOKUPS | GRID_CORNERS).get(beyond):
        outside = [(y, x) for y in (-1, height) for x in range(-1, width + 1)]
        outside += [(y, x) for y in range(height) for x in (-1, width)]
        for y, x in outside:
            row, column = lookup(y, x, height, width)
            if 0 <= row < height and 0 <= column < width:
                ring[y + 1, x + 1] = row * width + column
    return ring
