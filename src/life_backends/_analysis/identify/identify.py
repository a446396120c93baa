"""Identifying a pattern from Python."""

import os
from collections.abc import Callable
from functools import lru_cache

from ..._core.arguments import callback_or_noop
from ..._core.game import parse_boundary
from ..._core.grid import Box, size_of
from ..._core.snapshot import Snapshot
from ..._simulation.placement import asked_by_rule, resolve_start
from ..._simulation.slowness import warn_if_slow
from ..._simulation.start import HoldsCells, PatternLike, snapshot_of_pattern
from . import classify as search
from .identity import Identity


def identify(
    start: PatternLike,
    generations: int = search.DEFAULT_GENERATIONS,
    *,
    rule: str | None = None,
    boundary: str | None = None,
    progress: Callable[[int], None] | None = None,
) -> Identity:
    """Say what a pattern is, by running it for up to `generations` generations.

    `start` is a name, a path, a `Start`, a `Simulation` or an array. It runs on the grid that it
    states, with dead edges or as a torus. A plain array states no grid, and runs on the plane.
    `boundary` ("plane", "dead" or "torus") and `rule` override those of the start.
    `progress` is called with the number of generations so far.

    Returns an `Identity`. Raises `LifeError` for a pattern that cannot be read, and for a rule
    with B0 on the plane.

    >>> identify("glider").speed
    'c/4 diagonal'
    """
    with warn_if_slow():
        snapshot = snapshot_of_pattern(start, rule)
        edges = parse_boundary(boundary) or asked_by_rule(rule).boundary
        if not edges and _has_default_edges(start, snapshot):
            edges = "plane"
        placed = resolve_start(snapshot, boundary=edges)
        on_change = lru_cache(1)(
            callback_or_noop(progress)
        )  # the search reports each number many times
        return search.identify(placed, generations, on_change)


def _has_default_edges(start: PatternLike, snapshot: Snapshot) -> bool:
    """Whether the dead edges only mark where an array, or a cropped picture, happens to end."""
    if snapshot.game.boundary != "dead":
        return False
    if not isinstance(start, HoldsCells | str | os.PathLike):
        return True
    return snapshot.watch_edges and snapshot.live_box() == Box(0, 0, *size_of(snapshot.grid))
