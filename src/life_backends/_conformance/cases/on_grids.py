"""The cases, as data. They are the same for every backend, on every machine.

Together they come to about 2.5 million cell updates, which the slowest Python can do in half a
minute. Raise VERSION with any change, since a verdict records it.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ..._core.game import Boundary, Game, Rule
from ..._core.grid import Cells, Size
from .case import Case, atlas, every_block, isotropic_rules, random_cells
from .on_plane import GLIDER, PLANE_GROUPS

VERSION = 4

# Among the first four, each count of neighbours has its own pattern of being in or out, for birth
# and for survival. The others are ones that implementations like to treat specially.
OTHER_RULES = (
    "B1357/S02468", "B02356/S1458", "B4567/S2347", "B08/S015678",
    "B36/S23", "B2/S", "B0/S", "B/S012345678",
)  # fmt: skip


def _turns(cells: Cells) -> Iterator[Cells]:
    return (np.ascontiguousarray(np.rot90(cells, turn)) for turn in range(4))


def _glider(width: int, height: int) -> Cells:
    return np.pad(GLIDER, ((0, height - 3), (0, width - 3)))


def _interior(boundary: Boundary) -> Iterator[Case]:
    yield Case(np.pad(random_cells(4, 4), 2))
    yield Case(atlas())


def _edges(boundary: Boundary) -> Iterator[Case]:
    if boundary == "dead":
        strip = np.pad(np.hstack(list(every_block(2, 3))), ((0, 2), (1, 1)))
        corners = [np.pad(block, (0, 1)) for block in every_block(2, 2)]
        grids = [np.block([[c, np.fliplr(c)], [np.flipud(c), np.flip(c)]]) for c in corners]
        grids += [grid for corner in corners for grid in _turns(np.pad(corner, (0, 1)))]
    else:
        strip = np.roll(np.pad(np.hstack(list(every_block(3, 3))), ((0, 1), (1, 1))), -1, axis=0)
        # The four corners of a torus are neighbours, and each sees the block in another rotation.
        around = np.ix_([2, 0, 0, 1], [2, 0, 0, 1])
        grids = [block[around] for block in every_block(3, 3)]
    return map(Case, [*_turns(strip), *grids])


def _thin(boundary: Boundary) -> Iterator[Case]:
    for height, width in itertools.product((1, 2), repeat=2):
        yield from map(Case, every_block(height, width))
    for length, breadth in itertools.product((3, 5, 70), (1, 2)):
        for seed, density in enumerate((0.4, 0.6, 0.8, 1)):
            cells = random_cells(length, breadth, density, seed)
            yield from (Case(grid, (1, 1)) for grid in (cells, cells.T.copy()))


def _sizes(boundary: Boundary) -> Iterator[Case]:
    # Each width and each height from 3 to 67 occurs once, which covers any unrolling up to 64.
    for width in range(3, 68):
        yield Case(random_cells(width, 3 + width * 29 % 65, seed=width), (2,))
    for power, beyond in itertools.product(range(7, 13), (-1, 0, 1)):
        # Every cell on or beside a solid line needs all its neighbours, so no lost one can hide.
        cells = random_cells(2**power + beyond, 7, seed=power)
        cells[3:] = [[0], [0], [1], [0]]
        yield from (Case(cells), Case(cells.T.copy()))


def _large(boundary: Boundary) -> Iterator[Case]:
    yield Case(random_cells(301, 263), (2,))
    yield Case(np.ones((257, 258), np.uint8))
    if boundary == "dead":
        cells = random_cells(65539, 2, 0.55)
        yield from (Case(cells), Case(cells.T.copy()))


def _extremes(boundary: Boundary) -> Iterator[Case]:
    for size in (Size(3, 3), Size(8, 8), Size(66, 19)):
        yield from extreme_cases(size)


def extreme_cases(size: Size) -> Iterator[Case]:
    y, x = np.indices((size.height, size.width))
    for cells in (x < 0, x >= 0, (x + y) % 2, x % 2, y % 2):
        yield Case(cells.astype(np.uint8), (1, 1))
    for density in (0.03, 0.8, 0.95):
        yield Case(random_cells(*size, density), (1, 1))


def _long_runs(boundary: Boundary) -> Iterator[Case]:
    yield Case(random_cells(20, 16, seed=3), (50, 257))
    yield Case(_glider(35, 34), (130,))
    blinker = np.pad(np.ones((1, 3), np.uint8), ((2, 2), (1, 1)))
    yield Case(_glider(7, 6) if boundary == "torus" else blinker, (1025,))


def _calls(boundary: Boundary) -> Iterator[Case]:
    for seed, calls in enumerate([(0,), (2,), (3,), (1, 1, 1), (0, 1, 0, 2, 5), (12, 13, 4)]):
        yield Case(random_cells(21, 13, seed=seed), calls)
    # The same size again and again, to catch a buffer that is reused without being cleared.
    for density in (0.5, 0, 1, 0.3, 0):
        yield Case(random_cells(21, 13, density), (1, 2), with_others=True)
    yield Case(np.pad(np.ones((2, 2), np.uint8), 1), (1, 1), with_others=True)
    yield from _stacks()


def _stacks() -> Iterator[Case]:
    """Counts and widths on both sides of those that fill a vector or a word."""
    sizes = (9, 7), (1, 1), (2, 3), (25, 25), (63, 3), (64, 4), (65, 5), (131, 3)
    for size, others in zip(sizes, (2, 4, 66, 8, 1, 16, 6, 10), strict=True):
        yield Case(random_cells(*size), (3,), others_in_stack=others)
    yield Case(random_cells(9, 7), (2,), Game(Rule(OTHER_RULES[1])), others_in_stack=4)


def _rules(boundary: Boundary) -> Iterator[Case]:
    for game in (Game(Rule(text)) for text in OTHER_RULES):
        yield Case(atlas(), (1,), game)
        yield from (Case(random_cells(67, 9, density), (1, 3), game) for density in (0, 0.5))
        yield Case(np.ones((1, 1), np.uint8), (1, 1), game)
    for seed, game in enumerate(map(Game, isotropic_rules())):
        yield Case(atlas(), (1,), game)
        yield Case(random_cells(67, 9, seed=seed), (1, 3), game)
        yield Case(random_cells(1 + seed % 4, 1 + seed // 3, 0.6, seed), (1, 1), game)
    yield Case(random_cells(9, 7), (2,), Game(isotropic_rules()[0]), others_in_stack=4)


GROUPS: dict[str, Callable[[Boundary], Iterator[Case]]] = {
    "interior": _interior,
    "edges": _edges,
    "thin": _thin,
    "sizes": _sizes,
    "large": _large,
    "extremes": _extremes,
    "long": _long_runs,
    "calls": _calls,
    "rules": _rules,
}
DESCRIPTIONS = {
    "interior": "cells away from the edges",
    "edges": "cells on the edges and in the corners",
    "thin": "grids one or two cells wide or high",
    "sizes": "grids of many widths and heights",
    "large": "grids of more than 65,536 cells",
    "extremes": "empty, full, very dense and striped grids",
    "long": "many generations in one call",
    "calls": "one call after another",
    "rules": "other rules than Conway's",
}


def cases(group: str, boundary: Boundary) -> Iterator[Case]:
    if boundary == "plane" and group not in PLANE_GROUPS:
        return
    for case in PLANE_GROUPS[group]() if boundary == "plane" else GROUPS[group](boundary):
        yield replace(case, game=Game(case.game.rule, boundary))
