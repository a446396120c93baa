"""A backend that Numba compiles, with one byte for each cell and the rows shared among threads."""

import os
import sys
from collections.abc import Callable
from threading import Lock

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from .._core.backend import Backend
from .._core.capabilities import Capabilities
from .._core.game import as_bits
from .._core.grid import Cells, Grid, Packed, pack
from .._system.resources import usable_cores
from .forks import ForkGuard


def _step(grid: Cells, result: Cells, rule_bits: np.uint32, torus: bool) -> None:
    """Write the next generation of `grid` into `result`. Both have a border one cell wide.

    `rule_bits` is the rule as a lookup table. The next state of a cell whose state is s (0 or 1),
    and which has n live neighbours, is bit number 9 * s + n.
    """
    height, width = grid.shape[0] - 2, grid.shape[1] - 2
    if torus:
        for y in range(1, height + 1):
            grid[y, 0], grid[y, width + 1] = grid[y, width], grid[y, 1]
        for x in range(width + 2):
            grid[0, x], grid[height + 1, x] = grid[height, x], grid[1, x]
    for y in numba.prange(height):
        above, row, below, out = grid[y], grid[y + 1], grid[y + 2], result[y + 1]
        for x in range(width):
            # The casts keep Numba from widening to 64 bits, which would fit fewer cells
            # in each vector register.
            index = np.uint8(
                above[x] + above[x + 1] + above[x + 2]
                + row[x] + 9 * row[x + 1] + row[x + 2]
                + below[x] + below[x + 1] + below[x + 2]
            )  # fmt: skip
            out[x + 1] = np.uint32(rule_bits >> (index & 31)) & 1


_step_in_threads = numba.njit(_step, parallel=True, nogil=True)
_step_in_one_thread = numba.njit(_step, nogil=True)
# Some of Numba's thread pools fail after a fork, or when two threads call them at once.
_pool_fork_guard, _pool_lock = ForkGuard("Numba"), Lock()
# If another thread held the compiler's lock during a fork, the child could never compile.
if sys.platform != "win32":
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


class NumbaBackend(Backend, Capabilities):
    """A Numba backend, with two arrays that take turns to hold the current generation."""

    bytes_per_cell, threads_used = 6, usable_cores()

    @classmethod
    def describe(cls) -> str:
        return f"Numba {numba.__version__}"

    def load(self, start: Grid) -> None:
        self._now = np.pad(start.to_array(), 1)
        self._next = np.zeros_like(self._now)
        self._rule_bits = np.uint32(as_bits(self.rule.birth) | as_bits(self.rule.survival) << 9)

    def advance(self, generations: int) -> None:
        if _pool_fork_guard.is_here:
            with _pool_lock:
                numba.set_num_threads(min(self.threads, numba.config.NUMBA_NUM_THREADS))
                self._advance_with(_step_in_threads, generations)
        else:
            self._advance_with(_step_in_one_thread, generations)

    def _advance_with(self, step: Callable[..., None], generations: int) -> None:
        for _ in range(generations):
            step(self._now, self._next, self._rule_bits, self.boundary == "torus")
            self._now, self._next = self._next, self._now

    def rows(self, top: int, bottom: int) -> Packed:
        return pack(self._now[1 + top : 1 + bottom, 1:-1])
