"""What a backend declares about itself. Nothing else in the program knows one from another."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .._spec.game import Boundary, Game
from .._spec.grid import Grid, Size
from .._spec.rule import Rule
from .._system.resources import require_memory, usable_cores
from .base import Backend


@dataclass(frozen=True)
class Traits:
    """One backend's declaration. It is not on the class, where a user's names would meet ours."""

    create: Callable[[Grid, Rule, Boundary, int], Backend]
    """Makes a colony from a grid, a rule, a boundary and a number of threads."""
    description: str
    check_fits: Callable[[Size], None]
    """Raises LifeError if there is no room for a grid of this size."""
    boundaries: tuple[Boundary, ...]
    """Always spelt out, so that no backend is handed a boundary that is newer than it is."""
    only_rule: Rule | None = None
    refusal: str = ""
    """What to say of any other game, if there is advice to give."""
    variants: tuple[str, ...] = ()
    """Other names under which it runs here, such as `cython:sse2`."""
    default_threads: int = field(default_factory=usable_cores)
    threads_used: int | None = None
    """How many threads play by default, if that is known."""
    batch: int = 1
    """Advancing by a multiple of this many generations is cheapest."""
    call_seconds: float = 0.1  # how long one call of `advance` should take
    copies_are_free: bool = False  # if so, it plays on a copy, which Ctrl-C can abandon
    plays_in_process: bool = True  # if so, this process's memory is the backend's
    names_its_device: bool = False  # if so, the last line of a run has the description
    could_take_lists: bool = False  # a function that is given arrays, for want of --lists

    def plays(self, game: Game) -> bool:
        return game.boundary in self.boundaries and self.only_rule in (None, game.rule)


def bytes_per_cell(count: float) -> Callable[[Size], None]:
    """The `check_fits` of a backend whose memory follows the area."""
    return lambda size: require_fit(int(size.width * size.height * count), size)


def require_fit(needed: int, size: Size) -> None:
    require_memory(needed, f"a {size} grid on this backend", "choose a smaller size")
