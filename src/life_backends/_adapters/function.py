"""Makes a backend of a plain function, `step(cells)` or `step(cells, rule, boundary)`."""

import inspect
import re
from collections.abc import Callable

import numpy as np

from .._core.backend import Backend, checked_output, subclass_with
from .._core.game import CONWAY, Boundary
from .._core.grid import Cells, Grid
from .._system.errors import LifeError, Unsupported, to_backend_error
from .._system.messages import option
from .base import ArrayBackend, SelfTimed, call_timed

LIST_ANNOTATION = re.compile(r"['\"]?(<class '|typing\.)?list\b", re.IGNORECASE)


class FunctionBackend(ArrayBackend, SelfTimed):
    """Calls the function once for each generation."""

    function: Callable[..., object]
    takes_lists: bool
    only_boundary: Boundary | None
    """The one that it plays, if it has no parameter to be told by."""
    bytes_per_cell = 12

    @classmethod
    def describe(cls) -> str:
        return "a function of lists" if cls.takes_lists else "a function of arrays"

    def load(self, start: Grid) -> None:
        if self.only_boundary and (self.rule, self.boundary) != (CONWAY, self.only_boundary):
            raise Unsupported(
                f"a function of one argument plays B3/S23 with the {self.only_boundary} boundary; "
                "for others, write step(cells, rule, boundary), or pass "
                f"{option('boundary', 'torus')} if it wraps"
            )
        super().load(start)

    def advance(self, generations: int) -> None:
        game = () if self.only_boundary else (self.rule, self.boundary)
        for _ in range(generations):
            cells = SelfTimed.vary(self.array) if SelfTimed.vary else self.array
            own_cells = cells.tolist() if self.takes_lists else cells.copy()
            try:
                result = call_timed(self.function, own_cells, *game)
                if hasattr(result, "__array__") and not isinstance(result, np.ndarray | list):
                    result = call_timed(np.asarray, result)  # a device may still be at work on it
            except Unsupported:
                raise
            except (Exception, SystemExit) as error:
                raise to_backend_error(error) from error
            self.array = _checked(result, self.height, self.width)


def backend_of(function: Callable[..., object], boundary: Boundary, lists: bool) -> type[Backend]:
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
    boundaries = getattr(function, "boundaries", Backend.boundaries)
    if boundary not in boundaries:  # it has declared the one that it plays
        boundary = "torus" if boundary == "dead" else "dead"
    return subclass_with(
        FunctionBackend,
        function=staticmethod(function),
        takes_lists=lists or _annotated_as_list(function, parameters[0]),
        only_boundary=None if takes_game else boundary,
        boundaries=boundaries,
        families=getattr(function, "families", Backend.families),
    )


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
