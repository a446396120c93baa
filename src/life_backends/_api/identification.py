"""Identifying a pattern from Python."""

from .._identification import identify as search
from .._identification.identity import Identity
from .start import PatternLike, snapshot_of_pattern


def identify(
    start: PatternLike,
    generations: int = search.DEFAULT_GENERATIONS,
    *,
    rule: str | None = None,
) -> Identity:
    """What a pattern is, from playing it on the plane for up to this many generations.

    `rule` defaults to the start's own.
    """
    return search.identify(snapshot_of_pattern(start, rule), generations)
