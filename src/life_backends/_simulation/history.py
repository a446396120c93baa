"""Record every generation of a run, or every generation's population, as one array."""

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
from .._core.quadtree import Integers, PlaneGrid
from .._core.snapshot import Snapshot
from .._system.errors import TooLarge
from .._system.resources import require_memory
from .state import State, Stepper

MAX_UPDATES_PER_CALL = 1 << 31  # Ctrl-C is checked between calls of the backend
MAX_CELLS_PER_BATCH = 1 << 24  # of frames on the plane that have not been cropped yet
SECONDS_TO_ESTIMATE = 0.5  # spent measuring a run that is too large, for the error message
STRIDE = 16  # generations between two measurements of how far a pattern has spread


def record_frames(
    state: State, generations: int, stepper: Stepper, grid_spec: BackendSpec
) -> Cells:
    """Advance `state`, and return its first generation and each later one as a 3-D array.

    On the plane, the frames are computed on a finite grid, with the backend `grid_spec`.
    """
    if isinstance(state.colony, PlaneColony):
        return _frames_on_plane(state, generations, stepper, grid_spec)
    width, height = size_of(state.colony)
    _require_memory_for_record(generations, width * height)
    frames = np.empty((generations + 1, height, width), np.uint8)
    frames[0] = state.colony.to_array()
    recorded = _record_natively(state, generations, stepper, frames, None)
    for done in range(recorded, generations):
        stepper.advance_to(state, state.generation + 1)
        for top, band in state.colony.bands():
            frames[done + 1, top : top + len(band)] = unpack(band, width)
    return frames


def record_populations(state: State, generations: int, stepper: Stepper) -> Integers:
    """Advance `state`, and return the number of live cells at first and after each generation."""
    _require_memory_for_record(generations, 8)
    populations = np.empty(generations + 1, np.int64)
    if (first := state.colony.population()) >= 1 << 60:  # a macrocell file can hold that many cells
        populations = populations.astype(object)
    populations[0] = first
    recorded = _record_natively(state, generations, stepper, None, populations)
    for done in range(recorded, generations):
        stepper.advance_to(state, state.generation + 1)
        populations[done + 1] = state.colony.population()
    return populations


def _record_natively(
    state: State,
    generations: int,
    stepper: Stepper,
    frames: Cells | None,
    populations: Integers | None,
) -> int:
    """Advance `state`, and let the backend's own code record each generation in the given arrays.

    The cells after n generations go to `frames[n]`, and their live count to `populations[n]`.
    Either array may be None, and index 0 is left to the caller. Return `generations`, or 0 without
    advancing if the backend cannot record.
    """
    colony = state.colony
    if not (
        isinstance(colony, StepsArrays) and isinstance(colony, Backend) and colony.can_record()
    ):
        return 0
    batch_size = max(MAX_UPDATES_PER_CALL // (max(colony.width, 64) * colony.height), 1)
    for done in range(0, generations, batch_size):
        stepper.ctrl_c.check()
        count = min(batch_size, generations - done)
        part = slice(done + 1, done + 1 + count)
        assert isinstance(state.colony, StepsArrays)
        later = state.colony.record(
            count,
            None if frames is None else frames[part],
            None if populations is None else populations[part],
        )
        if state.monitor:  # the monitor must see the grid advance
            stepper.advance_to(state, state.generation + count)
        else:
            state.colony, state.generation = later, state.generation + count
            state.loaded_from = None
    return generations


def _frames_on_plane(state: State, generations: int, stepper: Stepper, spec: BackendSpec) -> Cells:
    """Advance a pattern on the plane, and return its generations as a [frame, row, column] array.

    The frames are computed by the backend `spec`, on a grid so large that no live cell leaves it.
    They are then cropped to the smallest rectangle that holds the live cells of all frames.
    """
    end = state.generation + generations
    if not (reach := _reach_of_run(state, generations, stepper)):
        _require_memory_for_record(generations, 1)
        stepper.advance_to(state, end)
        return np.zeros((generations + 1, 0, 0), np.uint8)
    start = Snapshot(PlaneGrid(state.quadtree(), reach), Game(state.colony.rule, "dead"))
    on_grid = State.load(start, spec)
    batch_size = max(MAX_CELLS_PER_BATCH // math.prod(reach.size), 1)
    # The final size is not known yet, so each batch of frames is kept cropped and packed.
    batches: list[tuple[int, Box, Packed]] = []
    for first in range(0, generations or 1, batch_size):
        frames = record_frames(on_grid, min(batch_size, generations - first), stepper, spec)
        if box := box_of(pack(frames.max(axis=0))):
            batches.append((first, box, np.packbits(frames[:, *_slices(box)], axis=2)))
    used = reduce(Box.union, (box for _, box, _ in batches))
    _require_memory_for_record(generations, math.prod(used.size))
    frames = np.zeros((generations + 1, used.size.height, used.size.width), np.uint8)
    for first, box, packed in batches:
        place = frames[first : first + len(packed), *_slices(box.moved(-used.left, -used.top))]
        place[:] = np.unpackbits(packed, axis=2, count=box.size.width)
    stepper.advance_to(state, end)
    return frames


def _reach_of_run(state: State, generations: int, stepper: Stepper) -> Box | None:
    """Return a box that holds every generation of a run on the plane, without advancing `state`.

    Return None if no cell is live. Raise `TooLarge` if the run's frames would not fit in memory.
    """
    probe, end = replace(state.copy(), chooser=None), state.generation + generations
    if not (seen := state.box_on_plane()):
        return None
    reach = seen
    while box := probe.box_on_plane():
        seen = seen.union(box)
        try:
            _require_memory_for_record(generations, math.prod(seen.size))
        except TooLarge:
            size = _estimate_reach(seen, probe, end, stepper).size
            _require_memory_for_record(generations, math.prod(size), f", each at least {size},")
            raise
        if not (stride := min(STRIDE, end - probe.generation)):
            break
        reach = box.grown(stride).union(reach)
        stepper.advance_to(probe, probe.generation + stride)
    return reach


def _estimate_reach(seen: Box, probe: State, end: int, stepper: Stepper) -> Box:
    """Estimate the rectangle that a pattern on the plane covers up to the generation `end`.

    `seen` is the rectangle covered so far. `probe`, a disposable copy of the simulation, is
    advanced for about half a second at most, so the estimate may be too small. The result lets an
    error message say roughly how much memory a recording of the whole run would need.
    """
    deadline = stepper.clock() + SECONDS_TO_ESTIMATE
    with suppress(TooLarge):
        while probe.generation < end and stepper.clock() < deadline:
            stepper.advance_chunk(probe, end)
            seen = seen.union(probe.box_on_plane())
    return seen


def _slices(box: Box) -> tuple[slice, slice]:
    return slice(box.top, box.bottom), slice(box.left, box.right)


def _require_memory_for_record(generations: int, bytes_each: int, detail: str = "") -> None:
    """Raise `TooLarge` unless `generations + 1` items of `bytes_each` bytes fit in memory.

    `detail` is added to the error message, after the number of generations.
    """
    what = f"a record of {generations:,} generations{detail}"
    require_memory((generations + 1) * bytes_each, what, "ask for fewer at a time")
