"""Varies grids without changing how much work they are, so that a cache gains nothing.

Timed code must never see the same cells twice, or else it could look its answers up. The main tool
is a spark: a lone live cell, which dies in the next generation without affecting any other cell.
"""

import itertools
import random

import numpy as np

from .._core.game import Rule
from .._core.grid import Box, Cells, Grid, PackedGrid, Size, in_memory, live_box, pack, unpack

MAX_OFFSET = 8  # how many cells a pattern may be shifted, and how far outside it a spark may lie
SPARKS_PER_VARIANT = 4
BLOCKS_MOVED = 4
MAX_SPARK_ATTEMPTS = 40


def add_spark(cells: Cells, box: Box, rule: Rule, rng: random.Random) -> bool:
    """Add a lone live cell at a random place in `box`, where it will die without a trace.

    Return False if no empty place was found, or if the rule does not let a lone cell vanish.
    """
    height, width = cells.shape
    room = box.overlap(Box(2, 2, width - 2, height - 2))
    if not room or rule.has_b0 or any(rule.table[1 << bit] for bit in range(9)):
        return False
    for _ in range(MAX_SPARK_ATTEMPTS):
        x, y = rng.randrange(room.left, room.right), rng.randrange(room.top, room.bottom)
        if not cells[y - 2 : y + 3, x - 2 : x + 3].any():
            cells[y, x] = 1
            return True
    return False


class PatternVariants:
    """Makes variants of a pattern, by shifting it a little and adding lone cells that die at once.

    Args:
        start: The grid that holds the pattern.
        rule: The rule that the variants will run under.
        same_future: If true, the pattern is not shifted, so that all the variants are identical
            from generation 1 on.
    """

    def __init__(self, start: Grid, rule: Rule, same_future: bool = False) -> None:
        self._start, self._rule = in_memory(start), rule
        box, whole = live_box(start) or Box(0, 0, 1, 1), Box(0, 0, start.width, start.height)
        self._window = window = box.grown(MAX_OFFSET).overlap(whole) or whole
        across = range(window.left - box.left, window.right - box.right + 1)
        down = range(window.top - box.top, window.bottom - box.bottom + 1)
        shifts = [(0, 0)] if same_future else itertools.product(down, across)
        self._shifts = sorted(shifts, key=lambda shift: (max(map(abs, shift)), shift))
        self._has_too_few_shifts = not same_future and len(self._shifts) < MAX_OFFSET**2

    def variant(self, index: int, seed: int) -> PackedGrid:
        """Return a copy of the pattern's grid, slightly shifted and with a few lone cells added.

        `index` selects one of the possible shifts, and `seed` decides where the lone cells go.
        """
        window, width, rng = self._window, self._start.width, random.Random(seed)
        packed = self._start.rows(0, self._start.height).copy()
        cells = unpack(packed[window.top : window.bottom], width)
        cells = np.roll(cells, self._shifts[index % len(self._shifts)], (0, 1))
        for _ in range(SPARKS_PER_VARIANT):
            was_added = add_spark(cells, window.moved(0, -window.top), self._rule, rng)
            if not was_added and self._has_too_few_shifts:  # then the work has to differ a little
                cells[rng.randrange(len(cells)), rng.randrange(width)] ^= 1
        packed[window.top : window.bottom] = pack(cells)
        return PackedGrid(packed, width)


class SettledVariants:
    """Makes variants of a grid that has settled down, by moving a few of its 2×2 blocks.

    Adding lone cells would not do, because they would make inactive regions active.
    """

    def __init__(self, start: Grid) -> None:
        self._cells = start.to_array()
        lone_block = np.pad(np.ones((2, 2), np.uint8), 1)
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(self._cells, 1), (4, 4))
        for y, x in np.argwhere((windows == lone_block).all(axis=(2, 3)))[:BLOCKS_MOVED]:
            self._cells[y : y + 2, x : x + 2] = 0

    def variant(self, index: int, seed: int) -> PackedGrid:
        """Return a copy of the grid with a few 2×2 blocks moved to random empty places.

        `seed` decides the places. `index` is unused.
        """
        cells, rng, placed = self._cells.copy(), random.Random(seed), 0
        while placed < BLOCKS_MOVED:
            y, x = (rng.randrange(side - 1) for side in cells.shape)
            if not cells[max(y - 3, 0) : y + 5, max(x - 3, 0) : x + 5].any():
                cells[y : y + 2, x : x + 2] = 1
                placed += 1
        return PackedGrid(pack(cells), cells.shape[1])


class RepeatBreaker:
    """Alters repeated grids, so that a step function under benchmark cannot gain from a cache.

    A step function is called once for each generation, so an oscillating pattern would otherwise
    give it the same cells again and again.
    """

    def __init__(self, rule: Rule) -> None:
        self._rule, self._rng = rule, random.Random(0)
        self._seen: set[int] = set()

    def __call__(self, cells: Cells, corner: tuple[int, int] = (0, 0)) -> Cells:
        """Return `cells` if no earlier call saw them, or else a copy with lone live cells added.

        The added cells die in the next generation, and so do not change the result. On the infinite
        plane, `corner` is the position of the array's top left cell.
        """
        varied, whole = cells, Size.of(cells).at(0, 0)
        while (key := hash((corner, cells.shape, varied.tobytes()))) in self._seen:
            varied = varied.copy()
            if not add_spark(varied, whole, self._rule, self._rng):
                break
        self._seen.add(key)
        return varied
