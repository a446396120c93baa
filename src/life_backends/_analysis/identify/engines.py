"""The period of a gun's or a puffer's engine.

Its population may repeat sooner, if the engine mirrors itself halfway, or later, if something
beside it oscillates. After the engine's own period each live cell is there again, moved as the
engine moves, since all that it has sent out has taken the place of what went before. The only
exceptions are a few bystanders: objects that go their own way, untouched.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from ..._backends.sparse import Cell
from ..._core.game import Rule
from ..._core.plane import points_of
from ..._simulation.objects import as_object
from .history import History

MAX_SYMMETRY = 4  # an engine that turns by a right angle has its population four times a period
MAX_CELLS = 1 << 18  # they are compared in plain Python
# Of a bystander. The halves of a pentadecathlon lie further apart than the cells of most objects.
GAPS_INSIDE, MAX_CELLS_INSIDE, LONGEST_PERIOD = (2, 8), 200, 64


Move = tuple[int, int]


def engine_period(history: History, since: int, growth_period: int) -> int | None:
    """The population has grown evenly, with that period, since that generation."""
    if history.at(since).population() > MAX_CELLS:
        return None
    multiple = MAX_SYMMETRY * growth_period
    cells_at = lru_cache(16)(lambda generation: points_of(history.at(generation).quadtree()))
    for period in (n for n in range(1, multiple + 1) if multiple % n == 0):
        # The far lap shows up a ship that flies freely now, but is on its way to a reflector.
        laps = (1, 2, 3, 2 * multiple // period + 1)
        now = _Laps(cells_at, since, period, laps)
        if moves := now.moves_of_engines(history.rule):
            # A stream with gaps in it is bystanders too, but there are ever more of those.
            later = _Laps(cells_at, since + 2 * multiple, period, laps)
            if later.count_bystanders(moves) == now.count_bystanders(moves):
                return period
    return None


class _Laps(NamedTuple):
    """The cells at one generation, and after some numbers of periods."""

    cells_at: Callable[[int], set[Cell]]
    first: int
    period: int
    laps: tuple[int, ...]

    def after(self, lap: int) -> set[Cell]:
        return self.cells_at(self.first + lap * self.period)

    def moves_of_engines(self, rule: Rule) -> list[Move] | None:
        """How each moves in a period. None unless every cell follows one, or is a bystander."""
        moves, excused = [(0, 0)], set[Cell]()
        for x, y in self.after(0):
            if (x, y) in excused or any(self._follows(x, y, move) for move in moves):
                continue
            if bystander := self._bystander_at((x, y), rule):
                excused |= bystander
                continue
            ways = ((a - x, b - y) for a, b in self.after(1))
            near = (move for move in ways if max(map(abs, move)) <= self.period)
            if not (new := [move for move in near if self._follows(x, y, move)]):
                return None
            moves += new
        return moves

    def count_bystanders(self, moves: list[Move]) -> int:
        return sum(not any(self._follows(x, y, move) for move in moves) for x, y in self.after(0))

    def _follows(self, x: int, y: int, move: Move) -> bool:
        dx, dy = move
        return all((x + lap * dx, y + lap * dy) in self.after(lap) for lap in self.laps)

    def _bystander_at(self, cell: Cell, rule: Rule) -> set[Cell] | None:
        for gap in GAPS_INSIDE:
            part = _cluster(cell, self.after(0), gap)
            found = as_object(part, rule, LONGEST_PERIOD) if part else None
            if found and all(
                found.cells_after(lap * self.period) <= self.after(lap) for lap in self.laps
            ):
                return part
        return None


def _cluster(first: Cell, cells: set[Cell], gap: int) -> set[Cell] | None:
    """All that can be reached in jumps of up to `gap`, unless that is many."""
    found, waiting, jumps = {first}, [first], list(product(range(-gap, gap + 1), repeat=2))
    while waiting:
        x, y = waiting.pop()
        new = cells.intersection((x + dx, y + dy) for dx, dy in jumps) - found
        found |= new
        waiting += new
        if len(found) > MAX_CELLS_INSIDE:
            return None
    return found
