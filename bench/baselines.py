"""Life as textbooks write it, to compare the `python` and `numpy` backends against."""

import numpy as np

from life_backends import Backend, Unsupported


class _Textbook(Backend):
    """Holds the grid as an array, and supports only Conway's rule with dead edges."""

    def load(self, start):
        if (self.rule, self.boundary) != ("B3/S23", "dead"):
            raise Unsupported("textbook code supports only B3/S23 with dead edges")
        self.grid = start.to_array()

    def cells(self):
        return self.grid


class TextbookPython(_Textbook):
    """Counts the neighbours of each cell in nested loops over lists."""

    def load(self, start):
        super().load(start)
        self.grid = self.grid.tolist()

    def advance(self, generations):
        height, width = self.height, self.width
        for _ in range(generations):
            grid, new = self.grid, [[0] * width for _ in range(height)]
            for y in range(height):
                for x in range(width):
                    count = 0
                    for dy in (-1, 0, 1):
                        for dx in (-1, 0, 1):
                            if (dy or dx) and 0 <= y + dy < height and 0 <= x + dx < width:
                                count += grid[y + dy][x + dx]
                    new[y][x] = 1 if count == 3 or (count == 2 and grid[y][x]) else 0
            self.grid = new


class TextbookNumpy(_Textbook):
    """Counts neighbours by adding eight shifted slices of a padded array."""

    def advance(self, generations):
        for _ in range(generations):
            p = np.pad(self.grid, 1)
            count = (
                p[:-2, :-2] + p[:-2, 1:-1] + p[:-2, 2:]
                + p[1:-1, :-2] + p[1:-1, 2:]
                + p[2:, :-2] + p[2:, 1:-1] + p[2:, 2:]
            )  # fmt: skip
            self.grid = ((count == 3) | ((self.grid == 1) & (count == 2))).astype(np.uint8)
