"""What the backends for users' functions and programs share: an array of cells and a stopwatch."""

import copy
import time
from collections.abc import Callable
from typing import Protocol, Self, TypeVar

from .._core.backend import Backend
from .._core.capabilities import Capabilities
from .._core.grid import Cells, Grid, Packed, pack

T = TypeVar("T")

_timed_seconds = 0.0


class ArrayBackend(Backend, Capabilities):
    """A backend that keeps its cells in the attribute `array`.

    A subclass's `advance` must replace the array and never modify it, because copies share it.
    """

    copies_are_free = True

    def load(self, start: Grid) -> None:
        self.array = start.to_array()

    def rows(self, top: int, bottom: int) -> Packed:
        return pack(self.array[top:bottom])

    def copy(self) -> Self:
        return copy.copy(self)


class Variation(Protocol):
    """Changes a grid slightly, so that code under benchmark cannot answer from a cache."""

    def __call__(self, cells: Cells, corner: tuple[int, int] = ...) -> Cells:
        """Return a grid that the timed code has not seen, with the same next generation.

        Timed code that remembers its earlier answers then gains nothing. `cells` itself is returned
        if it is new. On the plane, `corner` is the row and column of the top left cell, since the
        same shape in another place counts as new.
        """


class SelfTimed:
    """A mixin for a backend that times its own calls to the user's code, with `call_timed`.

    A benchmark then reports only the time of those calls, without the time to convert the cells.
    """

    vary: Variation | None = None
    """A function to apply to the cells before each call. Only a running benchmark sets it."""


def call_timed(function: Callable[..., T], /, *arguments: object, **keywords: object) -> T:
    """Call a function, and add the duration of the call to `total_timed_seconds()`."""
    global _timed_seconds
    began = time.perf_counter()
    result = function(*arguments, **keywords)
    _timed_seconds += time.perf_counter() - began
    return result


def total_timed_seconds() -> float:
    """Return the total seconds spent in calls made through `call_timed` in this process."""
    return _timed_seconds
