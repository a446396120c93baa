"""Life by convolution. After `pip install ./examples/plugin` it is the backend `scipy`."""

import numpy as np
from scipy.ndimage import convolve

import life_backends as life

NEIGHBOURS = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)


class Convolution(life.Backend):
    def load(self, start: life.Grid) -> None:
        self.grid = start.to_array()
        table = [[self.rule.lives(alive, count) for count in range(9)] for alive in (0, 1)]
        self.next_state = np.array(table, np.uint8)

    def advance(self, generations: int) -> None:
        mode = "wrap" if self.boundary == "torus" else "constant"
        for _ in range(generations):
            self.grid = self.next_state[self.grid, convolve(self.grid, NEIGHBOURS, mode=mode)]

    def cells(self) -> np.ndarray:
        return self.grid
