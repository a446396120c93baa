"""Every generation of a run, or every generation's population, as one array."""

import math
from dataclasses import replace

import numpy as np

from .._backends.abilities import PlaysArrays
from .._backends.base import Backend, PlaneColony
from .._backends.choice import BackendSpec
from .._spec.game import Game
from .._spec.grid import Box, Cells, size_of, unpack
from .._spec.plane import PlaneGrid
from .._spec.quadtree import Integers
from .._spec.snapshot import Snapshot
from .._system.resources import require_memory
from .state import State, Stepper

UPDATES_AT_ONCE = 1 << 31
STRIDE = 16  # generations, between looks at how far a colony on the plane has spread


def frames_of(state: State, generations: int, stepper: Stepper, grid_spec: BackendSpec) -> Cells:
    """Plays. On the plane, the frames are worked out on a grid of `grid_spec`."""
    if isinstance(state.colony, PlaneColony):
        return _frames_on_plane(state, generations, stepper, grid_spec)
    width, height = size_of(state.colony)
    _require_room(generations, width * height)
    frames = np.empty((generations + 1, height, width), np.uint8)
    frames[0] = state.colony.to_array()
    for done in range(_record_at_once(state, generations, stepper, frames, None), generations):
        stepper.play_to(state, state.generation + 1)
        for top, band in state.colony.bands():
            frames[done + 1, top : top + len(band)] = unpack(band, width)
    return frames


def populations_of(state: State, generations: int, stepper: Stepper) -> Integers:
    """Plays."""
    _require_room(generations, 8)
    populations = np.empty(generations + 1, np.int64)
    if (first := state.colony.population()) >= 1 << 60:  # a macrocell file can hold that many
        populations = populations.astype(object)
    populations[0] = first
    for done in range(_record_at_once(state, generations, stepper, None, populations), generations):
        stepper.play_to(state, state.generation + 1)
        populations[done + 1] = state.colony.population()
    return populations


def _record_at_once(
    state: State,
    generations: int,
    stepper: Stepper,
    frames: Cells | None,
    populations: Integers | None,
) -> int:
    """Returns how many generations it has played and recorded: all, or none."""
    colony = state.colony
    if not (
        isinstance(colony, PlaysArrays) and isinstance(colony, Backend) and colony.can_record()
    ):
        return 0
    at_once = max(UPDATES_AT_ONCE // (max(colony.width, 64) * colony.height), 1)
    for done in range(0, generations, at_once):
        stepper.ctrl_c.check()
        count = min(at_once, generations - done)
        part = slice(done + 1, done + 1 + count)
        assert isinstance(state.colony, PlaysArrays)
        later = state.colony.recorded(
            count,
            None if frames is None else frames[part],
            None if populations is None else populations[part],
        )
        if state.edge_watch and not state.edge_watch.is_over:  # it must see them played
            stepper.play_to(state, state.generation + count)
        else:
            state.colony, state.generation, state.reload = later, state.generation + count, None
    return generations


def _frames_on_plane(state: State, generations: int, stepper: Stepper, spec: BackendSpec) -> Cells:
    """No cell gets outside the reach that is found first, so dead edges there change nothing."""
    start, end = state.quadtree(), state.generation + generations
    if not (reach := start.box):
        _require_room(generations, 1)
        stepper.play_to(state, end)
        return np.zeros((generations + 1, 0, 0), np.uint8)
    scout = replace(state.copy(), chooser=None)
    while True:
        _require_room(generations, 2 * math.prod(reach.size))  # they are cropped into a copy
        assert isinstance(scout.colony, PlaneColony)
        if scout.generation == end or not (box := scout.colony.live_box()):
            break
        stride = min(STRIDE, end - scout.generation)
        reach = reach.joined(box.grown(stride))
        stepper.play_to(scout, scout.generation + stride)
    on_grid = Snapshot(PlaneGrid(start, reach), Game(state.colony.rule, "dead"))
    frames = frames_of(State.load(on_grid, spec), generations, stepper, spec)
    stepper.play_to(state, end)
    used = _box_of(frames.max(axis=0))
    return np.ascontiguousarray(frames[:, used.top : used.bottom, used.left : used.right])


def _box_of(cells: Cells) -> Box:
    rows, columns = (np.flatnonzero(cells.max(axis=axis)) for axis in (1, 0))
    return Box(columns[0], rows[0], columns[-1] + 1, rows[-1] + 1)


def _require_room(generations: int, bytes_each: int) -> None:
    what = f"a record of {generations:,} generations"
    require_memory((generations + 1) * bytes_each, what, "ask for fewer at a time")
