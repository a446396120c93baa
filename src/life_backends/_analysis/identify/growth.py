"""Detects steady growth on the plane, and finds the period of the engine that causes it.

An engine is a gun or a puffer. Its period need not be that of the population's growth: the growth
repeats sooner if the engine mirrors itself halfway, and later if something nearby oscillates.

The period is therefore found on the cells. After one period every live cell is present again,
shifted as the engine moves, because each object that the engine has emitted takes the place of
the previous one. The only exceptions are bystanders: objects that the engine never touches.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from ..._backends.sparse import Cell
from ..._core.game import Rule
from ..._core.quadtree import points_of
from ..._simulation.objects import recognise
from .history import History

# In quadratic growth, doubling the time gives nearly four times the cells.
MIN_QUADRATIC_RATIO = 3
MIN_QUADRATIC_GENERATIONS = 8192

MIN_ENGINE_GENERATION = 2048  # the search for an early generation to examine stops here
MAX_ENGINE_CELLS = 1 << 18  # the cells are compared in plain Python
MAX_SYMMETRY = 4  # an engine that turns by right angles repeats its growth four times per period

# The distances within which cells may belong to one bystander, tried in turn. The halves of a
# pentadecathlon lie further apart than the cells of most objects.
BYSTANDER_GAPS = (2, 8)
MAX_BYSTANDER_CELLS = 200
MAX_BYSTANDER_PERIOD = 64

Displacement = tuple[int, int]


def grows_quadratically(history: History, end: int) -> bool:
    """Return whether the population seems to grow with the square of the generation number.

    It must more than triple from each to the next of the generations end/8, end/4, end/2 and `end`,
    the last generation observed. The result is False if `end` is too early to tell.
    """
    populations = [history.at(end >> halvings).population() for halvings in range(4)]
    return end >= MIN_QUADRATIC_GENERATIONS and all(
        later > MIN_QUADRATIC_RATIO * earlier for later, earlier in pairwise(populations)
    )


def grows_linearly(history: History, end: int, period: int) -> bool:
    """Return whether the population seems to grow by a fixed amount every `period` generations.

    The growth in the last `period` generations before generation `end` must equal the average
    growth per `period` since about generation end/2.
    """
    periods = end // 2 // period
    now, before, long_before = (history.at(end - n * period).population() for n in (0, 1, periods))
    return periods > 1 and now - long_before == periods * (now - before)


def engine_period(history: History, end: int, growth_period: int) -> int | None:
    """Return the period of the gun or puffer in a growing pattern, or None if none is found.

    Up to generation `end`, the population must grow by a fixed amount every `growth_period`.
    """
    first = _linear_growth_since(history, end, growth_period)
    if history.at(first).population() > MAX_ENGINE_CELLS:
        return None
    multiple = MAX_SYMMETRY * growth_period
    cells_at = lru_cache(16)(lambda generation: points_of(history.at(generation).quadtree()))
    for period in (n for n in range(1, multiple + 1) if multiple % n == 0):
        # The distant repeat exposes a ship that flies freely now, but will reach a reflector.
        repeats = (1, 2, 3, 2 * multiple // period + 1)
        test = _PeriodTest(cells_at, first, period, repeats)
        if displacements := test.engine_displacements(history.rule):
            # A stream of ships with gaps in it also looks like bystanders, but their number grows.
            later = test._replace(first=first + 2 * multiple)
            if later.count_bystanders(displacements) == test.count_bystanders(displacements):
                return period
    return None


def _linear_growth_since(history: History, end: int, period: int) -> int:
    """Return an early generation from which the population already grows at its final rate.

    The final rate is the growth in the last `period` generations before generation `end`. An early
    generation has fewer cells, and so is quicker to examine.
    """
    last, since = history.at(end).population(), end
    growth = last - history.at(end - period).population()
    while since > MIN_ENGINE_GENERATION:
        periods = (end - since // 4) // period
        if last - history.at(end - periods * period).population() != periods * growth:
            break
        since //= 2
    return since


class _PeriodTest(NamedTuple):
    """A test of whether the cells of a growing pattern recur with a candidate period.

    Attributes:
        cells_at: Returns the live cells of a generation.
        first: The generation whose cells are tested.
        period: The candidate period.
        repeats: The numbers of periods after which each cell must be present again.
    """

    cells_at: Callable[[int], set[Cell]]
    first: int
    period: int
    repeats: tuple[int, ...]

    def cells_after(self, periods: int) -> set[Cell]:
        return self.cells_at(self.first + periods * self.period)

    def engine_displacements(self, rule: Rule) -> list[Displacement] | None:
        """Return the (dx, dy) by which each gun or puffer in the pattern moves in `self.period`.

        The list always includes (0, 0). Return None if `self.period` is not the pattern's period.
        It is the period if every live cell either is live again after each period, shifted by one
        of the (dx, dy), or belongs to an isolated still life, oscillator or spaceship.
        """
        displacements, bystanders = [(0, 0)], set[Cell]()
        for x, y in self.cells_after(0):
            if (x, y) in bystanders or any(self._recurs(x, y, each) for each in displacements):
                continue
            if bystander := self._bystander_at((x, y), rule):
                bystanders |= bystander
                continue
            offsets = ((later_x - x, later_y - y) for later_x, later_y in self.cells_after(1))
            reachable = (each for each in offsets if max(map(abs, each)) <= self.period)
            if not (new := [each for each in reachable if self._recurs(x, y, each)]):
                return None
            displacements += new
        return displacements

    def count_bystanders(self, displacements: list[Displacement]) -> int:
        """Count a growing pattern's live cells that are not part of a gun, puffer or its output.

        `displacements` holds the (dx, dy) by which each gun or puffer moves in one period. A cell
        is counted unless it is live again after each period, shifted by one of them.
        """
        return sum(
            not any(self._recurs(x, y, each) for each in displacements)
            for x, y in self.cells_after(0)
        )

    def _recurs(self, x: int, y: int, displacement: Displacement) -> bool:
        dx, dy = displacement
        return all((x + n * dx, y + n * dy) in self.cells_after(n) for n in self.repeats)

    def _bystander_at(self, cell: Cell, rule: Rule) -> set[Cell] | None:
        """Return the cells of the still life, oscillator or spaceship that contains `cell`.

        Return None if there is no such object, or if the rest of the pattern soon disturbs it.
        """
        for gap in BYSTANDER_GAPS:
            cluster = _small_cluster(cell, self.cells_after(0), gap)
            found = recognise(cluster, rule, MAX_BYSTANDER_PERIOD) if cluster else None
            if found and all(
                found.cells_after(n * self.period) <= self.cells_after(n) for n in self.repeats
            ):
                return cluster
        return None


def _small_cluster(first: Cell, cells: set[Cell], gap: int) -> set[Cell] | None:
    """Return the group of `cells` around the cell `first`, or None if it has more than 200 cells.

    A cell joins the group if its x and its y are both within `gap` of those of a member.
    """
    cluster, pending, jumps = {first}, [first], list(product(range(-gap, gap + 1), repeat=2))
    while pending:
        x, y = pending.pop()
        new = cells.intersection((x + dx, y + dy) for dx, dy in jumps) - cluster
        cluster |= new
        pending += new
        if len(cluster) > MAX_BYSTANDER_CELLS:
            return None
    return cluster
