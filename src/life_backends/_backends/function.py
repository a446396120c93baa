"""Makes a backend of a plain function, `step(cells)` or `step(cells, rule, boundary)`."""

import inspect
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from .._spec.game import Boundary, Game
from .._spec.grid import Cells
from .._spec.rule import CONWAY
from .._system.audience import option
from .._system.errors import BackendFault, LifeError, Unsupported, one_line
from .arrays import ArrayBackend
from .base import checked_output
from .stopwatch import call_timed
from .traits import Traits, bytes_per_cell

LIST_ANNOTATION = re.compile(r"['\"]?(<class '|typing\.)?list\b", re.IGNORECASE)


def traits(function: Callable[..., object], boundary: Boundary, lists: bool) -> Traits:
    """`boundary` is the one that the function plays, if it has no parameter to be told by."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # compiled functions may not tell
        signature = inspect.signature(lambda cells: cells)
    parameters = list(signature.parameters.values())
    names = [parameter.name for parameter in parameters]
    # Optional parameters are the function's own business, unless they are named as ours.
    takes_game = _accepts(signature, 3) and (
        not _accepts(signature, 1) or names[1:3] == ["rule", "boundary"]
    )
    if not takes_game and not _accepts(signature, 1):
        raise LifeError(
            f"the function takes ({', '.join(names)}); "
            "it must be step(cells) or step(cells, rule, boundary)"
        )
    takes_lists = lists or _annotated_as_list(function, parameters[0])

    def play(cells: Cells, generations: int, game: Game) -> Cells:
        for _ in range(generations):
            own_cells = cells.tolist() if takes_lists else cells.copy()
            try:
                result = call_timed(function, own_cells, *(game if takes_game else ()))
                if hasattr(result, "__array__") and not isinstance(result, np.ndarray | list):
                    result = call_timed(np.asarray, result)  # a device may still be at work on it
            except Unsupported:
                raise
            except (Exception, SystemExit) as error:
                raise BackendFault(f"raised {one_line(error)}") from error
            cells = _checked(result, *cells.shape)
        return cells

    declared = Traits(
        partial(ArrayBackend, play=play),
        "a function of lists" if takes_lists else "a function of arrays",
        bytes_per_cell(12),
        boundaries=("dead", "torus"),
        copies_are_free=True,
        uses_stopwatch=True,
        could_take_lists=not takes_lists,
    )
    if takes_game:
        return declared
    refusal = (
        f"a function of one argument plays B3/S23 with the {boundary} boundary; for others, "
        f"write step(cells, rule, boundary), or pass {option('boundary', 'torus')} if it wraps"
    )
    return replace(declared, boundaries=(boundary,), only_rule=CONWAY, refusal=refusal)


def _checked(result: object, height: int, width: int) -> Cells:
    """The usual result is recognised first, so that checking adds little to a timing."""
    if (
        type(result) is np.ndarray
        and result.shape == (height, width)
        and result.dtype in (np.uint8, np.bool_)
        and result.view(np.uint8).max() <= 1
    ):
        return result.astype(np.uint8, order="C")
    return checked_output(result, width, height).to_array()


def _accepts(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*range(count))
    except TypeError:
        return False
    return True


def _annotated_as_list(function: Callable[..., object], parameter: inspect.Parameter) -> bool:
    annotation = parameter.annotation
    if isinstance(annotation, str):  # postponed, and perhaps the name of an alias
        annotation = getattr(function, "__globals__", {}).get(annotation, annotation)
    annotation = getattr(annotation, "__value__", annotation)  # an alias made by `type`
    return bool(LIST_ANNOTATION.match(str(annotation)))
