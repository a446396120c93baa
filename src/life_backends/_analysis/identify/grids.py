"""What a pattern is on a torus or inside dead edges, where nothing can leave or grow for ever."""

from collections.abc import Callable
from dataclasses import replace
from math import gcd

import numpy as np

from ..._backends.sparse import Cell, around
from ..._backends.spec import choose_backend
from ..._core.grid import Box, Size, size_of
from ..._core.plane import points_of
from ..._core.quadtree_builder import quadtree_of_grid
from ..._core.snapshot import Goal, Snapshot, shortest_arc, window, wrapped_live_box
from ..._simulation.objects import Object, Parts, as_object
from ..._simulation.run import Run
from ..._simulation.state import State, Stepper
from .history import FIRST_STRIDE, History
from .identity import Identity, speed_of
from .recurrence import LONGEST_CODED_PERIOD, Recurrence, periodic_identity
from .shifts import Return, ShiftSearch
from .splitting import count_by_apgcode

GAP = 2  # across this many dead cells, nothing feels its own other side
LONGEST_SPAN, MAX_CELL_STEPS = 240, 1 << 20  # objects are told apart in plain Python


def identify_on_grid(
    start: Snapshot, generations: int, show_progress: Callable[[int], None]
) -> Identity:
    """Identify a pattern on its own grid. Generations are counted from the start."""
    start = replace(start, generation=0)
    if start.game.boundary == "torus":
        return _on_torus(start, generations, show_progress)
    found = _run_to_cycle(start, generations, show_progress)
    period = found.period if found.kind in ("still life", "oscillator") else None
    if period and (history := _history_clear_of_edges(start, period)):
        return periodic_identity(history, period)
    return found


def _on_torus(start: Snapshot, generations: int, show_progress: Callable[[int], None]) -> Identity:
    if found := _as_on_the_plane(start, generations):
        return found
    search = ShiftSearch(State.load(start, choose_backend("auto")))
    early = search.early_return(generations)
    if ship := _spaceship(early):
        return ship
    found = _run_to_cycle(start, generations, show_progress)
    if early or found.kind not in ("oscillator", "unknown"):
        return found
    # A slow ship looks like an oscillator if it finished a lap, and is unknown if it did not.
    return _spaceship(search.late_return(found.period or generations, show_progress)) or found


def _spaceship(found: Return | None) -> Identity | None:
    if not found or not (found.dx or found.dy):
        return None
    period, dx, dy = found
    return Identity("spaceship", period, [dx, dy], speed_of(dx, dy, period))


def _run_to_cycle(
    start: Snapshot, generations: int, show_progress: Callable[[int], None]
) -> Identity:
    """Run the grid until it repeats exactly."""
    state = State.load(start, choose_backend("auto"))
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


def _history_clear_of_edges(periodic: Snapshot, period: int) -> History | None:
    """Return a periodic grid's history on the plane, or None if its dead edges affect it."""
    if periodic.game.rule.has_b0 or period > LONGEST_CODED_PERIOD:
        return None
    history = History(periodic.quadtree(), periodic.game.rule)
    grid = Box(0, 0, *size_of(periodic.grid))
    stays_inside = all(grid.holds(colony.live_box()) for colony in history.each(1, period + 1))
    return history if stays_inside else None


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
    """Count the objects, unless one has no apgcode: it circles the torus, or needs a dead edge."""
    rule, size, span = settled.game.rule, size_of(settled.grid), gcd(period, LONGEST_SPAN)
    if rule.has_b0 or span * settled.grid.population() > MAX_CELL_STEPS:
        return None
    wraps = settled.game.boundary == "torus"
    if not wraps and not _history_clear_of_edges(settled, period):
        return None

    def wrapped_around(cell: Cell) -> list[Cell]:
        return [(x % size.width, y % size.height) for x, y in around(cell)]

    parts = Parts(points_of(settled.quadtree()), rule, wrapped_around if wraps else around)
    parts.play(span)
    objects: list[Object] = []
    for part in parts.as_sets():
        found = as_object(_unwrapped(part, size) if wraps else part, rule, LONGEST_SPAN)
        if not found or (wraps and found.reach().size.capped(size) != found.reach().size):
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
