"""Makes a backend of a plain function, `step(cells)` or `step(cells, rule, boundary)`."""

import copy
import inspect
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np

from .._spec.game import Boundary
from .._spec.grid import Cells, Grid, Packed, pack
from .._spec.rule import CONWAY, Rule
from .._system.errors import BackendFault, LifeError, Unsupported, one_line
from .base import Backend, checked_output
from .traits import Traits, bytes_per_cell

Step = Callable[[Cells, Rule, Boundary], object]

LIST_ANNOTATION = re.compile(r"['\"]?(<class '|typing\.)?list\b", re.IGNORECASE)


class FunctionBackend(Backend):
    """A colony in an array, which a user's function turns into the next."""

    def __init__(
        self, start: Grid, rule: Rule, boundary: Boundary, threads: int, step: Step
    ) -> None:
        self._step = step
        super().__init__(start, rule, boundary, threads)

    def load(self, start: Grid) -> None:
        self._cells = start.to_array()

    def advance(self, generations: int) -> None:
        for _ in range(generations):
            try:
                result = self._step(self._cells, self.rule, self.boundary)
            except Unsupported:
                raise
            except (Exception, SystemExit) as error:
                raise BackendFault(f"raised {one_line(error)}") from error
            self._cells = self._checked(result)

    def _checked(self, result: object) -> Cells:
        """The usual result is recognised first, so that checking adds little to a timing."""
        if (
            type(result) is np.ndarray
            and result.shape == self._cells.shape
            and result.dtype in (np.uint8, np.bool_)
            and result.view(np.uint8).max() <= 1
        ):
            return result.astype(np.uint8, order="C")
        return checked_output(result, self.width, self.height).to_array()

    def rows(self, top: int, bottom: int) -> Packed:
        return pack(self._cells[top:bottom])

    def copy(self) -> Self:
        return copy.copy(self)  # the function only ever sees copies of the array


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

    def step(cells: Cells, *game: str) -> object:
        own_cells = cells.tolist() if takes_lists else cells.copy()
        return function(own_cells, *game) if takes_game else function(own_cells)

    declared = Traits(
        partial(FunctionBackend, step=step),
        "a function of lists" if takes_lists else "a function of arrays",
        bytes_per_cell(12),
        boundaries=("dead", "torus"),
        copies_are_free=True,
        could_take_lists=not takes_lists,
    )
    if takes_game:
        return declared
    refusal = (
        f"a function of one argument plays B3/S23 with the {boundary} boundary; for others, "
        "write step(cells, rule, boundary), or pass --boundary torus if it wraps"
    )
    return replace(declared, boundaries=(boundary,), only_rule=CONWAY, refusal=refusal)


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
