"""Many grids at once: `life.soups`, `life.run`, and what `life.step` does with a stack."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from .._backends.choice import choose
from .._backends.registry import BackendLike
from .._play.stacks import Ends, StackPlayer
from .._spec.game import CONWAY, Game, Rule, parse_boundary
from .._spec.grid import Cells, checked_size
from .._spec.snapshot import Until
from .._spec.soup import checked_soup, stack_of_soups
from .._system.errors import LifeError, one_line, whole_number
from .._system.resources import require_memory
from .simulation import DEFAULT_GENERATIONS, checked_generations, checked_threads, checked_until
from .start import DEFAULT_DENSITY, HoldsCells
from .stepped import Stepped

MOST_SOUPS = 1 << 40


def soups(
    count: int, width: int, height: int, density: float = DEFAULT_DENSITY, seed: int | None = None
) -> Cells:
    """An array of (count, height, width). Grid i is `soup(width, height, density, seed + i)`."""
    count = whole_number(count, "the number of soups", 0, MOST_SOUPS)
    first = checked_soup(checked_size(width, height), density, seed)
    whole_number(first.seed + max(count - 1, 0), "the last soup's seed", 0, 2**64 - 1)
    require_memory(count * first.width * first.height, "the soups", "make them in parts")
    return stack_of_soups(first, count)


def run(
    grids: npt.ArrayLike,
    generations: int = DEFAULT_GENERATIONS,
    until: Until = "stable",
    *,
    rule: str | None = None,
    boundary: str | None = None,
    backend: BackendLike = "auto",
    threads: int | None = None,
) -> Ends:
    """Play each grid of a stack until it ends, as `Simulation.run` would.

    The last two axes are the rows and the columns. The result's arrays have the other axes.
    """
    stack, player = _as_array(grids), player_for(rule, boundary, backend, threads)
    ends = player.run(_flattened(stack), checked_generations(generations), checked_until(until))
    return Ends(*(part.reshape(stack.shape[:-2] + part.shape[1:]) for part in vars(ends).values()))


def step_stack(grids: object, generations: int, player: StackPlayer) -> Cells:
    stack = _as_array(grids)
    return player.step(_flattened(stack), checked_generations(generations)).reshape(stack.shape)


def is_a_stack(cells: object) -> bool:
    if isinstance(cells, list | tuple) and cells:
        row = cells[0]
        return getattr(row, "ndim", 0) > 1 or (_is_a_list(row) and bool(row) and _is_a_list(row[0]))
    return getattr(cells, "ndim", 0) > 2


def _is_a_list(value: object) -> bool:
    return isinstance(value, Sequence | np.ndarray) and not isinstance(value, str)


def player_for(
    rule: str | None, boundary: str | None, backend: BackendLike, threads: int | None
) -> StackPlayer:
    if (edges := parse_boundary(boundary)) == "plane":
        raise LifeError(
            "grids in a stack keep their size, so they play with dead edges or on a torus"
        )
    game = Game(CONWAY if rule is None else Rule(rule), edges or "dead")
    return StackPlayer(choose(backend, edges), game, checked_threads(threads))


def _as_array(grids: object) -> npt.NDArray[Any]:
    parts = grids if isinstance(grids, list | tuple) else [grids]
    if any(isinstance(part, HoldsCells | Stepped) for part in parts):
        raise LifeError(
            "a stack is plain cells, and would lose a start's rule and boundary; "
            "give it np.array(start), or play that with Simulation"
        )
    if np.ma.is_masked(grids):
        raise LifeError("the array has masked cells; fill them with 0 or 1")
    try:
        stack = np.asarray(grids)
    except Exception as error:  # each array library has its own reasons, and its own errors
        raise LifeError(f"a stack is an array of grids of one size ({one_line(error)})") from error
    if stack.ndim < 2:
        raise LifeError(
            f"a stack's last two axes are rows and columns; this has shape {stack.shape}"
        )
    checked_size(stack.shape[-1], stack.shape[-2])
    return stack


def _flattened(stack: npt.NDArray[Any]) -> npt.NDArray[Any]:
    return stack.reshape(-1, *stack.shape[-2:])
