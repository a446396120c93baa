"""Grids that are the same work and never the same cells, so that a cache is of no use."""

import itertools
import random

import numpy as np

from .._core.game import Rule
from .._core.grid import Box, Cells, Grid, PackedGrid, Size, in_memory, live_box, pack, unpack

FARTHEST = 8  # cells that a pattern is moved, or that a spark lies outside it
SPARKS, BLOCKS_MOVED, TRIES = 4, 4, 40


def add_spark(cells: Cells, box: Box, rule: Rule, chance: random.Random) -> bool:
    """Sets a cell that is so alone that it dies without a trace, if it finds room in the box."""
    height, width = cells.shape
    room = box.overlap(Box(2, 2, width - 2, height - 2))
    if room and not (rule.has_b0 or any(rule.table[1 << bit] for bit in range(9))):
        for _ in range(TRIES):
            x, y = chance.randrange(room.left, room.right), chance.randrange(room.top, room.bottom)
            if not cells[y - 2 : y + 3, x - 2 : x + 3].any():
                cells[y, x] = 1
                return True
    return False


class Moved:
    """One pattern, moved a little within its grid, and with a few sparks around it.

    If it must keep its future, it gets the sparks alone.
    """

    def __init__(self, start: Grid, rule: Rule, keeps_its_future: bool = False) -> None:
        self._start, self._rule = in_memory(start), rule
        box, whole = live_box(start) or Box(0, 0, 1, 1), Box(0, 0, start.width, start.height)
        self._window = window = box.grown(FARTHEST).overlap(whole) or whole
        across = range(window.left - box.left, window.right - box.right + 1)
        down = range(window.top - box.top, window.bottom - box.bottom + 1)
        moves = [(0, 0)] if keeps_its_future else itertools.product(down, across)
        self._moves = sorted(moves, key=lambda move: (max(map(abs, move)), move))
        self._needs_changes = not keeps_its_future and len(self._moves) < FARTHEST**2

    def variant(self, index: int, seed: int) -> PackedGrid:
        window, width, chance = self._window, self._start.width, random.Random(seed)
        packed = self._start.rows(0, self._start.height).copy()
        cells = unpack(packed[window.top : window.bottom], width)
        cells = np.roll(cells, self._moves[index % len(self._moves)], (0, 1))
        for _ in range(SPARKS):
            has_room = add_spark(cells, window.moved(0, -window.top), self._rule, chance)
            if not has_room and self._needs_changes:  # then the work must differ a little
                cells[chance.randrange(len(cells)), chance.randrange(width)] ^= 1
        packed[window.top : window.bottom] = pack(cells)
        return PackedGrid(packed, width)


class Rearranged:
    """Settled soup, with a few of its blocks elsewhere. Sparks would wake it up."""

    def __init__(self, start: Grid) -> None:
        self._cells = start.to_array()
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(self._cells, 1), (4, 4))
        blocks = np.argwhere((windows == np.pad(np.ones((2, 2), np.uint8), 1)).all(axis=(2, 3)))
        for y, x in blocks[:BLOCKS_MOVED]:
            self._cells[y : y + 2, x : x + 2] = 0

    def variant(self, index: int, seed: int) -> PackedGrid:
        cells, chance, placed = self._cells.copy(), random.Random(seed), 0
        while placed < BLOCKS_MOVED:
            y, x = (chance.randrange(side - 1) for side in cells.shape)
            if not cells[max(y - 3, 0) : y + 5, max(x - 3, 0) : x + 5].any():
                cells[y : y + 2, x : x + 2] = 1
                placed += 1
        return PackedGrid(pack(cells), cells.shape[1])


class Unmet:
    """For a function, which is handed every generation: a run that repeats must not look so."""

    def __init__(self, rule: Rule) -> None:
        self._rule, self._chance = rule, random.Random(0)
        self._met: set[int] = set()

    def __call__(self, cells: Cells, corner: tuple[int, int] = (0, 0)) -> Cells:
        """The same array if the function has not met it, and otherwise one with a spark or two."""
        unmet, whole = cells, Size.of(cells).at(0, 0)
        while (key := hash((corner, cells.shape, unmet.tobytes()))) in self._met:
            unmet = unmet.copy()
            if not add_spark(unmet, whole, self._rule, self._chance):
                break
        self._met.add(key)
        return unmet
