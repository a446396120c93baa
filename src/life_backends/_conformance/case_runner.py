"""Plays cases on the backend that is being checked, in this process or in a child."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from .._backends.spec import BackendSpec
from .._spec.grid import Cells, grid_from
from .._system.errors import BackendFault, LifeError, one_line
from .cases import Case
from .methods import check_comparing, check_reading

if TYPE_CHECKING:
    from .._system.worker import Worker

T = TypeVar("T")

CASE_SECONDS = 15
IMPORT_SECONDS = 30
SLOWEST_CELLS_A_SECOND = 20_000


@dataclass
class CaseRunner:
    """Makes every call to the backend: in the worker if there is one, and otherwise here."""

    spec: BackendSpec
    worker: "Worker | None" = None
    timeout: float = CASE_SECONDS

    def describe(self) -> str:
        return self._call(BackendSpec.describe, seconds=max(self.timeout, IMPORT_SECONDS))

    def could_take_lists(self) -> bool:
        return self._call(_could_take_lists, seconds=max(self.timeout, IMPORT_SECONDS))

    def play(self, case: Case) -> list[Cells]:
        """The grid after each call. Raises BackendFault or Unsupported."""
        seconds = self.timeout + case.cells.size * sum(case.calls) / SLOWEST_CELLS_A_SECOND
        return self._call(_play, case, seconds=seconds)

    def _call(self, function: Callable[..., T], *arguments: object, seconds: float) -> T:
        if self.worker:
            return self.worker.call(function, self.spec, *arguments, timeout=seconds)
        return function(self.spec, *arguments)


def _could_take_lists(spec: BackendSpec) -> bool:
    return spec.traits.could_take_lists


def _play(spec: BackendSpec, case: Case) -> list[Cells]:
    try:
        colony = spec.load(grid_from(case.cells), case.game)
        frames = []
        for generations in case.calls:
            if case.with_others:
                spec.load(grid_from(1 - case.cells), case.game).advance(1)
                colony.copy().advance(1)
            colony.advance(generations)
            frames.append(cells := colony.to_array())
            check_reading(colony, cells)
            # If the cells are wrong, that is the finding, and not what follows from it.
            if case.with_others and any(np.array_equal(cells, right) for right in case.expected()):
                check_comparing(spec, case.game, colony, cells)
        return frames
    except LifeError:
        raise
    except (Exception, SystemExit) as error:
        raise BackendFault(f"raised {one_line(error)}") from error
