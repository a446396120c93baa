"""What a pattern is on a torus, where nothing can leave or grow for ever."""

from collections.abc import Callable
from dataclasses import replace
from math import gcd

import numpy as np

from .._backends.choice import choose
from .._backends.sparse import Cell, around
from .._play.run import Run
from .._play.state import State, Stepper
from .._spec.grid import Size, size_of
from .._spec.plane import points_of
from .._spec.quadtree_builder import quadtree_of_grid
from .._spec.snapshot import Goal, Snapshot, shortest_arc, window, wrapped_live_box
from .history import FIRST_STRIDE, History
from .identity import Identity
from .objects import Object, Parts, as_object
from .recurrence import Recurrence, periodic_identity
from .splitting import count_by_apgcode

GAP = 2  # across this many dead cells, nothing feels its own other side
LONGEST_SPAN, MOST_CELL_STEPS = 240, 1 << 20  # objects are told apart in plain Python


def identify_on_torus(
    start: Snapshot, generations: int, show_progress: Callable[[int], None]
) -> Identity:
    """Generations are counted from the start."""
    if found := _as_on_the_plane(start, generations):
        return found
    state = State.load(replace(start, generation=0), choose("auto"))
    stepper = Stepper(after_chunk=lambda: show_progress(state.generation))
    end = Run(state, Goal(generations, "cycle"), stepper).finish()
    if end.reason == "limit":
        return Identity("unknown", observed_for=generations)
    if end.reason == "extinct":
        return Identity("dies", lifespan=end.generation, population=0)
    period = end.period or 1
    if end.generation == period:
        return Identity("still life" if period == 1 else "oscillator", period)
    objects = _objects_in(state.snapshot(), period)
    lifespan = end.generation - period
    return Identity(
        "settles", period, lifespan=lifespan, population=end.population, objects=objects
    )


def _as_on_the_plane(start: Snapshot, generations: int) -> Identity | None:
    """A periodic pattern that never reaches round the torus is just what it is on the plane."""
    rule, size, box = start.game.rule, size_of(start.grid), wrapped_live_box(start)
    if not box or rule.has_b0 or not _fits(box.size, size):
        return None
    history = History(quadtree_of_grid(window(start, box)), rule)
    if not (period := Recurrence(history).short_period(min(generations, FIRST_STRIDE))):
        return None
    boxes = (colony.quadtree().box for colony in history.each(0, period))
    is_free = all(box and _fits(box.size, size) for box in boxes)
    return periodic_identity(history, period) if is_free else None


def _objects_in(settled: Snapshot, period: int) -> dict[str, int] | None:
    """None if something reaches round the torus, since that has no apgcode."""
    rule, size, span = settled.game.rule, size_of(settled.grid), gcd(period, LONGEST_SPAN)
    if rule.has_b0 or span * settled.grid.population() > MOST_CELL_STEPS:
        return None

    def neighbours(cell: Cell) -> list[Cell]:
        return [(x % size.width, y % size.height) for x, y in around(cell)]

    parts = Parts(points_of(settled.quadtree()), rule, neighbours)
    parts.play(span)
    objects: list[Object] = []
    for part in parts.as_sets():
        found = as_object(_unwrapped(part, size), rule, LONGEST_SPAN)
        if not found or found.reach().size.capped(size) != found.reach().size:
            return None
        objects.append(found)
    return count_by_apgcode(objects, rule)


def _unwrapped(cells: set[Cell], size: Size) -> set[Cell]:
    left, top = (
        shortest_arc(np.bincount(places, minlength=side))[0]
        for places, side in zip(zip(*cells, strict=True), size, strict=True)
    )
    return {((x - left) % size.width, (y - top) % size.height) for x, y in cells}


def _fits(cells: Size, torus: Size) -> bool:
    return cells.width + GAP <= torus.width and cells.height + GAP <= torus.height
