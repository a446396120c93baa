"""Adds up the time spent in users' functions, so that a benchmark can leave out our conversions."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_seconds = 0.0


class OnStopwatch:
    """A backend whose own time is only what it spends in `call_timed`."""


def call_timed(function: Callable[..., T], /, *arguments: object, **keywords: object) -> T:
    global _seconds
    began = time.perf_counter()
    result = function(*arguments, **keywords)
    _seconds += time.perf_counter() - began
    return result


def seconds_so_far() -> float:
    return _seconds
