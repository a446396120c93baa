"""Plays a pattern until it is known what it is."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

from ..._core.plane import points_of
from ..._core.snapshot import MAX_GENERATIONS, Snapshot
from ..._system.errors import Unsupported, checked_int
from . import populations
from .engines import engine_period
from .grids import identify_on_grid
from .history import History
from .identity import Identity
from .recurrence import Recurrence, periodic_identity
from .settling import Ash, ash_of
from .splitting import count_by_apgcode

DEFAULT_GENERATIONS = 100_000
# A colony that has this many different squares of 8x8, and far more than at first, is exploding.
CHAOTIC_LEAVES, CHAOTIC_GROWTH = 20_000, 4


def identify(
    start: Snapshot,
    generations: int,
    show_progress: Callable[[int], None] = lambda done: None,
    finds_engine: bool = True,
) -> Identity:
    """Identify a pattern with its own boundary.

    Without `finds_engine`, what grows has the period of its population, which is found sooner.
    """
    generations = checked_int(generations, "the number of generations", 0, MAX_GENERATIONS // 2)
    if start.game.boundary != "plane":
        identity = replace(
            identify_on_grid(start, generations, show_progress),
            boundary=start.game.boundary,
            width=start.grid.width,
            height=start.grid.height,
        )
    elif start.game.rule.has_b0:
        raise Unsupported(
            f"{start.game.rule} has B0, so it would fill the plane at once; "
            f"identify it on a torus, with a rule such as {start.game.rule}:T64,64"
        )
    else:
        history = History(start.quadtree(), start.game.rule, show_progress)
        identity = _Search(history, generations, finds_engine).identity()
    if identity.lifespan is None:
        return identity
    return replace(identity, lifespan=start.generation + identity.lifespan)


def lifespan_on_plane(history: History) -> int:
    """Return the lifespan of a pattern that is known to settle, reusing the history so far."""
    search = _Search(history, history.last_sampled + DEFAULT_GENERATIONS, finds_engine=False)
    return search.identity().lifespan or 0


class _Search:
    """On the plane. Generations are counted from the start here."""

    def __init__(self, history: History, limit: int, finds_engine: bool) -> None:
        self._history, self._limit, self._finds_engine = history, limit, finds_engine
        self._recurrence = Recurrence(history)
        self._most_leaves = max(CHAOTIC_LEAVES, CHAOTIC_GROWTH * self._leaves_at(0))

    def identity(self) -> Identity:
        history, next_try = self._history, 0
        if not history.sampled_populations[0]:
            return self._death(0)
        if period := self._recurrence.short_period(self._limit):
            return periodic_identity(history, period)
        while history.last_sampled + history.stride < self._limit:
            history.extend()
            now = history.last_sampled
            if found := self._dead_or_periodic(now):
                return found
            if now >= next_try and populations.samples_repeat(history.sampled_populations):
                if found := self._by_population(now, may_grow=False):
                    return found
                next_try = now + now // 2
            if now.bit_count() == 1 and self._leaves_at(now) > self._most_leaves:
                return Identity("unknown", observed_for=now)
        return self._at_the_limit(self._limit)

    def _at_the_limit(self, now: int) -> Identity:
        if found := self._dead_or_periodic(now):
            return found
        if populations.grows_quadratically(self._history, now):
            return Identity("grows", observed_for=now)
        return self._by_population(now, may_grow=True) or Identity("unknown", observed_for=now)

    def _dead_or_periodic(self, now: int) -> Identity | None:
        if not self._history.at(now).population():
            return self._death(now)
        period = self._recurrence.period_ending_near(now)
        return periodic_identity(self._history, period) if period else None

    def _death(self, now: int) -> Identity:
        lifespan = populations.periodic_since(self._history, now, [0])
        return Identity("dies", lifespan=lifespan, population=0)

    def _by_population(self, now: int, may_grow: bool) -> Identity | None:
        tried = set()
        for period, grows in populations.periods_before(self._history, now):
            if period in tried or (grows and not may_grow):
                return None
            tried.add(period)
            if grows and populations.has_grown_evenly(self._history, now, period):
                if self._finds_engine:
                    since = populations.even_since(self._history, now, period)
                    period = engine_period(self._history, since, period) or period
                return Identity("grows", period, observed_for=now)
            if not grows and (found := self._settled(now, period)):
                return found
        return None

    def _settled(self, now: int, population_period: int) -> Identity | None:
        history, colony = self._history, self._history.at(now)
        ash = ash_of(colony.quadtree(), colony.rule, population_period, history.show_progress)
        if not ash:
            return None
        if self._recurrence.returns_after(ash.common_period):
            return periodic_identity(history, ash.common_period)
        settled = now + ash.generations_played
        lifespan = self._lifespan(ash, settled)
        return Identity(
            "settles",
            ash.period_of_what_stays(),
            lifespan=lifespan,
            population=history.at(lifespan).population(),
            objects=count_by_apgcode(ash.objects, history.rule),
        )

    def _lifespan(self, ash: Ash, settled: int) -> int:
        """The first generation whose cells are just the final objects, traced back to it.

        Counting is cheap, and shows the last change that altered the population. Any later one
        kept the population, and is found on the cells.
        """
        history = self._history

        def is_final(generation: int) -> bool:
            cells = points_of(history.at(generation).quadtree())
            return cells == ash.cells_after(generation - settled)

        cycle = history.populations(settled, settled + ash.common_period)
        earliest = populations.periodic_since(history, settled, cycle)
        return bisect_left(range(settled), True, earliest, key=is_final)

    def _leaves_at(self, generation: int) -> int:
        return len(self._history.at(generation).quadtree().leaves)
