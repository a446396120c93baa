"""What a backend declares about itself. Nothing else in the program knows one from another."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from .._spec.game import Boundary, Game
from .._spec.grid import Box, Cells, Grid, Size, live_box
from .._spec.quadtree import Quadtree
from .._spec.rule import Rule
from .._system.resources import require_memory, usable_cores
from .arrays import Request
from .base import Backend
from .plane import PlaneColony

ArrayStep = Callable[[Cells], Cells | None]
"""Gives the next generation of a contiguous array, or None if a cell is neither 0 nor 1."""


class Counter(Protocol):
    """Whatever keeps the number of a colony's generation."""

    generation: int


@dataclass(frozen=True)
class Traits:
    """One backend's declaration. It is not on the class, where a user's names would meet ours."""

    create: Callable[[Grid, Rule, Boundary, int], Backend]
    """Makes a colony from a grid, a rule, a boundary and a number of threads."""
    description: str
    check_fits: Callable[[Size], None]
    """Raises LifeError if there is no room for a grid of this size."""
    boundaries: tuple[Boundary, ...]
    """Those that `create` may be given. They are spelt out, so none is ever added unawares."""
    create_on_plane: Callable[[Quadtree, Rule], PlaneColony] | None = None
    """Without this, a backend with dead edges plays the plane on a grid that grows."""
    plays_b0: bool = True
    only_rule: Rule | None = None
    refusal: str = ""
    """What to say of any other game, if there is advice to give."""
    warning: str = ""
    """What `life run` should say before it plays, such as that cores are left idle."""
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
    could_take_lists: bool = False  # if so, a failed check is tried again with --lists
    loses_position: bool = False  # if so, on the plane only its pattern of cells can be checked
    uses_stopwatch: bool = False  # if so, only the time on that is the backend's own
    jumps: bool = False  # if so, twice the generations in a call may take hardly any longer
    with_memory: Callable[[int], "Traits"] | None = None
    """The same backend, kept under this many bytes, if it can choose how much to keep."""
    play_many: Callable[[list[Request]], list[Cells]] | None = None
    """For a program: the answers that one launch gives, to as many of these as it will answer."""
    live_box: Callable[[Any], Box | None] = live_box
    """Finds the bounds of a colony's live cells."""
    advance_clear_of_edges: Callable[[Any, int], int] | None = None
    """Plays a colony only for as long as no dead edge matters, and returns how long that was.

    No edge is within `batch` cells of a live one when it is called.
    """
    advance_until_clipped: Callable[[Any, int], int] | None = None
    """The same, but from anywhere, and up to the very last generation in which no edge matters."""
    array_step: Callable[[Game], ArrayStep] | None = None
    """A way to play one generation without making a colony."""
    advance_and_count: Callable[[Any, int, Counter], None] | None = None
    """Plays a colony and adds to the counter, as one act that Ctrl-C cannot split."""
    advance_to_repeat: Callable[[Any, int], tuple[int, int | None]] | None = None
    """Plays up to so many generations, and stops at the first that may be like an earlier one.

    It returns how many it played, perhaps none, and after how many the earlier one came, if any.
    """

    def plays(self, game: Game) -> bool:
        if self.only_rule not in (None, game.rule):
            return False
        if game.boundary == "plane":
            has_a_way = self.create_on_plane is not None or "dead" in self.boundaries
            return has_a_way and 0 not in game.rule.birth
        return game.boundary in self.boundaries and (self.plays_b0 or 0 not in game.rule.birth)


class Adapter(ABC):
    """Someone's code, with what was found out about how to call it. It stands for a backend."""

    @property
    @abstractmethod
    def name(self) -> str:
        """What it is shown as."""

    @property
    @abstractmethod
    def path(self) -> str:
        """How to name it to `life verify`."""

    @abstractmethod
    def traits(self) -> Traits:
        """Loads the code, so it is only for a worker."""


def bytes_per_cell(count: float, per_row: int = 0) -> Callable[[Size], None]:
    """The `check_fits` of a backend whose memory follows the area, with a frame around it."""

    def check_fits(size: Size) -> None:
        require_fit(int(((size.width + 2) * count + per_row) * (size.height + 2)), size)

    return check_fits


def require_fit(needed: int, size: Size) -> None:
    require_memory(needed, f"a {size} grid on this backend", "choose a smaller size")
