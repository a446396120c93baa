"""Cases of any one size, for an implementation that does not take the usual ones."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ..._core.game import Boundary, Game
from ..._core.grid import Size
from .case import Case, every_block, random_cells
from .on_grids import extreme_cases

USUAL_SQUARES = [Size(8, 8), Size(21, 21)]
MANY_SQUARES = [Size(side, side) for side in (*range(3, 34), 63, 64, 65, 129)]


def _how_many(size: Size, updates: int, least: int, most: int) -> int:
    """The number of generations that come to about so many cell updates."""
    return min(max(updates // (size.width * size.height), least), most)


def _interior(size: Size) -> Iterator[Case]:
    """All 512 neighbourhoods, on as many grids as they need."""
    across, down = max(size.width // 3, 1), max(size.height // 3, 1)
    for first in range(0, 512, across * down):
        blocks = np.resize(every_block(3, 3)[first:], (down, across, 3, 3))
        atlas = blocks.swapaxes(1, 2).reshape(3 * down, 3 * across)
        yield Case(np.pad(atlas, (0, 2))[: size.height, : size.width])


def _edges(size: Size) -> Iterator[Case]:
    for seed in range(_how_many(size, 100_000, 16, 100)):
        yield Case(random_cells(*size, 0.36, seed))


def _sizes(size: Size) -> Iterator[Case]:
    yield Case(random_cells(*size, seed=size.width), (2,))


def _long_runs(size: Size) -> Iterator[Case]:
    yield Case(random_cells(*size, seed=3), (_how_many(size, 60_000, 4, 300),))


def _calls(size: Size) -> Iterator[Case]:
    for seed, calls in enumerate([(0, 1, 1), (2, 1)]):
        yield Case(random_cells(*size, seed=seed), calls)


SIZED_GROUPS: dict[str, Callable[[Size], Iterator[Case]]] = {
    "interior": _interior,
    "edges": _edges,
    "sizes": _sizes,
    "extremes": extreme_cases,
    "long": _long_runs,
    "calls": _calls,
}


def cases_of_sizes(group: str, sizes: list[Size], boundary: Boundary) -> Iterator[Case]:
    if group in SIZED_GROUPS:
        for case in itertools.chain.from_iterable(map(SIZED_GROUPS[group], sizes)):
            yield replace(case, game=Game(boundary=boundary))
