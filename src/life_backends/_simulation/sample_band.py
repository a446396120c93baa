"""A few rows in the middle of a large grid, which can show cheaply that it is in no cycle.

A grid repeats only if all its rows do. And the next n generations of some rows depend only on the n
rows on each side of them, so they can be played without the rest.
"""

from .._backends.base import Backend
from .._backends.spec import choose
from .._spec.game import Game
from .._spec.grid import PackedGrid
from .state import State

ROWS = 32
MOST_COLUMNS = 1 << 18  # the rows are played in this process, even if the grid is on a cluster
LEAST_SAVING = 4  # how many times as tall the grid must be as the rows that are played


class SampleBand:
    """Keeps a hash of those rows at each of a cycle finder's marks."""

    def __init__(self, colony: Backend) -> None:
        self._top = (colony.height - ROWS) // 2
        self._seen: set[int] = set()

    @classmethod
    def of(cls, state: State, stride: int) -> "SampleBand | None":
        """None where it would save little, or show nothing because it is empty."""
        colony = state.colony
        if not isinstance(colony, Backend) or colony.height < LEAST_SAVING * (ROWS + 2 * stride):
            return None
        if colony.width > MOST_COLUMNS:
            return None
        band = cls(colony)
        return band if colony.rows(band._top, band._top + ROWS).any() else None

    def mark(self, state: State) -> None:
        assert isinstance(state.colony, Backend)
        self._seen.add(_hash_of_rows(state.colony, self._top))

    def may_repeat(self, state: State, generations: int) -> bool:
        """Whether any of the next generations, up to this many, has these rows as a mark had."""
        colony = state.colony
        assert isinstance(colony, Backend)
        rows = colony.rows(self._top - generations, self._top + ROWS + generations)
        part = choose("auto").load(
            PackedGrid(rows, colony.width), Game(colony.rule, colony.boundary)
        )
        for _ in range(generations):
            part.advance(1)
            if _hash_of_rows(part, generations) in self._seen:
                return True
        return False


def _hash_of_rows(colony: Backend, top: int) -> int:
    return hash(colony.rows(top, top + ROWS).tobytes())
