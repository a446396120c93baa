"""Every generation of a run, or every generation's population, as one array."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import reduce

import numpy as np

from .._backends.spec import BackendSpec
from .._core.backend import Backend, PlaneColony
from .._core.capabilities import StepsArrays
from .._core.game import Game
from .._core.grid import Box, Cells, Packed, box_of, pack, size_of, unpack
from .._core.plane import PlaneGrid
from .._core.quadtree import Integers
from .._core.snapshot import Snapshot
from .._system.errors import TooLarge
from .._system.resources import require_memory
from .state import State, Stepper

UPDATES_AT_ONCE = 1 << 31
CELLS_AT_ONCE = 1 << 24
SECONDS_TO_ESTIMATE = 0.5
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
        stepper.advance_to(state, state.generation + 1)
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
        stepper.advance_to(state, state.generation + 1)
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
        isinstance(colony, StepsArrays) and isinstance(colony, Backend) and colony.can_record()
    ):
        return 0
    at_once = max(UPDATES_AT_ONCE // (max(colony.width, 64) * colony.height), 1)
    for done in range(0, generations, at_once):
        stepper.ctrl_c.check()
        count = min(at_once, generations - done)
        part = slice(done + 1, done + 1 + count)
        assert isinstance(state.colony, StepsArrays)
        later = state.colony.recorded(
            count,
            None if frames is None else frames[part],
            None if populations is None else populations[part],
        )
        if state.edge_watch and not state.edge_watch.is_over:  # it must see them played
            stepper.advance_to(state, state.generation + count)
        else:
            state.colony, state.generation = later, state.generation + count
            state.loaded_from = None
    return generations


def _frames_on_plane(state: State, generations: int, stepper: Stepper, spec: BackendSpec) -> Cells:
    """Record the run on a grid that no cell leaves, and crop the frames to the cells used."""
    end = state.generation + generations
    if not (reach := _reach_of_run(state, generations, stepper)):
        _require_room(generations, 1)
        stepper.advance_to(state, end)
        return np.zeros((generations + 1, 0, 0), np.uint8)
    start = Snapshot(PlaneGrid(state.quadtree(), reach), Game(state.colony.rule, "dead"))
    on_grid, at_once = State.load(start, spec), max(CELLS_AT_ONCE // math.prod(reach.size), 1)
    # The final size is not known yet, so each batch of frames waits cropped and packed.
    batches: list[tuple[int, Box, Packed]] = []
    for first in range(0, generations or 1, at_once):
        frames = frames_of(on_grid, min(at_once, generations - first), stepper, spec)
        if box := box_of(pack(frames.max(axis=0))):
            batches.append((first, box, np.packbits(frames[:, *_slices(box)], axis=2)))
    used = reduce(Box.joined, (box for _, box, _ in batches))
    _require_room(generations, math.prod(used.size))
    frames = np.zeros((generations + 1, used.size.height, used.size.width), np.uint8)
    for first, box, packed in batches:
        place = frames[first : first + len(packed), *_slices(box.moved(-used.left, -used.top))]
        place[:] = np.unpackbits(packed, axis=2, count=box.size.width)
    stepper.advance_to(state, end)
    return frames


def _reach_of_run(state: State, generations: int, stepper: Stepper) -> Box | None:
    """Return a box that holds every generation of a run, or raise if its frames would not fit."""
    scout, end = replace(state.copy(), chooser=None), state.generation + generations
    if not (seen := _live_box(state)):
        return None
    reach = seen
    while box := _live_box(scout):
        seen = seen.joined(box)
        try:
            _require_room(generations, math.prod(seen.size))
        except TooLarge:
            size = _widened_by_leaps(seen, scout, end, stepper).size
            _require_room(generations, math.prod(size), f", each at least {size},")
            raise
        if not (stride := min(STRIDE, end - scout.generation)):
            break
        reach = box.grown(stride).joined(reach)
        stepper.advance_to(scout, scout.generation + stride)
    return reach


def _widened_by_leaps(seen: Box, scout: State, end: int, stepper: Stepper) -> Box:
    """Sample the rest of a run briefly, so that a refusal says how much memory it would need."""
    deadline = stepper.clock() + SECONDS_TO_ESTIMATE
    with suppress(TooLarge):
        while scout.generation < end and stepper.clock() < deadline:
            stepper.advance_chunk(scout, end)
            seen = seen.joined(_live_box(scout))
    return seen


def _live_box(state: State) -> Box | None:
    assert isinstance(state.colony, PlaneColony)
    return state.colony.live_box()


def _slices(box: Box) -> tuple[slice, slice]:
    return slice(box.top, box.bottom), slice(box.left, box.right)


def _require_room(generations: int, bytes_each: int, detail: str = "") -> None:
    what = f"a record of {generations:,} generations{detail}"
    require_memory((generations + 1) * bytes_each, what, "ask for fewer at a time")
