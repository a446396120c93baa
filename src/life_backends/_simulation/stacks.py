"""Many grids at once: `life.soups`, `life.run`, and what `life.step` does with a stack."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from .._backends.registry import BackendLike
from .._backends.spec import choose_backend
from .._core.arguments import (
    DEFAULT_GENERATIONS,
    checked_generations,
    checked_soups,
    checked_threads,
    checked_until,
)
from .._core.game import CONWAY, Game, parse_boundary
from .._core.grid import Cells, Size, checked_size
from .._core.snapshot import Until
from .._core.soup import checked_soup, stack_of_soups
from .._system.errors import LifeError, describe_error
from .._system.resources import require_memory
from .placement import asked_by_rule
from .stack_runner import Ends, StackRunner
from .start import DEFAULT_DENSITY, HoldsCells


def soups(
    count: int, width: int, height: int, density: float = DEFAULT_DENSITY, seed: int | None = None
) -> Cells:
    """Return random grids as a uint8 array of shape (count, height, width).

    Stacks with different seeds are independent. Grid i does not depend on `count`, and has the
    cells of `soup(width, height, density, seed, index=i)`.
    """
    count = checked_soups(count, least=0)
    stack = checked_soup(checked_size(width, height), density, seed)
    require_memory(count * stack.width * stack.height, "the soups", "make fewer at a time")
    return stack_of_soups(stack, range(count))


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
    stack = _as_array(grids)
    player = player_for(_size_of_each(stack), rule, boundary, backend, threads)
    ends = player.run(_flattened(stack), checked_generations(generations), checked_until(until))
    return Ends(*(part.reshape(stack.shape[:-2] + part.shape[1:]) for part in vars(ends).values()))


def step_stack(
    grids: object,
    generations: int,
    rule: str | None,
    boundary: str | None,
    backend: BackendLike,
    threads: int | None,
) -> Cells:
    stack = _as_array(grids)
    player = player_for(_size_of_each(stack), rule, boundary, backend, threads)
    return player.step(_flattened(stack), checked_generations(generations)).reshape(stack.shape)


def is_a_stack(cells: object) -> bool:
    if isinstance(cells, list | tuple) and cells:
        row = cells[0]
        is_grid = isinstance(row, HoldsCells) or getattr(row, "ndim", 0) > 1
        return is_grid or (_is_a_list(row) and len(row) > 0 and _is_a_list(row[0]))
    return getattr(cells, "ndim", 0) > 2


def _is_a_list(value: object) -> bool:
    is_sequence = isinstance(value, Sequence) and not isinstance(value, str)
    return is_sequence or getattr(value, "ndim", 0) > 0


def player_for(
    size: Size, rule: str | None, boundary: str | None, backend: BackendLike, threads: int | None
) -> StackRunner:
    asked, named_boundary = asked_by_rule(rule), parse_boundary(boundary)
    if asked.size not in (None, size):
        raise LifeError(f"the rule names a grid of {asked.size}, but these grids are {size}")
    game = Game(asked.rule or CONWAY, named_boundary or asked.boundary or "dead")
    if game.boundary == "plane":
        raise LifeError(
            "grids in a stack keep their size, so they play with dead edges or on a torus"
        )
    # A torus in the rule does not say that a plain function wraps. Only `boundary` does.
    return StackRunner(choose_backend(backend, named_boundary), game, checked_threads(threads))


def _as_array(grids: object) -> npt.NDArray[Any]:
    parts = list(_grids_in(grids))
    if any(isinstance(part, HoldsCells) for part in parts):
        raise LifeError(
            "a stack is plain cells, and would lose a start's rule and boundary; "
            "give it np.array(start), or play that with Simulation"
        )
    if any(map(np.ma.is_masked, parts)):
        raise LifeError("the array has masked cells; fill them with 0 or 1")
    try:
        stack = np.asarray(grids)
    except Exception as error:  # each array library has its own reasons, and its own errors
        raise LifeError(
            f"a stack is an array of grids of one size ({describe_error(error)})"
        ) from error
    if stack.ndim < 2:
        raise LifeError(
            f"a stack's last two axes are rows and columns; this has shape {stack.shape}"
        )
    if stack.ndim > 2 and stack.shape[-1] == 1:
        raise LifeError(
            f"a stack's last two axes are rows and columns, so shape {stack.shape} would be grids "
            f"one cell wide; if the last axis is a channel, pass cells[..., 0], which has shape "
            f"{stack.shape[:-1]}"
        )
    return stack


def _grids_in(nested: object) -> Iterator[object]:
    """All that is in lists of lists, down to the rows."""
    if isinstance(nested, list | tuple) and nested and not np.isscalar(nested[0]):
        for part in nested:
            yield from _grids_in(part)
    else:
        yield nested


def _size_of_each(stack: npt.NDArray[Any]) -> Size:
    return checked_size(stack.shape[-1], stack.shape[-2])


def _flattened(stack: npt.NDArray[Any]) -> npt.NDArray[Any]:
    return stack.reshape(-1, *stack.shape[-2:])
