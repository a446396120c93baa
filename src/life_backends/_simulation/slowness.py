"""Says why work is slow, if the engines were not compiled."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from .._backends.registry import can_run, find_backend
from .._system.errors import Unavailable
from .._system.messages import note

SLOW_SECONDS = 3


@cache
def explain_slowness() -> None:
    """Once, and only if they are missing."""
    try:
        find_backend("cython")
    except Unavailable as error:
        note(f"this could be hundreds of times as fast, but {error}")


@contextmanager
def warn_if_slow(wants_engines: bool = True) -> Iterator[None]:
    """For work that is one call. A simulation adds up the times of its own."""
    if not wants_engines or can_run("cython"):
        yield
        return
    timer = threading.Timer(SLOW_SECONDS, explain_slowness)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
