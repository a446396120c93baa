"""Plays cases on the backend that is being checked, in this process or in a child."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from .._backends.base import Backend
from .._backends.spec import BackendSpec
from .._spec.grid import Cells, grid_from
from .._spec.oracle import expected_after
from .._system.errors import BackendFault, LifeError, WrongAnswer, WrongOutput, one_line
from .cases import Case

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
            frames.append(colony.to_array())
            _check_answers(spec, colony, frames[-1], case)
        return frames
    except LifeError:
        raise
    except (Exception, SystemExit) as error:
        raise BackendFault(f"raised {one_line(error)}") from error


def _check_answers(spec: BackendSpec, colony: Backend, cells: Cells, case: Case) -> None:
    """The methods that a backend may override must agree with its cells."""
    if (population := colony.population()) != np.count_nonzero(cells):
        raise WrongAnswer(
            f"gave {population} from population(), for {np.count_nonzero(cells)} cells"
        )
    if not case.with_others or not any(np.array_equal(cells, right) for right in case.expected()):
        return
    altered = cells.copy()
    altered[-1, -1] ^= 1
    twin, other = (spec.load(grid_from(c), case.game) for c in (cells, altered))
    if not np.array_equal(colony.to_array(), cells):
        raise WrongOutput("let its cells change when another colony was loaded")
    is_still = np.array_equal(cells, expected_after(cells, 1, case.game))
    for method, is_right in {
        "equals": colony.equals(twin) and not colony.equals(other),
        "fingerprint": colony.fingerprint() == twin.fingerprint(),
        "copy": np.array_equal(colony.copy().to_array(), cells),
        "is_still": colony.is_still() == is_still,
    }.items():
        if not is_right:
            raise WrongAnswer(f"gave the wrong answer from {method}()")
