"""The backend that a user chose, and the one place where a colony is loaded onto it."""

from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, partial
from typing import Any

from .._spec.game import Boundary, Game
from .._spec.grid import MOST_CELLS, Grid, Size, require_within_limits, size_of
from .._spec.quadtree import Quadtree
from .._spec.rule import Rule
from .._system.audience import advice
from .._system.errors import Unavailable, Unsupported, quoted
from .base import Backend
from .growing import GrowingGrid
from .plane import PlaneColony
from .registry import BackendLike, find_traits, is_auto, spelt_out
from .traits import Adapter, Traits

NARROW_COLUMNS, MANY_ROWS = 8, 1 << 18


@dataclass(frozen=True)
class BackendSpec:
    """A backend as the user gave it. None of its code is imported until `traits` is needed.

    `boundary` and `lists` say what a plain function plays and takes. `memory` is in bytes.
    """

    target: BackendLike
    boundary: Boundary | None = None
    lists: bool = False
    memory: int | None = None
    was_auto: bool = False

    @property
    def name(self) -> str:
        if isinstance(self.target, str):
            return self.target
        if isinstance(self.target, Adapter):
            return self.target.name
        return getattr(self.target, "__name__", quoted(self.target))

    @cached_property
    def traits(self) -> Traits:
        """Raises Unavailable if the backend cannot run here."""
        boundary: Boundary = "torus" if self.boundary == "torus" else "dead"  # the plane needs dead
        traits = find_traits(self.target, boundary, self.lists)
        return traits.with_memory(self.memory) if self.memory and traits.with_memory else traits

    def suited_to(self, size: Size) -> "BackendSpec":
        """For `auto`: a row of the engine holds 232 cells, so a narrow grid wastes nearly all."""
        is_narrow = size.width <= NARROW_COLUMNS and size.height >= MANY_ROWS
        return replace(self, target="numpy") if self.was_auto and is_narrow else self

    def describe(self) -> str:
        if variants := self.traits.variants:
            return f"{self.traits.description} (also {', '.join(variants)})"
        return self.traits.description

    def load(self, grid: Grid, game: Game, threads: int | None = None) -> Backend:
        """A new colony on a grid."""
        traits, size = self._traits_for(game), size_of(grid)
        require_within_limits(*size)
        traits.check_fits(size)
        return traits.create(grid, game.rule, game.boundary, threads or traits.default_threads)

    def load_on_plane(
        self, tree: Quadtree, rule: Rule, threads: int | None = None, most_cells: int = MOST_CELLS
    ) -> PlaneColony:
        """A new colony on the plane. `most_cells` limits its grid, if it needs one."""
        traits = self._traits_for(Game(rule, "plane"))
        if traits.create_on_plane:
            return traits.create_on_plane(tree, rule)
        load = partial(self.load, game=Game(rule, "dead"), threads=threads)
        return GrowingGrid(tree, rule, traits, load, most_cells)

    def _traits_for(self, game: Game) -> Traits:
        """The one place where a game that the backend did not declare is declined."""
        if self.traits.plays(game):
            return self.traits
        if game.boundary == "plane" and 0 in game.rule.birth:
            raise Unsupported(
                f"{game.rule} has B0, so every empty cell of the plane would be born at once; "
                f"give it a grid with {advice('--size', 'size=')}, with dead edges or on a torus"
            )
        refusal = f"{self.name} does not play {game.rule} with the {game.boundary} boundary"
        raise Unsupported(self.traits.refusal or refusal)

    def __reduce__(self) -> tuple[object, ...]:
        """A child process finds the traits for itself, and only once, however often it is asked."""
        return _received, tuple(getattr(self, field.name) for field in fields(self))


@cache
def _received(*values: Any) -> BackendSpec:
    return BackendSpec(*values)


def choose(
    target: BackendLike,
    boundary: Boundary | None = None,
    lists: bool = False,
    memory: int | None = None,
) -> BackendSpec:
    """A backend to play on in this process, or an error that names it."""
    spec = BackendSpec(spelt_out(target), boundary, lists, memory, is_auto(target))
    try:
        spec.describe()
    except Unavailable as error:
        raise Unavailable(f"the backend {spec.name} cannot run: {error}") from error
    return spec
