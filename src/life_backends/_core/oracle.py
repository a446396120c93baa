"""The reference step on arrays: quick enough to judge backends by, and sharing no code with any."""

import numpy as np

from .game import Game, Rule
from .grid import Cells, Grid, Packed, grid_from, pack, unpack, wrapped_rows
from .quadtree import Quadtree
from .quadtree_builder import quadtree_of_grid
from .reference import DIRECTIONS, SQUARE

WRAPS = {"dead": False, "torus": True}  # a table, so that a new boundary cannot pass for either


def expected_after(cells: Cells, generations: int, game: Game) -> Cells:
    rule, (height, width) = game.rule, cells.shape
    padded = np.zeros((height + 2, width + 2), np.uint8)
    for _ in range(generations):
        padded[1:-1, 1:-1] = cells
        if WRAPS[game.boundary]:
            padded[0], padded[-1] = padded[-2], padded[1]
            padded[:, 0], padded[:, -1] = padded[:, -2], padded[:, 1]
        cells = (_by_counts if rule.family == "life-like" else _by_table)(padded, rule)
    return cells


def _by_counts(padded: Cells, rule: Rule) -> Cells:
    cells = _shifted(padded, 0, 0)
    neighbours = np.zeros_like(cells)
    for direction in DIRECTIONS:
        neighbours += _shifted(padded, *direction)
    born, survives = np.zeros((2, *cells.shape), bool)
    for count in rule.birth:
        born |= neighbours == count
    for count in rule.survival:
        survives |= neighbours == count
    after: Cells = (born & (cells == 0) | survives & (cells == 1)).view(np.uint8)
    return after


def _by_table(padded: Cells, rule: Rule) -> Cells:
    squares = np.zeros(_shifted(padded, 0, 0).shape, np.uint16)
    for direction in SQUARE:
        squares = 2 * squares + _shifted(padded, *direction)
    return np.array(rule.table, np.uint8)[squares]


def _shifted(padded: Cells, dy: int, dx: int) -> Cells:
    height, width = padded.shape
    return padded[1 + dy : height - 1 + dy, 1 + dx : width - 1 + dx]


def expected_on_plane(
    cells: Cells, corner: tuple[int, int], generations: int, rule: Rule
) -> Quadtree:
    """Nothing travels faster than a cell a generation, so a margin that wide is the whole plane."""
    after = expected_after(np.pad(cells, generations), generations, Game(rule, "dead"))
    return quadtree_of_grid(grid_from(after), corner[0] - generations, corner[1] - generations)


class ExpectedGrid(Grid):
    """A grid some generations on, worked out a band at a time so that memory stays small."""

    def __init__(self, start: Grid, generations: int, game: Game) -> None:
        self.width, self.height = start.width, start.height
        self._start, self._generations, self._game = start, generations, game

    def rows(self, top: int, bottom: int) -> Packed:
        # Nothing travels faster than a row a generation, so rows farther off cannot matter.
        first, end = top - self._generations, bottom + self._generations
        if not WRAPS[self._game.boundary]:
            first, end = max(first, 0), min(end, self.height)
        elif end - first >= self.height:
            first, end = 0, self.height
        cells = unpack(wrapped_rows(self._start, first, end), self.width)
        cells = expected_after(cells, self._generations, self._game)
        return pack(cells[top - first : bottom - first])
