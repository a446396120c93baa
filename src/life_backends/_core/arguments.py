"""The arguments that several public functions take: their defaults, and how they are checked."""

from collections.abc import Callable

from .._system.errors import LifeError, checked_int, short_repr
from .snapshot import MAX_GENERATIONS, UNTILS, Until

DEFAULT_GENERATIONS = 1000
MAX_THREADS = 4096
MAX_SOUPS = 1 << 40

Progress = Callable[[str, int, int], None]
"""Is told what is being done, how much is done, and how much there is in all."""


def checked_generations(generations: object, played: int = 0) -> int:
    return checked_int(generations, "the number of generations", 0, MAX_GENERATIONS - played)


def checked_threads(threads: object) -> int | None:
    if threads is None:
        return None
    return checked_int(threads, "the number of threads", 1, MAX_THREADS)


def checked_soups(count: object, least: int = 1) -> int:
    return checked_int(count, "the number of soups", least, MAX_SOUPS)


def checked_until(until: Until) -> Until:
    if not isinstance(until, str) or until not in UNTILS:
        raise LifeError(f"until must be 'stable', 'cycle' or 'limit', not {short_repr(until)}")
    return until


def callback_or_noop(progress: Callable[..., None] | None) -> Callable[..., None]:
    return (lambda *told: None) if progress is None else progress
