"""The arguments that several public functions take: their defaults, and how they are checked."""

from collections.abc import Callable

from .._system.errors import LifeError, quoted, whole_number
from .snapshot import MOST_GENERATIONS, UNTILS, Until

DEFAULT_GENERATIONS = 1000
MOST_THREADS = 4096
MOST_SOUPS = 1 << 40

Progress = Callable[[str, int, int], None]
"""Is told what is being done, how much is done, and how much there is in all."""


def checked_generations(generations: object, played: int = 0) -> int:
    return whole_number(generations, "the number of generations", 0, MOST_GENERATIONS - played)


def checked_threads(threads: object) -> int | None:
    if threads is None:
        return None
    return whole_number(threads, "the number of threads", 1, MOST_THREADS)


def checked_soups(count: object, least: int = 1) -> int:
    return whole_number(count, "the number of soups", least, MOST_SOUPS)


def checked_until(until: Until) -> Until:
    if not isinstance(until, str) or until not in UNTILS:
        raise LifeError(f"until must be 'stable', 'cycle' or 'limit', not {quoted(until)}")
    return until


def or_silent(progress: Callable[..., None] | None) -> Callable[..., None]:
    return (lambda *told: None) if progress is None else progress
