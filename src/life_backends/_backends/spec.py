"""The backend that a user chose, and the one place where a colony is loaded onto it."""

from dataclasses import dataclass
from functools import cache, cached_property

from .._spec.game import Boundary, Game
from .._spec.grid import Grid, size_of
from .._system.errors import Unavailable, Unsupported, quoted
from .base import Backend
from .registry import BackendLike, find_traits, spelt_out
from .traits import Traits


@dataclass(frozen=True)
class BackendSpec:
    """A backend as the user gave it. None of its code is imported until `traits` is needed.

    `boundary` and `lists` say what a plain function plays and takes.
    """

    target: BackendLike
    boundary: Boundary | None = None
    lists: bool = False

    @property
    def name(self) -> str:
        if isinstance(self.target, str):
            return self.target
        return getattr(self.target, "__name__", quoted(self.target))

    @cached_property
    def traits(self) -> Traits:
        """Raises Unavailable if the backend cannot run here."""
        return find_traits(self.target, self.boundary or "dead", self.lists)

    def describe(self) -> str:
        if variants := self.traits.variants:
            return f"{self.traits.description} (also {', '.join(variants)})"
        return self.traits.description

    def load(self, grid: Grid, game: Game, threads: int | None = None) -> Backend:
        """A new colony. A game that the backend did not declare is declined here."""
        traits = self.traits
        if not traits.plays(game):
            refusal = f"{self.name} does not play {game.rule} with the {game.boundary} boundary"
            raise Unsupported(traits.refusal or refusal)
        traits.check_fits(size_of(grid))
        return traits.create(grid, game.rule, game.boundary, threads or traits.default_threads)

    def __reduce__(self) -> tuple[object, ...]:
        """A child process finds the traits for itself, and only once, however often it is asked."""
        return _received, (self.target, self.boundary, self.lists)


@cache
def _received(target: BackendLike, boundary: Boundary | None, lists: bool) -> BackendSpec:
    return BackendSpec(target, boundary, lists)


def choose(
    target: BackendLike, boundary: Boundary | None = None, lists: bool = False
) -> BackendSpec:
    """A backend to play on in this process, or an error that names it."""
    spec = BackendSpec(spelt_out(target), boundary, lists)
    try:
        spec.describe()
    except Unavailable as error:
        raise Unavailable(f"the backend {spec.name} cannot run: {error}") from error
    return spec
