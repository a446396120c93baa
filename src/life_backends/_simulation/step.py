"""`life.step`."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import overload

import numpy as np
import numpy.typing as npt

from .._backends.registry import BackendLike, built_in, resolve_auto
from .._backends.spec import choose_backend
from .._core.arguments import checked_generations, checked_threads
from .._core.capabilities import QuickWhenSmall
from .._core.game import LIFE, Game, Rule, parse_boundary
from .._core.grid import MAX_SIDE, Cells, checked_cells
from .._system.errors import LifeError
from .._system.files import PathLike
from .simulation import Simulation
from .stacks import is_a_stack, step_stack
from .start import HoldsCells, Start, StartLike, start_from


@overload
def step(  # type: ignore[overload-overlap]  # a Start is also array-like
    cells: HoldsCells | PathLike,
    generations: int = ...,
    *,
    rule: str | None = ...,
    boundary: str | None = ...,
    backend: BackendLike = ...,
    threads: int | None = ...,
) -> Start: ...
@overload
def step(
    cells: npt.ArrayLike,
    generations: int = ...,
    *,
    rule: str | None = ...,
    boundary: str | None = ...,
    backend: BackendLike = ...,
    threads: int | None = ...,
) -> Cells: ...
def step(
    cells: StartLike,
    generations: int = 1,
    *,
    rule: str | None = None,
    boundary: str | None = None,
    backend: BackendLike = "auto",
    threads: int | None = None,
) -> Cells | Start:
    """Return the cells after this many generations, without changing the argument.

    An array or a list of lists gives a new uint8 array, and an array with more than two axes is a
    stack of grids. A `Start`, a `Simulation`, or a pattern's name or path gives a `Start`, which
    keeps the rule, boundary and position. `rule` and `boundary` default to the start's own. For an
    array they default to B3/S23 and "dead".
    """
    if type(generations) is not int:
        generations = checked_generations(generations)
    threads = threads if threads is None else checked_threads(threads)
    if type(cells) is np.ndarray:
        game = LIFE if rule is None and boundary is None else _game_asked(rule, boundary)
        if game and (after := _step_array(cells, generations, game, backend, threads)) is not None:
            return after
    if is_a_stack(cells):
        return step_stack(cells, generations, rule, boundary, backend, threads)
    simulation = Simulation(cells, rule=rule, boundary=boundary, backend=backend, threads=threads)
    simulation.advance(generations)
    if isinstance(cells, HoldsCells | str | os.PathLike):
        return start_from(simulation)
    return simulation.to_array()


# The rest is a shortcut for small arrays. Wherever it gives None, a simulation takes over, and
# says what is amiss if anything is.


def _step_array(
    cells: Cells, generations: int, game: Game, backend: BackendLike, threads: int | None
) -> Cells | None:
    if cells.ndim != 2 or not 0 < cells.size <= MAX_SIDE or generations < 1:
        return None
    if game.boundary == "plane" or not isinstance(backend, str):
        return None
    if not (step_array := _step_array_of(backend)):
        return None
    if cells.dtype.char != "B":
        try:
            cells = (cells if cells.dtype.char == "?" else checked_cells(cells)).view(np.uint8)
        except LifeError:
            return None
    return step_array(np.ascontiguousarray(cells), generations, game, threads)


def _game_asked(rule: str | None, boundary: str | None) -> Game | None:
    return _parsed(
        str(LIFE.rule if rule is None else rule),
        str(LIFE.boundary if boundary is None else boundary),
    )


@lru_cache(64)
def _parsed(rule: str, boundary: str) -> Game | None:
    """None for a mistake, or for a rule that names a grid."""
    with suppress(LifeError):
        return Game(Rule(rule), parse_boundary(boundary) or "dead")
    return None


@lru_cache(64)
def _step_array_of(name: str) -> Callable[[Cells, int, Game, int | None], Cells | None] | None:
    if not built_in(resolve_auto(name)):  # someone's own code is loaded only by a simulation
        return None
    backend = choose_backend(name).backend
    return backend.step_array if issubclass(backend, QuickWhenSmall) else None
