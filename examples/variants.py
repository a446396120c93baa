"""Several ways to write the step. Compare them with `life bench examples/variants.py`.

Each public function is checked, and timed if it is correct. One of them has a classic mistake.
"""

from collections import Counter

import numpy as np

OFFSETS = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]


def with_lists(cells):
    """Visit every cell of a list of lists. Cells beyond the edges are dead."""

    def lives(y, x):
        rows = cells[max(y - 1, 0) : y + 2]
        neighbours = sum(sum(row[max(x - 1, 0) : x + 2]) for row in rows) - cells[y][x]
        return int(neighbours == 3 or (neighbours == 2 and cells[y][x]))

    return [[lives(y, x) for x in range(len(row))] for y, row in enumerate(cells)]


def with_a_set(live):
    """Visit only the live cells, which are a set of coordinates on the infinite plane."""
    counts = Counter((y + dy, x + dx) for y, x in live for dy, dx in OFFSETS)
    return {cell for cell, count in counts.items() if count == 3 or (count == 2 and cell in live)}


def with_roll(cells):
    """Add eight shifted copies of an array. `np.roll` wraps, so the grid is a torus."""
    neighbours = sum(np.roll(cells, offset, axis=(0, 1)) for offset in OFFSETS)
    return ((neighbours == 3) | ((neighbours == 2) & (cells == 1))).astype(np.uint8)


def with_slices(cells):
    """Sum each 3x3 square of a padded array, first down the columns and then along the rows."""
    padded = np.pad(cells, 1)
    columns = padded[:-2] + padded[1:-1] + padded[2:]
    neighbours = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:] - cells
    return ((neighbours == 3) | ((neighbours == 2) & (cells == 1))).astype(np.uint8)


def with_a_mistake(cells):
    """Do the same as `with_slices`, but forget that a cell is not its own neighbour."""
    padded = np.pad(cells, 1)
    columns = padded[:-2] + padded[1:-1] + padded[2:]
    neighbours = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:]
    return ((neighbours == 3) | ((neighbours == 2) & (cells == 1))).astype(np.uint8)
