"""Identifying a pattern from Python."""

from collections.abc import Callable

from .._identification import identify as search
from .._identification.identity import Identity
from .._play.slowness import explained_if_slow
from .arguments import or_silent
from .start import PatternLike, snapshot_of_pattern


def identify(
    start: PatternLike,
    generations: int = search.DEFAULT_GENERATIONS,
    *,
    rule: str | None = None,
    progress: Callable[[int], None] | None = None,
) -> Identity:
    """What a pattern is, from playing it for up to this many generations.

    A start on a torus stays there, and any other is played on the plane.
    `rule` defaults to the start's own. `progress` is told the generations played so far.
    """
    with explained_if_slow():
        return search.identify(snapshot_of_pattern(start, rule), generations, or_silent(progress))
