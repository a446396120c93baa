"""The implementation under test, in this process or in a child."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._backends.base import Backend
from .._backends.registry import BackendLike, Choice, resolve
from .._spec.game import Boundary
from .._spec.grid import Cells, grid_from
from .._spec.oracle import expected_after
from .._system.errors import BackendFault, LifeError, WrongOutput, one_line
from .cases import Case

if TYPE_CHECKING:
    from .._system.worker import Worker

CASE_SECONDS = 15
IMPORT_SECONDS = 30
SLOWEST_CELLS_A_SECOND = 20_000


class BackendSpec(NamedTuple):
    """All that `resolve` needs to find a backend."""

    backend: BackendLike
    boundary: Boundary | None = None
    lists: bool = False


@dataclass
class CaseRunner:
    """With a worker, the backend must be named by a string."""

    spec: BackendSpec
    worker: "Worker | None" = None
    timeout: float = CASE_SECONDS

    def __post_init__(self) -> None:
        self._choice = None if self.worker else resolve(*self.spec)

    def describe(self) -> str:
        if self.worker:
            return self.worker.call(_describe, self.spec, timeout=max(self.timeout, IMPORT_SECONDS))
        assert self._choice
        return self._choice.description

    def play(self, case: Case) -> list[Cells]:
        """The grid after each call. Raises BackendFault or Unsupported."""
        if self.worker:
            seconds = self.timeout + case.cells.size * sum(case.calls) / SLOWEST_CELLS_A_SECOND
            return self.worker.call(_play_named, self.spec, case, timeout=seconds)
        assert self._choice
        return _play(self._choice, case)


resolved = cache(resolve)
"""A child finds its backend once."""


def _describe(spec: BackendSpec) -> str:
    return resolved(*spec).description


def _play_named(spec: BackendSpec, case: Case) -> list[Cells]:
    return _play(resolved(*spec), case)


def _play(choice: Choice, case: Case) -> list[Cells]:
    try:
        colony = choice.load(grid_from(case.cells), case.rule, case.boundary)
        frames = []
        for generations in case.calls:
            if case.with_others:
                choice.load(grid_from(1 - case.cells), case.rule, case.boundary).advance(1)
                colony.copy().advance(1)
            colony.advance(generations)
            frames.append(colony.to_array())
            _check_answers(colony, frames[-1], case)
        return frames
    except LifeError:
        raise
    except (Exception, SystemExit) as error:
        raise BackendFault(f"raised {one_line(error)}") from error


def _check_answers(colony: Backend, cells: Cells, case: Case) -> None:
    """The methods that a backend may override must agree with its cells."""
    if (population := colony.population()) != np.count_nonzero(cells):
        raise WrongOutput(
            f"gave {population} from population(), for {np.count_nonzero(cells)} cells"
        )
    if not case.with_others or not any(np.array_equal(cells, right) for right in case.expected()):
        return
    altered = cells.copy()
    altered[-1, -1] ^= 1
    twin, other = (
        type(colony)(grid_from(c), case.rule, case.boundary, 1) for c in (cells, altered)
    )
    if not np.array_equal(colony.to_array(), cells):
        raise WrongOutput("let its cells change when another colony was loaded")
    is_still = np.array_equal(cells, expected_after(cells, 1, case.rule, case.boundary))
    for method, is_right in {
        "equals": colony.equals(twin) and not colony.equals(other),
        "fingerprint": colony.fingerprint() == twin.fingerprint(),
        "copy": np.array_equal(colony.copy().to_array(), cells),
        "is_still": colony.is_still() == is_still,
    }.items():
        if not is_right:
            raise WrongOutput(f"gave the wrong answer from {method}()")
