"""The cases for the endless plane, in the same groups as those for grids."""

from collections.abc import Callable, Iterator

import numpy as np

from ..._core.game import Game, Rule
from .case import Case, atlas, isotropic_rules, random_cells

# Both sides of the origin, and of the limits of 32-bit and 64-bit integers.
PLACES = (0, -9, -70, 2**31 - 9, -(2**31) - 5, 2**32 - 3, 2**63 - 7, -(2**64) - 11, 10**25)
GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]], np.uint8)


def _interior() -> Iterator[Case]:
    for seed in range(2):
        yield Case(random_cells(20, 18, seed=seed), (1, 14), corner=(-9, -7))
    for seed, (x, y) in enumerate(zip(PLACES, reversed(PLACES), strict=True)):
        yield Case(random_cells(20, 18, seed=seed), (1, 6), corner=(x, y))
    for part in np.split(atlas()[1:-1], 8):  # in parts, since a list of cells is slow to search
        yield Case(part, corner=(-50, -3))


def _edges() -> Iterator[Case]:
    """Growth at the speed of light, which leaves no room for a margin that is a cell short."""
    for rule, cells in (("B1/S", [[1]]), ("B2/S", [[1, 1], [1, 1]]), ("B3/S23", [[1] * 90])):
        for calls in ((40,), (15, 17, 1, 32)):
            yield Case(np.array(cells, np.uint8), calls, Game(Rule(rule)), corner=(-1, 31))


def _extremes() -> Iterator[Case]:
    for cells in ([[0]], [[1]], [[1, 1], [1, 1]]):
        yield Case(np.array(cells, np.uint8), (1, 2, 20))


def _long_runs() -> Iterator[Case]:
    for turn in range(4):
        yield Case(np.rot90(GLIDER, turn), (3, 141), corner=(-2, -1))


def _calls() -> Iterator[Case]:
    for seed, calls in enumerate([(0, 1, 0), (3, 5, 7), (33, 2, 31), (16, 16, 16), (67,)]):
        yield Case(random_cells(12, 9, seed=seed), calls, with_others=True, corner=(-5, 27))


def _rules() -> Iterator[Case]:
    for rule in ("B1357/S02468", "B2356/S1458", "B4567/S2347", "B36/S23", "B/S012345678"):
        yield Case(random_cells(37, 11), (1, 18), Game(Rule(rule)), corner=(-20, -5))
    for game in map(Game, isotropic_rules()[:3]):
        yield Case(random_cells(37, 11), (1, 18), game, corner=(-20, -5))


PLANE_GROUPS: dict[str, Callable[[], Iterator[Case]]] = {
    "interior": _interior,
    "edges": _edges,
    "extremes": _extremes,
    "long": _long_runs,
    "calls": _calls,
    "rules": _rules,
}
