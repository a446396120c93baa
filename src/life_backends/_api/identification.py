"""Identifying a pattern from Python."""

import os
from dataclasses import replace

import numpy.typing as npt

from .._identification import identify as search
from .._identification.identity import Identity
from .._spec.game import Game
from .._spec.rule import Rule
from .start import Start, snapshot_of_pattern


def identify(
    start: str | os.PathLike[str] | Start | npt.ArrayLike,
    generations: int = search.DEFAULT_GENERATIONS,
    *,
    rule: str | None = None,
) -> Identity:
    """What a pattern is, from playing it on the plane for up to this many generations.

    `rule` defaults to the start's own.
    """
    snapshot = snapshot_of_pattern(start)
    if rule is not None:
        snapshot = replace(snapshot, game=Game(Rule(rule)))
    return search.identify(snapshot, generations)
