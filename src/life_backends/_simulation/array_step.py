"""A few generations of an array, without the cost of making a colony."""

from functools import lru_cache

import numpy as np

from .._backends.registry import BUILT_IN
from .._backends.spec import choose
from .._backends.traits import ArrayStep
from .._spec.game import Game
from .._spec.grid import LONGEST_SIDE, Cells, checked_cells
from .._system.errors import LifeError

MOST_GENERATIONS = 4  # for more, packing the cells into bits is repaid
MOST_CELLS = LONGEST_SIDE  # so that no limit on a grid's size needs checking


def stepped(cells: object, generations: object, game: Game, backend: object) -> Cells | None:
    """None if this is not the way to do it, or anything is amiss; the usual way says what."""
    if type(cells) is not np.ndarray or cells.ndim != 2 or not 0 < cells.size <= MOST_CELLS:
        return None
    if type(generations) is not int or not 0 < generations <= MOST_GENERATIONS:
        return None
    if not isinstance(backend, str):
        return None
    try:
        if not (step := _step_for(game, backend)):
            return None
        is_bytes = cells.dtype.char in "B?"
        grid: Cells | None = np.ascontiguousarray(cells if is_bytes else checked_cells(cells))
    except LifeError:
        return None
    while generations and grid is not None:
        grid, generations = step(grid.view(np.uint8)), generations - 1
    return grid


@lru_cache(64)
def _step_for(game: Game, backend: str) -> ArrayStep | None:
    if backend != "auto" and backend.partition(":")[0] not in BUILT_IN:
        return None  # someone's own code is loaded only the usual way
    traits = choose(backend).traits
    return traits.array_step(game) if traits.array_step and game.boundary != "plane" else None
