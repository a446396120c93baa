"""What a backend is."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np
import numpy.typing as npt

from .._spec.game import Boundary
from .._spec.grid import Grid, Packed, PackedGrid, Size, grid_from
from .._spec.rule import Rule
from .._system.errors import LifeError, WrongOutput, quoted
from .._system.resources import require_memory, usable_cores


class Backend(Grid, ABC):
    """One colony, held in whatever form suits the backend.

    A subclass writes `load`, `advance` and `cells`. The other methods have defaults, which it may
    override for speed. `width`, `height`, `rule`, `boundary` and `threads` are set before `load`.
    """

    # What the simulation layer may rely on. These are for the built-in backends.
    _bytes_per_cell: ClassVar[float] = 4
    _batch: ClassVar[int] = 1  # advancing by multiples of this is cheapest
    _call_seconds: ClassVar[float] = 0.1  # how long one `advance` should take
    _copies_are_free: ClassVar[bool] = False  # so Ctrl-C can abandon a copy in mid-step
    _plays_in_process: ClassVar[bool] = True  # so that this process's memory is the backend's
    _names_its_device: ClassVar[bool] = False  # whether a run's last line gives `describe()`

    def __init__(self, start: Grid, rule: Rule, boundary: Boundary, threads: int) -> None:
        self.width, self.height = start.width, start.height
        self.rule, self.boundary, self.threads = rule, boundary, threads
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

    def rows(self, top: int, bottom: int) -> Packed:
        return checked_output(self.cells(), self.width, self.height).rows(top, bottom)

    def copy(self) -> Self:
        """An independent colony in the same state."""
        return type(self)(self, self.rule, self.boundary, self.threads)

    def equals(self, other: Self) -> bool:
        """Whether another colony of the same game has the same cells."""
        pairs = zip(self.bands(), other.bands(), strict=True)
        return all(np.array_equal(mine, theirs) for (_, mine), (_, theirs) in pairs)

    def is_still(self) -> bool:
        """Whether the next generation would equal this one."""
        future = self.copy()
        future.advance(1)
        return self.equals(future)

    def fingerprint(self) -> int:
        """A hash of the cells. Equal grids must agree; a clash of unequal ones only costs time."""
        return hash(tuple(hash(band.tobytes()) for _, band in self.bands()))

    @classmethod
    def _with_option(cls, option: str) -> type[Self]:
        """The backend that `NAME:option` means."""
        raise LifeError(f"this backend takes no option; leave out {quoted(':' + option)}")

    @classmethod
    def _variant(cls, **attributes: object) -> type[Self]:
        return type(cls.__name__, (cls,), attributes)

    @classmethod
    def _default_threads(cls) -> int:
        return usable_cores()

    @classmethod
    def _threads_used(cls) -> int | None:
        """How many threads play by default, for the record; None if that is not known."""
        return None

    @classmethod
    def _check_fits(cls, size: Size) -> None:
        require_fit(int(size.width * size.height * cls._bytes_per_cell), size)


def require_fit(needed: int, size: Size) -> None:
    require_memory(needed, f"a {size} grid on this backend", "choose a smaller size")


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
        raise WrongOutput(
            f"returned the wrong shape: {grid.height} rows of {grid.width} cells "
            f"for {height} rows of {width}"
        )
    return grid
