"""A backend written as JAX array expressions, which XLA fuses into one loop on JAX's device."""

import copy
from functools import partial
from typing import Self

import jax
import jax.numpy as jnp
import numpy as np

from .._core.backend import Backend
from .._core.game import Boundary, Rule
from .._core.grid import Cells, Grid, Packed, pack
from .forks import ForkGuard

_fork_guard = ForkGuard("JAX")


# The number of generations is not static, so changing it does not cause a recompilation.
@partial(jax.jit, static_argnames=("rule", "boundary"))
def _advance(cells: jax.Array, generations: int, rule: Rule, boundary: Boundary) -> jax.Array:
    """Return a grid, or a 3-D array of grids, after this many generations."""

    def step(_: int, cells: jax.Array) -> jax.Array:
        frame = [(0, 0)] * (cells.ndim - 2) + [(1, 1)] * 2
        padded = jnp.pad(cells, frame, mode="wrap" if boundary == "torus" else "constant")
        columns = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
        neighbours = columns[..., :-2] + columns[..., 1:-1] + columns[..., 2:] - cells
        born = survives = jnp.zeros(cells.shape, bool)
        for count in rule.birth:
            born |= neighbours == count
        for count in rule.survival:
            survives |= neighbours == count
        return jnp.where(cells == 1, survives, born).astype(jnp.uint8)

    return jax.lax.fori_loop(0, generations, step, cells)


class JaxBackend(Backend):
    """A backend that keeps the cells in a JAX array on the default device."""

    bytes_per_cell = 7

    @classmethod
    def describe(cls) -> str:
        _fork_guard.require()
        return f"JAX {jax.__version__} on {jax.devices()[0].device_kind}"

    def load(self, start: Grid) -> None:
        _fork_guard.require()
        self._cells = jax.device_put(start.to_array()).block_until_ready()

    def advance(self, generations: int) -> None:
        _fork_guard.require()
        self._cells = _advance(
            self._cells, generations, self.rule, self.boundary
        ).block_until_ready()

    @classmethod
    def step_stack(cls, grids: Cells, generations: int, rule: Rule, boundary: Boundary) -> Cells:
        _fork_guard.require()
        # JAX compiles once for each shape, so pad the number of grids to a power of two.
        count = 1 << (len(grids) - 1).bit_length()
        padded = np.pad(grids, [(0, count - len(grids)), (0, 0), (0, 0)])
        return np.asarray(_advance(padded, generations, rule, boundary))[: len(grids)]

    def rows(self, top: int, bottom: int) -> Packed:
        _fork_guard.require()
        return pack(np.asarray(self._cells)[top:bottom])

    def copy(self) -> Self:
        return copy.copy(self)  # JAX arrays never change
