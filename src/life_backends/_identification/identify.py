"""Plays a pattern on the plane until it is known what it is."""

from collections.abc import Callable
from dataclasses import replace

from .._backends.registry import can_run
from .._backends.spec import choose
from .._spec.snapshot import MOST_GENERATIONS, Snapshot
from .._system.errors import Unsupported, whole_number
from . import populations
from .census import census_of
from .history import History
from .identity import Identity
from .recurrence import Recurrence, periodic_identity

DEFAULT_GENERATIONS = 100_000
# A colony that has this many different squares of 8x8, and far more than at first, is exploding.
CHAOTIC_LEAVES, CHAOTIC_GROWTH = 20_000, 4


def identify(
    start: Snapshot, generations: int, show_progress: Callable[[int], None] = lambda done: None
) -> Identity:
    generations = whole_number(generations, "the number of generations", 0, MOST_GENERATIONS // 2)
    if 0 in start.game.rule.birth:
        raise Unsupported(f"{start.game.rule} has B0, so it would fill the plane at once")
    # A grid would soon be vast, as gliders leave.
    spec = choose("hashlife" if can_run("hashlife") else "sparse")
    history = History(spec.load_on_plane(start.quadtree(), start.game.rule))
    identity = _Search(history, generations, show_progress).identity()
    if identity.lifespan is None:
        return identity
    return replace(identity, lifespan=start.generation + identity.lifespan)


class _Search:
    """Generations are counted from the start here."""

    def __init__(self, history: History, limit: int, show_progress: Callable[[int], None]) -> None:
        self._history, self._limit, self._show_progress = history, limit, show_progress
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
            self._show_progress(now := history.last_sampled)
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
        lifespan = populations.lifespan_of(self._history, now, [0])
        return Identity("dies", lifespan=lifespan, population=0)

    def _by_population(self, now: int, may_grow: bool) -> Identity | None:
        tried = set()
        for period, grows in populations.periods_before(self._history, now):
            if period in tried or (grows and not may_grow):
                return None
            tried.add(period)
            if grows and populations.has_grown_evenly(self._history, now, period):
                return Identity("grows", period, observed_for=now)
            if not grows and (found := self._settled(now, period)):
                return found
        return None

    def _settled(self, now: int, population_period: int) -> Identity | None:
        history, colony = self._history, self._history.at(now)
        census = census_of(colony.quadtree(), colony.rule, population_period)
        if not census:
            return None
        if self._recurrence.returns_after(census.common_period):
            return periodic_identity(history, census.common_period)
        settled = now + census.generations_played
        cycle = populations.shortest_cycle(
            history.populations(settled, settled + census.common_period)
        )
        lifespan = populations.lifespan_of(history, settled, cycle)
        population = history.at(lifespan).population()
        return Identity(
            "settles", len(cycle), lifespan=lifespan, population=population, objects=census.objects
        )

    def _leaves_at(self, generation: int) -> int:
        return len(self._history.at(generation).quadtree().leaves)
