"""Small implementations of Life as source text, and helpers that save them for a test to check."""

import json
from pathlib import Path
from textwrap import dedent

COUNT = """
def around(grid, y, x, live=1):
    return sum(
        grid[j][i] == live
        for j in range(max(y - 1, 0), min(y + 2, len(grid)))
        for i in range(max(x - 1, 0), min(x + 2, len(grid[0])))
        if (j, i) != (y, x)
    )

def lives(grid, y, x, live=1):
    count = around(grid, y, x, live)
    return count == 3 or (count == 2 and grid[y][x] == live)
"""
STEP = """
def step(grid):
    return [[int(lives(grid, y, x)) for x in range(len(grid[0]))] for y in range(len(grid))]
"""
RIGHT = COUNT + STEP
FOUR_SURVIVE = RIGHT.replace("count == 2 and", "count in (2, 4) and")
IN_PLACE = (
    COUNT
    + """
def step(grid):
    for y in range(len(grid)):
        for x in range(len(grid[0])):
            grid[y][x] = int(lives(grid, y, x))
"""
)
ROLLING = """
import numpy as np

def evolve(X):
    count = sum(np.roll(X, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)) - X
    return ((count == 3) | (X == 1) & (count == 2)).astype(int)
"""
SETS = """
from collections import Counter

def next_generation(world):
    counts = Counter((x + i, y + j) for x, y in world for i in (-1, 0, 1) for j in (-1, 0, 1))
    return {cell for cell, n in counts.items() if n == 3 or (n == 4 and cell in world)}
"""

# Right on a NumPy array, but wrong on lists, where the copy shares its rows with the original.
SHALLOW_COPY = """
def step(grid):
    new = grid.copy()
    for y in range(len(grid)):
        for x in range(len(grid[0])):
            new[y][x] = int(lives(grid, y, x))
    return new
"""


def save(name, *parts):
    """Write the dedented parts to the file `name`, and return `name`."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(dedent, parts)), encoding="utf-8")
    return name


def save_notebook(name, *cells):
    """Write a notebook with these code cells to the file `name`, and return `name`."""
    code = [{"cell_type": "code", "source": dedent(c).splitlines(keepends=True)} for c in cells]
    return save(name, json.dumps({"cells": [{"cell_type": "markdown", "source": "# Life"}, *code]}))
