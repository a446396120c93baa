"""The class that every backend extends, and its counterpart on the endless plane."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Self, TypeVar, cast

import numpy as np
import numpy.typing as npt

from .._system.errors import LifeError, WrongOutput, WrongShape
from .._system.resources import require_memory, usable_cores
from .game import Boundary, Rule
from .grid import Box, Cells, Grid, Packed, PackedGrid, Size, digest, grid_from
from .quadtree import Quadtree

if TYPE_CHECKING:
    from .._system.scratch import Workspace

T = TypeVar("T")


class Backend(Grid, ABC):
    """One colony, held in whatever form suits the backend.

    A subclass writes `load`, `advance` and `cells`. The other methods have defaults, which it may
    override for speed. `width`, `height`, `rule`, `boundary` and `threads` are set before `load`.
    """

    boundaries: tuple[Boundary, ...] = ("dead", "torus")
    """The edges that it plays. With dead ones it plays the plane too, without being told."""
    families: tuple[str, ...] = ("life-like",)
    """The kinds of rule that it plays."""
    bytes_per_cell: float = 4
    """A grid that would not fit in memory at this rate is refused before it is loaded."""

    def __init__(self, start: Grid, rule: Rule, boundary: Boundary, threads: int | None) -> None:
        self.width, self.height = start.width, start.height
        self.rule, self.boundary, self.threads = rule, boundary, threads or usable_cores()
        self.load(start)

    @abstractmethod
    def load(self, start: Grid) -> None:
        """Take the cells from `start.to_array()`, or raise `Unsupported`."""

    @abstractmethod
    def advance(self, generations: int) -> None:
        """Play this many generations, and return when they are done."""

    def cells(self) -> npt.ArrayLike:
        """The grid now, as a 2-D array or a list of lists. Not needed if `rows` is overridden."""
        raise NotImplementedError(f"{type(self).__name__} has no cells() method")

    @classmethod
    def describe(cls) -> str:
        """A few words on what this runs on here. Raise, with the reason, if it cannot run."""
        return ""

    @classmethod
    def step_stack(
        cls, grids: Cells, generations: int, rule: Rule, boundary: Boundary
    ) -> npt.ArrayLike | None:
        """Many grids of one size at once, as a new 3-D array. With None, each is played alone."""
        return None

    def rows(self, top: int, bottom: int) -> Packed:
        return checked_output(self.cells(), self.width, self.height).rows(top, bottom)

    def bands(self) -> Iterator[tuple[int, Packed]]:
        if type(self).rows is Backend.rows:  # one call of `cells` serves every band
            return checked_output(self.cells(), self.width, self.height).bands()
        return super().bands()

    def copy(self) -> Self:
        """An independent colony in the same state."""
        return type(self)(self, self.rule, self.boundary, self.threads)

    def equals(self, other: Self) -> bool:
        """Whether another colony of the same game has the same cells."""
        pairs = zip(self.bands(), other.bands(), strict=True)
        return all(np.array_equal(mine, theirs) for (_, mine), (_, theirs) in pairs)

    def is_still(self) -> bool:
        """Whether the next generation would equal this one."""
        later = self.copy()
        later.advance(1)
        return self.equals(later)

    def fingerprint(self) -> int:
        """A hash of the cells. Equal grids must agree; a clash of unequal ones only costs time."""
        return int(digest(self)[:16], 16)  # unlike `hash`, the same in every process


class PlaneColony(ABC):
    """One colony on the plane. Unlike a Backend it is no grid. Its rule never has B0."""

    rule: Rule
    boundary: Boundary = "plane"
    tracks_position = True
    """Someone's code that grows its own grid does not, and only its shape can be checked."""

    @abstractmethod
    def advance_some(self, generations: int) -> int:
        """Play at least one of these generations, and return how many. An error plays none."""

    @abstractmethod
    def quadtree(self) -> Quadtree:
        """The cells now."""

    @abstractmethod
    def copy(self) -> Self:
        """An independent colony with the same cells."""

    def advance(self, generations: int) -> None:
        while generations:
            generations -= self.advance_some(generations)

    def live_box(self) -> Box | None:
        return self.quadtree().box

    def population(self) -> int:
        return self.quadtree().population()

    def equals(self, other: "PlaneColony") -> bool:
        """The other may be on any backend."""
        return self.quadtree().digest == other.quadtree().digest

    def fingerprint(self) -> int:
        """The same on every backend, since `auto` may change backends during a search."""
        return int(self.quadtree().digest[:16], 16)

    def is_still(self) -> bool:
        later = self.copy()
        later.advance(1)
        return self.equals(later)


Colony = Backend | PlaneColony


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

    @property
    @abstractmethod
    def workspace(self) -> "Workspace":
        """The files that are copied for the code to run among."""

    @abstractmethod
    def backend(self) -> type[Backend]:
        """Loads the code, so it is only for a worker."""


def subclass_with(backend: type[T], **settings: object) -> type[T]:
    """A subclass with these class attributes, such as the device that it is to play on."""
    return cast(type[T], type(backend.__name__, (backend,), settings))


def require_memory_for_grid(needed: float, grid: Grid | Size) -> None:
    require_memory(
        int(needed),
        f"a {Size(grid.width, grid.height)} grid on this backend",
        "choose a smaller size",
    )


def checked_output(cells: object, width: int, height: int) -> PackedGrid:
    """What someone's code returned, if it is a grid of the right size."""
    if cells is None:
        raise WrongOutput(
            "returned None; it must return the grid, so wrap a function that works in place"
        )
    try:
        grid = grid_from(cells)
    except LifeError as error:
        raise WrongOutput(f"returned something that is not a grid: {error}") from None
    if (grid.width, grid.height) != (width, height):
        backend_error = WrongShape(
            f"returned the wrong shape: {grid.height} rows of {grid.width} cells "
            f"for {height} rows of {width}"
        )
        backend_error.cells = grid.to_array()
        raise backend_error
    return grid
