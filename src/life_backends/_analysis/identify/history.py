"""Random access to the generations of a pattern on the plane, and periods in its population.

Counting cells is far cheaper than comparing them, so the population shows where a proof on the
cells is worth trying.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..._backends.registry import can_run
from ..._backends.spec import choose_backend
from ..._core.backend import PlaneColony
from ..._core.game import Rule
from ..._core.quadtree import Quadtree

INITIAL_STRIDE = 256  # generations between two samples
MAX_SAMPLES = 512

# The numbers of generations in which to look for a period of the population, tried in turn.
WINDOWS = (40, 256, 1024, 8192)
# How many populations, or how many samples, must repeat before a period is believed.
MIN_REPEATED_POPULATIONS = 32
MIN_REPEATED_SAMPLES = 3


class History:
    """Gives quick access to any generation of a pattern on the plane.

    A copy of the pattern, called a sample, is saved every `stride` generations. Any other
    generation is recomputed from the sample before it.

    Args:
        cells: The pattern at generation 0.
        rule: The rule to run the pattern under.
        progress: Called often with the generation of the last sample. It may raise an exception to
            cancel the work.

    Attributes:
        sampled_populations: The number of live cells in each sample.
    """

    def __init__(
        self, cells: Quadtree, rule: Rule, progress: Callable[[int], None] = lambda done: None
    ) -> None:
        # A backend that stores a grid would soon need a vast one, as gliders escape.
        backend = choose_backend("hashlife" if can_run("hashlife") else "sparse")
        start = backend.load_on_plane(cells, rule)
        self.rule, self.stride = rule, INITIAL_STRIDE
        self.sampled_populations = [start.population()]
        self._samples, self._progress = [start], progress
        self._population_at: dict[int, int] = {}

    @property
    def last_sampled(self) -> int:
        """The latest generation at which a copy of the pattern has been saved."""
        return (len(self._samples) - 1) * self.stride

    def report_progress(self) -> None:
        self._progress(self.last_sampled)

    def add_sample(self) -> None:
        """Save a copy of the pattern `stride` generations after the last saved copy.

        If there are now too many copies, drop every second copy, and double `stride`.
        """
        colony = self.at(self.last_sampled + self.stride)
        self._samples.append(colony)
        self.sampled_populations.append(colony.population())
        if len(self._samples) > MAX_SAMPLES:
            self.stride *= 2
            del self._samples[1::2], self.sampled_populations[1::2]

    def at(self, generation: int) -> PlaneColony:
        """Return a new copy of the pattern at any `generation`, computing it if necessary."""
        self.report_progress()
        index = min(generation // self.stride, len(self._samples) - 1)
        colony = self._samples[index].copy()
        colony.advance(generation - index * self.stride)
        return colony

    def between(self, first: int, end: int) -> Iterator[PlaneColony]:
        """Yield a copy of the pattern at each generation in `range(first, end)`."""
        colony = self.at(first)
        for generation in range(first, end):
            if generation > first:
                colony = colony.copy()
                colony.advance(1)
            yield colony

    def populations(self, first: int, end: int) -> list[int]:
        """Return the population of each generation in `range(first, end)`, caching the counts."""
        known, colony = self._population_at, None
        for generation in range(first, end):
            if generation in known:
                colony = None
                continue
            if colony:
                self.report_progress()
                colony.advance(1)
            else:
                colony = self.at(generation)
            known[generation] = colony.population()
        return [known[generation] for generation in range(first, end)]


class PopulationTrend(NamedTuple):
    """A regularity in a pattern's number of live cells.

    If `grows` is false, the number repeats every `period` generations. If `grows` is true, the
    number rises, and its increase repeats every `period` generations.
    """

    period: int
    grows: bool


def samples_repeat(history: History) -> bool:
    """Return whether the latest populations saved in `history` repeat with some period.

    `history` saves a population only every few hundred generations or more, so this is a cheap sign
    that the pattern has settled, and not a proof.
    """
    populations = history.sampled_populations
    for period in range(1, len(populations) // 2 + 1):
        count = max(period, MIN_REPEATED_SAMPLES)
        if populations[-count:] == populations[-count - period : -period]:
            return True
    return False


def population_trends(history: History, end: int) -> Iterator[PopulationTrend]:
    """Yield the periods with which the population, or its growth, repeats up to generation `end`.

    Ever longer ranges of generations that finish at `end` are examined in turn. Each range yields
    its shortest period, if it has one. The longer ranges cost nothing unless the caller asks for
    more.
    """
    for window in WINDOWS:
        first = max(end - window, end // 4)
        populations = np.array(history.populations(first, end + 1), object)
        max_period = min(len(populations) // 3, len(populations) - MIN_REPEATED_POPULATIONS)
        for period in range(1, max_period + 1):
            if populations[-1] + populations[-1 - 2 * period] != 2 * populations[-1 - period]:
                continue
            # A puffer's debris may oscillate, so the growth per period may itself be periodic.
            growth = populations[period:] - populations[:-period]
            if not growth.any() or (
                growth.min() > 0 and (growth[period:] == growth[:-period]).all()
            ):
                yield PopulationTrend(period, bool(growth.any()))
                break
        if first == end // 4:
            return


def estimate_lifespan(history: History, settled: int) -> int:
    """Estimate the generation at which a pattern settled, as when its population became periodic.

    The pattern must have settled by generation `settled`, which is returned if no period is found.
    The estimate is too low only if the pattern's last changes left its population the same.
    """
    counts = history.populations(settled, settled + WINDOWS[1])
    while len(counts) <= WINDOWS[-1]:
        for period in range(1, len(counts) // 2 + 1):
            if counts[period:] == counts[:-period]:
                return population_periodic_since(history, settled, counts[:period])
        counts += history.populations(settled + len(counts), settled + 2 * len(counts))
    return settled


def population_periodic_since(history: History, settled: int, cycle: list[int]) -> int:
    """Return the first generation from which the population keeps repeating the values in `cycle`.

    `cycle` holds one period of populations, starting at generation `settled`. The search goes back
    through every generation, because a temporary quiet phase would mislead a binary search.
    """
    end = settled
    while end:
        first = (end - 1) // history.stride * history.stride
        populations = history.populations(first, end)
        for generation in reversed(range(first, end)):
            if populations[generation - first] != cycle[(generation - settled) % len(cycle)]:
                return generation + 1
        end = first
    return 0
