"""The backend that a user chose, and the one place where a colony is loaded onto it."""

from dataclasses import dataclass, fields, replace
from functools import cache, partial
from typing import Any

import numpy as np

from .._core.backend import Adapter, Backend, PlaneColony, require_memory_for_grid, subclass_with
from .._core.capabilities import CapsMemory, SupportsPlane
from .._core.game import Boundary, Game, Rule
from .._core.grid import MAX_CELLS, Cells, Grid, Size, checked_cells, require_within_limits
from .._core.quadtree import Quadtree
from .._system.caching import cached_property
from .._system.errors import LifeError, Unavailable, Unsupported, WrongOutput, short_repr
from .._system.messages import advice
from .growing_grid import GrowingGrid
from .registry import BackendLike, find_backend, is_auto, resolve_auto

NARROW_COLUMNS, MANY_ROWS = 8, 1 << 18


@dataclass(frozen=True)
class BackendSpec:
    """A backend as the user gave it. None of its code is imported until `backend` is needed.

    `boundary` and `lists` say what a plain function plays and takes. `memory` is in bytes.
    """

    target: BackendLike
    boundary: Boundary | None = None
    lists: bool = False
    memory: int | None = None
    was_auto: bool = False
    threads: int | None = None
    """For a colony that is loaded with no count of its own."""

    @property
    def name(self) -> str:
        if isinstance(self.target, str):
            return self.target
        if isinstance(self.target, Adapter):
            return self.target.name
        return getattr(self.target, "__name__", short_repr(self.target))

    @cached_property
    def backend(self) -> type[Backend]:
        """Raises Unavailable if the backend cannot run here."""
        boundary: Boundary = "torus" if self.boundary == "torus" else "dead"  # the plane needs dead
        backend = find_backend(self.target, boundary, self.lists)
        if self.memory and issubclass(backend, CapsMemory):
            return subclass_with(backend, memory=self.memory)
        return backend

    def suited_to(self, size: Size) -> "BackendSpec":
        """For `auto`: a row of the engine holds 232 cells, so a narrow grid wastes nearly all."""
        is_narrow = size.width <= NARROW_COLUMNS and size.height >= MANY_ROWS
        return replace(self, target="numpy") if self.was_auto and is_narrow else self

    def describe(self) -> str:
        return str(self.backend.describe())

    def load(self, grid: Grid, game: Game, threads: int | None = None) -> Backend:
        """A new colony on a grid."""
        self.require(game)
        require_within_limits(grid.width, grid.height)
        require_memory_for_grid(
            (grid.width + 2) * (grid.height + 2) * self.backend.bytes_per_cell, grid
        )
        return self.backend(grid, game.rule, game.boundary, threads or self.threads)

    def load_on_plane(
        self, tree: Quadtree, rule: Rule, threads: int | None = None, most_cells: int = MAX_CELLS
    ) -> PlaneColony:
        """A new colony on the plane. `most_cells` limits its grid, if it needs one."""
        if rule.has_b0:
            raise Unsupported(
                f"{rule} has B0, so every empty cell of the plane would be born at once; "
                f"give it a grid with {advice('--size', 'size=')}, with dead edges or on a torus"
            )
        self.require(Game(rule, "plane"))
        if issubclass(self.backend, SupportsPlane):
            return self.backend.load_plane(tree, rule)
        load = partial(self.load, game=Game(rule, "dead"), threads=threads)
        return GrowingGrid(tree, rule, self.backend, load, most_cells)

    def step_stack(self, grids: Cells, generations: int, game: Game) -> Cells | None:
        """None if the backend plays no stacks, or not this one. Call `require` first."""
        given = grids.view()
        given.flags.writeable = False  # they may be the user's own
        if (after := self.backend.step_stack(given, generations, *game)) is None:
            return None
        if (cells := np.asarray(after)).shape != grids.shape:
            raise WrongOutput(f"gave a stack of shape {cells.shape} for one of {grids.shape}")
        try:
            rows = checked_cells(cells.reshape(-1, cells.shape[-1]))
        except LifeError:
            raise WrongOutput("gave a stack with cells that are neither 0 nor 1") from None
        return rows.reshape(grids.shape).astype(np.uint8, copy=False)

    def declares(self, game: Game) -> bool:
        """It may still decline such a game as it loads it."""
        backend = self.backend
        if game.rule.family not in backend.families:
            return False
        if game.boundary == "plane":
            return issubclass(backend, SupportsPlane) or "dead" in backend.boundaries
        return game.boundary in backend.boundaries

    def require(self, game: Game) -> None:
        if (family := game.rule.family) not in self.backend.families:
            raise Unsupported(f"{self.name} does not play {game.rule}, or any other {family} rule")
        if not self.declares(game):
            raise Unsupported(
                f"{self.name} does not play {game.rule} with the {game.boundary} boundary"
            )

    def __reduce__(self) -> tuple[object, ...]:
        """A child process finds the backend for itself, and only once."""
        return _received, tuple(getattr(self, field.name) for field in fields(self))


@cache
def _received(*values: Any) -> BackendSpec:
    return BackendSpec(*values)


def choose_backend(
    target: BackendLike,
    boundary: Boundary | None = None,
    lists: bool = False,
    memory: int | None = None,
) -> BackendSpec:
    """A backend to play on in this process, or an error that names it."""
    spec = BackendSpec(resolve_auto(target), boundary, lists, memory, is_auto(target))
    try:
        spec.backend  # noqa: B018  (finding it is what may fail)
    except Unavailable as error:
        raise Unavailable(f"the backend {spec.name} cannot run: {error}") from error
    return spec
