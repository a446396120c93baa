"""Makes a backend of a plain function, `step(cells)` or `step(cells, rule, boundary)`."""

import copy
import inspect
import re
from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np

from .._spec.game import Boundary
from .._spec.grid import Cells, Grid, Packed, pack
from .._spec.rule import CONWAY
from .._system.errors import BackendFault, LifeError, Unsupported, one_line
from .base import Backend, checked_output

LIST_ANNOTATION = re.compile(r"['\"]?(<class '|typing\.)?list\b", re.IGNORECASE)


class FunctionBackend(Backend):
    _bytes_per_cell = 12
    _copies_are_free = True
    _function: ClassVar[Callable[..., object]]
    _takes_lists: ClassVar[bool]
    _only_boundary: ClassVar[Boundary | None]  # None if the function is told the game

    def load(self, start: Grid) -> None:
        only = self._only_boundary
        if only and (self.rule, self.boundary) != (CONWAY, only):
            raise Unsupported(
                f"a function of one argument plays B3/S23 with the {only} boundary; for others, "
                "write step(cells, rule, boundary), or pass --boundary torus if it wraps"
            )
        self._cells = start.to_array()

    def advance(self, generations: int) -> None:
        game = () if self._only_boundary else (self.rule, self.boundary)
        for _ in range(generations):
            cells = self._cells.tolist() if self._takes_lists else self._cells.copy()
            try:
                result = type(self)._function(cells, *game)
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

    @classmethod
    def describe(cls) -> str:
        return "a function of lists" if cls._takes_lists else "a function of arrays"


def backend_for(function: Callable[..., object], boundary: Boundary, lists: bool) -> type[Backend]:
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
    return FunctionBackend._variant(
        _function=staticmethod(function),
        _takes_lists=lists or _annotated_as_list(function, parameters[0]),
        _only_boundary=None if takes_game else boundary,
    )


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
