"""Finds a census's longest-lived soups.

The C only gives an upper bound on a lifespan, and under a rule with many periods that bound is
loose. Proving a lifespan is slow, so the candidates are ranked by when their populations became
periodic, and only the winners' lifespans are proved.
"""

from collections.abc import Iterable

from ..identify.classify import lifespan_on_plane
from ..identify.history import History
from ..identify.populations import last_change_before
from .counting import Soups
from .tally import longest_first

LONGEST_LIVED = 5


def longest_lived(soups: Soups, slowest: Iterable[tuple[int, int]]) -> dict[str, int]:
    """Return the lifespans of the longest-lived soups, by name.

    `slowest` has a bound and a number for each candidate, with the highest bound first.
    """
    best: list[tuple[int, int, History]] = []
    for bound, number in slowest:
        if len(best) == LONGEST_LIVED and bound < best[-1][0]:
            break
        history = History(soups.start(number).quadtree(), soups.rule)
        while history.last_sampled < bound:
            history.extend()
        best.append((last_change_before(history, bound), number, history))
        best = sorted(best, key=lambda soup: longest_first(soup[:2]))[:LONGEST_LIVED]
    proved = [(lifespan_on_plane(history), number) for _, number, history in best]
    return {soups.name(number): lifespan for lifespan, number in sorted(proved, key=longest_first)}
