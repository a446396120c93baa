"""What a colony's population, counted generation by generation, says about it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from .history import History

WINDOWS = (40, 256, 1024, 8192)  # generations, each counted only if a shorter one shows no period
FEWEST_COUNTS = 32
FEWEST_SAMPLES = 3
EARLIEST_EVEN = 2048
QUADRATIC_SHARE, QUADRATIC_SPAN = 3, 8192  # twice the time gives nearly four times the cells


def samples_repeat(populations: list[int]) -> bool:
    """A cheap sign that a colony may have settled."""
    for period in range(1, len(populations) // 2 + 1):
        count = max(period, FEWEST_SAMPLES)
        if populations[-count:] == populations[-count - period : -period]:
            return True
    return False


def periods_before(history: History, end: int) -> Iterator[tuple[int, bool]]:
    """From ever longer windows: a period with which the population changes, and whether it grows.

    What a puffer leaves may blink, so the growth in a period may itself vary with that period.
    """
    for window in WINDOWS:
        first = max(end - window, end // 4)
        populations = np.array(history.populations(first, end + 1), object)
        for period in range(1, min(len(populations) // 3, len(populations) - FEWEST_COUNTS) + 1):
            if populations[-1] + populations[-1 - 2 * period] != 2 * populations[-1 - period]:
                continue
            growth = populations[period:] - populations[:-period]
            if not growth.any() or (
                growth.min() > 0 and (growth[period:] == growth[:-period]).all()
            ):
                yield period, bool(growth.any())
                break
        if first == end // 4:
            return


def has_grown_evenly(history: History, end: int, period: int) -> bool:
    """Whether the growth of the last period has gone on for half of the time."""
    periods = end // 2 // period
    now, before, long_before = (history.at(end - n * period).population() for n in (0, 1, periods))
    return periods > 1 and now - long_before == periods * (now - before)


def even_since(history: History, end: int, period: int) -> int:
    """An early generation, with few cells, from which the growth has been what it is at the end."""
    last, since = history.at(end).population(), end
    growth = last - history.at(end - period).population()
    while since > EARLIEST_EVEN:
        periods = (end - since // 4) // period
        if last - history.at(end - periods * period).population() != periods * growth:
            break
        since //= 2
    return since


def grows_quadratically(history: History, end: int) -> bool:
    populations = [history.at(end >> halvings).population() for halvings in range(4)]
    pairs = pairwise(populations)
    return end >= QUADRATIC_SPAN and all(late > QUADRATIC_SHARE * early for late, early in pairs)


def last_change_before(history: History, settled: int) -> int:
    """Return the generation from which the population is periodic, as it is from `settled` on.

    This is the lifespan, unless the pattern's last changes left its population the same.
    """
    counts = history.populations(settled, settled + WINDOWS[1])
    while len(counts) <= WINDOWS[-1]:
        for period in range(1, len(counts) // 2 + 1):
            if counts[period:] == counts[:-period]:
                return periodic_since(history, settled, counts[:period])
        counts += history.populations(settled + len(counts), settled + 2 * len(counts))
    return settled


def periodic_since(history: History, settled: int, cycle: list[int]) -> int:
    """The first generation from which the populations repeat `cycle`, as they do from `settled`.

    Every generation is counted, since a quiet spell can look like the end.
    """
    end = settled
    while end:
        first = (end - 1) // history.stride * history.stride
        for generation, population in reversed(
            list(enumerate(history.populations(first, end), first))
        ):
            if population != cycle[(generation - settled) % len(cycle)]:
                return generation + 1
        end = first
    return 0
