"""Classifies a pattern on the infinite plane.

The pattern is sampled at regular intervals, and each sample is tested for death and for a period.
Once the population repeats, a proof that the pattern has settled is attempted. Growth cannot be
proved, so it is considered only when the limit on generations is reached.
"""

from bisect import bisect_left

from ..._core.quadtree import points_of
from .ash import Ash, count_by_apgcode, find_ash
from .growth import engine_period, grows_linearly, grows_quadratically
from .history import History, population_periodic_since, population_trends, samples_repeat
from .identity import Identity
from .periods import PlanePeriodSearch, identify_periodic

# A pattern is given up as chaotic once its quadtree has this many distinct leaves (blocks of 8x8
# cells), and this many times as many as at the start.
CHAOTIC_LEAVES, CHAOTIC_GROWTH = 20_000, 4


def identify_on_plane(history: History, limit: int, find_engine: bool = True) -> Identity:
    """Classify a pattern on the plane by observing up to `limit` generations.

    Args:
        history: The pattern. Any later generations that it has already saved are reused.
        limit: The last generation to observe. The pattern starts at generation 0.
        find_engine: Whether to find the period of the gun or puffer in a growing pattern. If false,
            the result has the period of the population's growth, which is quicker to find.
    """
    return _PlaneClassifier(history, find_engine).classify(limit)


class _PlaneClassifier:
    """The tests that classify a single pattern on the plane, and the state that they share."""

    def __init__(self, history: History, find_engine: bool) -> None:
        self._history, self._find_engine = history, find_engine
        self._period_search = PlanePeriodSearch(history)
        self._max_leaves = max(CHAOTIC_LEAVES, CHAOTIC_GROWTH * self._leaves_at(0))

    def classify(self, limit: int) -> Identity:
        history, next_proof = self._history, 0
        if not history.sampled_populations[0]:
            return self._death(0)
        if period := self._period_search.short_period(limit):
            return identify_periodic(history, period)
        while history.last_sampled + history.stride < limit:
            history.add_sample()
            now = history.last_sampled
            if found := self._dead_or_periodic(now):
                return found
            if now >= next_proof and samples_repeat(history):
                if found := self._settled_or_growing(now, accept_growth=False):
                    return found
                next_proof = now + now // 2
            is_power_of_two = now.bit_count() == 1
            if is_power_of_two and self._leaves_at(now) > self._max_leaves:
                return Identity("unknown", observed_for=now)
        return self._classify_at_limit(limit)

    def _classify_at_limit(self, limit: int) -> Identity:
        if found := self._dead_or_periodic(limit):
            return found
        if grows_quadratically(self._history, limit):
            return Identity("grows", observed_for=limit)
        found = self._settled_or_growing(limit, accept_growth=True)
        return found or Identity("unknown", observed_for=limit)

    def _dead_or_periodic(self, now: int) -> Identity | None:
        if not self._history.at(now).population():
            return self._death(now)
        period = self._period_search.period_ending_near(now)
        return identify_periodic(self._history, period) if period else None

    def _death(self, now: int) -> Identity:
        lifespan = population_periodic_since(self._history, now, [0])
        return Identity("dies", lifespan=lifespan, population=0)

    def _settled_or_growing(self, now: int, accept_growth: bool) -> Identity | None:
        """Return a result if the pattern has settled by generation `now`, or grows steadily.

        A period in the number of live cells suggests which of the two to test. Growth is reported
        only with `accept_growth`. Return None if neither is established.
        """
        history, tried = self._history, set()
        for period, grows in population_trends(history, now):
            if period in tried or (grows and not accept_growth):
                return None
            tried.add(period)
            if grows and grows_linearly(history, now, period):
                if self._find_engine:
                    period = engine_period(history, now, period) or period
                return Identity("grows", period, observed_for=now)
            if not grows and (found := self._settled(now, period)):
                return found
        return None

    def _settled(self, now: int, population_period: int) -> Identity | None:
        history = self._history
        cells = history.at(now).quadtree()
        ash = find_ash(cells, history.rule, population_period, history.report_progress)
        if not ash:
            return None
        if self._period_search.repeats_after(ash.common_period):
            return identify_periodic(history, ash.common_period)
        lifespan = self._lifespan(ash, now + ash.generations_elapsed)
        return Identity(
            "settles",
            ash.stationary_period(),
            lifespan=lifespan,
            population=history.at(lifespan).population(),
            objects=count_by_apgcode(ash.objects, history.rule),
        )

    def _lifespan(self, ash: Ash, settled: int) -> int:
        """Return the first generation at which the pattern consists only of its final objects.

        `ash` holds those objects at generation `settled`. The answer cannot be before the number of
        live cells became periodic, which is cheap to find. The cells may have gone on changing
        without affecting that number, so a binary search on the cells starts from there.
        """
        history = self._history

        def is_final(generation: int) -> bool:
            cells = points_of(history.at(generation).quadtree())
            return cells == ash.cells_after(generation - settled)

        cycle = history.populations(settled, settled + ash.common_period)
        earliest = population_periodic_since(history, settled, cycle)
        return bisect_left(range(settled), True, earliest, key=is_final)

    def _leaves_at(self, generation: int) -> int:
        return len(self._history.at(generation).quadtree().leaves)
