"""Classifies a pattern on a torus or inside dead edges, where nothing escapes or grows forever."""

from collections.abc import Callable
from dataclasses import replace
from math import gcd

import numpy as np

from ..._backends.sparse import Cell, around
from ..._backends.spec import choose_backend
from ..._core.grid import Box, Size, size_of
from ..._core.quadtree import points_of
from ..._core.quadtree_builder import quadtree_of_grid
from ..._core.snapshot import Goal, Snapshot, shortest_arc, window, wrapped_live_box
from ..._simulation.objects import Partition, PeriodicObject, recognise
from ..._simulation.run import Run
from ..._simulation.state import State, Stepper
from .ash import count_by_apgcode
from .history import INITIAL_STRIDE, History
from .identity import Identity, periodic_identity
from .periods import (
    MAX_APGCODE_PERIOD,
    PlanePeriodSearch,
    Recurrence,
    TorusPeriodSearch,
    identify_periodic,
)

MIN_WRAP_GAP = 2  # dead cells that keep a pattern on a torus from touching its own other side
# Objects are separated in plain Python, so the work is limited.
MAX_OBJECT_PERIOD = 240
MAX_CELL_STEPS = 1 << 20


def identify_on_grid(start: Snapshot, limit: int, progress: Callable[[int], None]) -> Identity:
    """Classify a pattern on its own grid by observing up to `limit` generations.

    The result's lifespan counts from `start`, whatever its generation. `progress` is called with
    the number of generations observed.
    """
    start = replace(start, generation=0)
    if start.game.boundary == "torus":
        return _identify_on_torus(start, limit, progress)
    found = _run_to_cycle(start, limit, progress)
    period = found.period if found.kind in ("still life", "oscillator") else None
    if period and (history := _history_clear_of_edges(start, period)):
        return identify_periodic(history, period)
    return found


def _identify_on_torus(start: Snapshot, limit: int, progress: Callable[[int], None]) -> Identity:
    """Classify a pattern on a torus, telling a spaceship that circles it from an oscillator."""
    if found := _identify_without_wrapping(start, limit):
        return found
    search = TorusPeriodSearch(State.load(start, choose_backend("auto")))
    short = search.short_recurrence(limit)
    if ship := _spaceship(short):
        return ship
    found = _run_to_cycle(start, limit, progress)
    if short or found.kind not in ("oscillator", "unknown"):
        return found
    # A slow ship looks like an oscillator if it has circled the torus, and is unknown otherwise.
    return _spaceship(search.long_recurrence(found.period or limit, progress)) or found


def _spaceship(found: Recurrence | None) -> Identity | None:
    return periodic_identity(*found) if found and (found.dx or found.dy) else None


def _run_to_cycle(start: Snapshot, limit: int, progress: Callable[[int], None]) -> Identity:
    """Classify a grid by running it until it repeats exactly, or for `limit` generations."""
    state = State.load(start, choose_backend("auto"))
    stepper = Stepper(after_chunk=lambda: progress(state.generation))
    end = Run(state, Goal(limit, "cycle"), stepper).finish()
    if end.reason == "limit":
        return Identity("unknown", observed_for=limit)
    if end.reason == "extinct":
        return Identity("dies", lifespan=end.generation, population=0)
    period = end.period or 1
    if end.generation == period:
        return periodic_identity(period, 0, 0)
    return Identity(
        "settles",
        period,
        lifespan=end.generation - period,
        population=end.population,
        objects=_count_objects(state.snapshot(), period),
    )


def _history_clear_of_edges(periodic: Snapshot, period: int) -> History | None:
    """Move a periodic grid's cells to the plane, and return a `History` of their generations there.

    Return None if the cells leave the grid's area within one period, which means that the dead
    edges affect them. Also return None if the rule has B0, or the period is too long to examine.
    """
    if periodic.game.rule.has_b0 or period > MAX_APGCODE_PERIOD:
        return None
    history = History(periodic.quadtree(), periodic.game.rule)
    grid = Box(0, 0, *size_of(periodic.grid))
    stays_inside = all(
        grid.contains(colony.live_box()) for colony in history.between(1, period + 1)
    )
    return history if stays_inside else None


def _identify_without_wrapping(start: Snapshot, limit: int) -> Identity | None:
    """Classify a still life, oscillator or spaceship on a torus by running it on the plane.

    The result then includes the apgcode, the pattern's name on Catagolue. Return None unless the
    period is under 256 and at most `limit`, and the pattern is too small to touch itself round the
    torus.
    """
    rule, size, box = start.game.rule, size_of(start.grid), wrapped_live_box(start)
    if not box or rule.has_b0 or not _fits_without_wrapping(box.size, size):
        return None
    history = History(quadtree_of_grid(window(start, box)), rule)
    if not (period := PlanePeriodSearch(history).short_period(min(limit, INITIAL_STRIDE))):
        return None
    boxes = (colony.quadtree().box for colony in history.between(0, period))
    always_fits = all(box and _fits_without_wrapping(box.size, size) for box in boxes)
    return identify_periodic(history, period) if always_fits else None


def _count_objects(settled: Snapshot, period: int) -> dict[str, int] | None:
    """Count the objects on a grid that repeats with `period`, by apgcode (Catagolue's name).

    Return None if there are too many live cells to examine, if the rule has B0, or if an object
    cannot exist on the plane because it reaches round the torus or needs a dead edge.
    """
    rule, size, span = settled.game.rule, size_of(settled.grid), gcd(period, MAX_OBJECT_PERIOD)
    if rule.has_b0 or span * settled.grid.population() > MAX_CELL_STEPS:
        return None
    wraps = settled.game.boundary == "torus"
    if not wraps and not _history_clear_of_edges(settled, period):
        return None

    def wrapped_around(cell: Cell) -> list[Cell]:
        return [(x % size.width, y % size.height) for x, y in around(cell)]

    partition = Partition(points_of(settled.quadtree()), rule, wrapped_around if wraps else around)
    partition.advance(span)
    objects: list[PeriodicObject] = []
    for part in partition.parts():
        found = recognise(_unwrapped(part, size) if wraps else part, rule, MAX_OBJECT_PERIOD)
        if not found or (wraps and found.reach().size.capped(size) != found.reach().size):
            return None
        objects.append(found)
    return count_by_apgcode(objects, rule)


def _unwrapped(cells: set[Cell], torus: Size) -> set[Cell]:
    """Shift a group of cells round a torus, so that the group does not straddle an edge."""
    left, top = (
        shortest_arc(np.bincount(coordinates, minlength=side))[0]
        for coordinates, side in zip(zip(*cells, strict=True), torus, strict=True)
    )
    return {((x - left) % torus.width, (y - top) % torus.height) for x, y in cells}


def _fits_without_wrapping(pattern: Size, torus: Size) -> bool:
    return (
        pattern.width + MIN_WRAP_GAP <= torus.width
        and pattern.height + MIN_WRAP_GAP <= torus.height
    )
