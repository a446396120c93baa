"""What the backends for other people's code share: an array of cells, and a stopwatch."""

import copy
import time
from collections.abc import Callable
from typing import Protocol, Self, TypeVar

from .._core.backend import Backend
from .._core.capabilities import Capabilities
from .._core.grid import Cells, Grid, Packed, pack


class ArrayBackend(Backend, Capabilities):
    """A colony in an array, which `advance` replaces and never changes."""

    copies_are_free = True

    def load(self, start: Grid) -> None:
        self.array = start.to_array()

    def rows(self, top: int, bottom: int) -> Packed:
        return pack(self.array[top:bottom])

    def copy(self) -> Self:
        return copy.copy(self)


T = TypeVar("T")

_seconds = 0.0


class SelfTimed:
    """A backend whose own time is what it spends in `call_timed`, without our conversions."""

    vary: "Variation | None" = None
    """While a benchmark sets this, it is given the cells before each call, and may add to them."""


class Variation(Protocol):
    def __call__(self, cells: Cells, corner: tuple[int, int] = ...) -> Cells:
        """Cells with the same next generation; the same array, if those will do."""


def call_timed(function: Callable[..., T], /, *arguments: object, **keywords: object) -> T:
    global _seconds
    began = time.perf_counter()
    result = function(*arguments, **keywords)
    _seconds += time.perf_counter() - began
    return result


def total_timed_seconds() -> float:
    return _seconds
