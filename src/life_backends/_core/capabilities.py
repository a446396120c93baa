"""What a backend can do beyond `Backend`. It has an ability if it extends that class too.

Each is optional, and none changes a result. Extending a class, unlike merely having a method,
cannot happen by accident in someone's own backend.
"""

from abc import abstractmethod
from typing import Protocol, Self

from .backend import Backend, PlaneColony
from .game import Game, Rule
from .grid import Box, Cells
from .quadtree import Integers, Quadtree
from .snapshot import Until


class Capabilities:
    """Says how it is best called. These values hold for a backend that says nothing."""

    batch = 1
    """Advancing by a multiple of this many generations is cheapest."""
    call_seconds = 0.1
    """How long one call of `advance` should take."""
    jumps = False
    """Whether twice the generations in a call may take hardly any longer."""
    copies_are_free = False
    """If so, each chunk is played on a copy, so that Ctrl-C can abandon it halfway."""
    idle_generations = 0
    """How many it plays, and then drops, when it is asked for none."""
    threads_used: int | None = None
    """How many play by default, if that is known."""


def capabilities_of(backend: type[Backend]) -> type[Capabilities]:
    return backend if issubclass(backend, Capabilities) else Capabilities


class SupportsPlane:
    """Plays the plane without a grid. Any other backend plays it on a grid that grows."""

    @classmethod
    @abstractmethod
    def load_plane(cls, cells: Quadtree, rule: Rule) -> PlaneColony: ...


class CapsMemory:
    """Chooses how much to keep."""

    memory: int | None = None
    """The most that the user allows, in bytes."""


class SkipsEmptySpace:
    """Knows where its live cells are, and spends no time elsewhere."""

    @abstractmethod
    def live_box(self) -> Box | None: ...

    @abstractmethod
    def advance_clear_of_edges(self, generations: int) -> int:
        """Plays until a live cell is within a batch of a dead edge, and returns how long."""


class DetectsClipping:
    """Notices a birth beyond a dead edge as it plays."""

    @abstractmethod
    def advance_until_clipped(self, generations: int) -> int:
        """Stops before the first generation that has one, and returns how many it played."""


class Counter(Protocol):
    """Whatever keeps the number of a colony's generation."""

    generation: int


class QuickWhenSmall:
    """Is so fast that on a small grid the work around a call would take longer than the call."""

    most_at_once: int
    """The generations that surely take well under a tenth of a second."""

    @classmethod
    @abstractmethod
    def step_array(
        cls, cells: Cells, generations: int, game: Game, threads: int | None
    ) -> Cells | None:
        """Plays an array in one call. None if that would take long, or a cell is not 0 or 1."""

    @abstractmethod
    def advance_and_count(self, generations: int, counter: Counter) -> None:
        """Plays and adds to the counter, as one act that Ctrl-C cannot split."""

    @abstractmethod
    def first_repeat(self, generations: int) -> tuple[Self, int, int | None] | None:
        """Plays a copy until it repeats itself, or for this many generations.

        Gives the copy, the generations played and the period, if any; or None if it cannot tell.
        """


UNKNOWN_PERIOD = -1


class StepsArrays:
    """Plays small grids in the arrays that they come in, and lets other threads run meanwhile."""

    @classmethod
    @abstractmethod
    def run_stack(
        cls,
        grids: Cells,
        results: Cells,
        repeats: Integers,
        generations: int,
        until: Until,
        game: Game,
    ) -> bool:
        """Plays each grid until it repeats as `until` says. False if it cannot, or a cell is bad.

        Each row of `repeats` gets the last generation and the period: 0 for none, or UNKNOWN_PERIOD.
        """

    @abstractmethod
    def can_record(self) -> bool: ...

    @abstractmethod
    def recorded(
        self, generations: int, frames: Cells | None, populations: Integers | None
    ) -> Backend:
        """A later colony. Each generation on the way to it is put in the arrays that are given."""
