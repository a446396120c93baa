"""Runs one test case on a backend, in this process or in a worker process, and compares the result.

A "colony" in this module is an instance of the backend, which holds the cells of one grid.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from .._backends.spec import BackendSpec
from .._core.backend import Backend, PlaneColony
from .._core.capabilities import SupportsPlane
from .._core.game import CONWAY, Game
from .._core.grid import Box, Cells, Size, grid_from, pack
from .._core.oracle import expected_after
from .._core.quadtree import PlaneGrid, Quadtree
from .._core.quadtree_builder import quadtree_of_grid
from .._simulation.stack_runner import StackRunner, supports_stacks
from .._system.errors import (
    BackendError,
    InconsistentMethod,
    LifeError,
    Unsupported,
    WrongOutput,
    to_backend_error,
)
from .case import Case
from .sizes import RequiredSizes

if TYPE_CHECKING:
    from .._adapters.program import Program
    from .._system.worker import Worker

T = TypeVar("T")

CASE_SECONDS = 15
IMPORT_SECONDS = 30
MIN_CELLS_PER_SECOND = 20_000  # a large case gets enough extra time to run at this speed


class BackendSummary(NamedTuple):
    """The facts about a backend that a check needs. A worker sends these in place of the class."""

    description: str = ""
    supports_plane: bool = False
    supports_stacks: bool = False
    """Whether the backend has its own way to step a 3-D array of many grids at once."""
    families: tuple[str, ...] = ()
    """The kinds of rule that the backend supports, such as "life-like" and "isotropic"."""
    program: "Program | None" = None
    """The external program that the backend launches, if there is such a program."""

    def has_features_for(self, case: Case) -> bool:
        """Return False if the case tests an optional feature that the backend does not have."""
        has_family = case.game.rule.family in ("life-like", *self.families)
        return has_family and (self.supports_stacks or not case.others_in_stack)


@dataclass(frozen=True, eq=False)
class Failure:
    """A failed case, with either the wrong grid that the backend gave or the error that it hit."""

    case: Case
    """The case. If a grid was wrong, the calls after the first wrong call are left out."""
    actual: Cells | None = None
    backend_error: BackendError | None = None
    stderr: bytes = b""

    @property
    def raised(self) -> bool:
        """Whether the backend raised or exited, as opposed to being wrong, crashing or hanging."""
        return type(self.backend_error) is BackendError and not self.backend_error.signal


@dataclass
class CaseRunner:
    """Makes every call to the backend under test: in `worker` if that is given, otherwise here."""

    spec: BackendSpec
    worker: "Worker | None" = None
    timeout: float = CASE_SECONDS
    """The seconds allowed for a small case in a worker. A large case gets longer."""
    only_size: Size | None = None
    """The only grid size to check, for code that is written for a fixed size."""
    required_sizes: RequiredSizes | None = None
    """The grid sizes that an assignment requires. None if there is no assignment."""
    only_conway: bool = False
    """Whether the code can run only B3/S23, and has no way to decline other rules."""
    lenient: bool = False
    """Whether to allow for code that was not written as a backend, such as a student's script.

    Such code may refuse a grid size by failing on it, and may exit once its grid stops changing.
    """

    def summary(self) -> BackendSummary:
        """Load the backend and return its description and features.

        Raises:
            LifeError: The backend cannot be loaded.
        """
        return self.call(_summarise, seconds=max(self.timeout, IMPORT_SECONDS))

    def run(self, case: Case) -> list[Cells]:
        """Run a case, and return the backend's grid after each call of `advance`.

        Raises:
            Unsupported: The backend declines the case, or the assignment excludes its size.
            BackendError: The backend raised, crashed, hung or returned something invalid.
        """
        if not self.is_required(case):
            raise Unsupported(f"the required sizes are: {self.required_sizes}")
        return self.call(_run_case, case, seconds=self.seconds_for([case]))

    def final_grid(self, case: Case) -> Cells | None:
        """Run a case and return the last grid, or None if the backend declines or has an error."""
        try:
            return self.run(case)[-1]
        except LifeError:
            return None

    def compare(self, case: Case) -> Failure | None:
        """Run a case, and return the failure unless the backend gives exactly the correct grids.

        Raises:
            Unsupported: The backend does not support the case.
        """
        if self.only_size not in (None, case.size) and not case.is_on_plane:
            raise Unsupported(f"the code supports only {self.only_size}")
        if self.only_conway and case.game.rule != CONWAY:
            raise Unsupported(f"the code supports only {CONWAY}")
        try:
            frames = self.run(case)
        except Unsupported:
            raise
        except BackendError as error:
            return Failure(case, None, error, self._stderr())
        except LifeError as error:
            return Failure(case, None, BackendError(f"raised: {error}"), self._stderr())
        for index, (actual, expected) in enumerate(zip(frames, case.expected(), strict=True)):
            if not np.array_equal(actual, expected):
                shortened = replace(case, calls=case.calls[: index + 1])
                return Failure(shortened, actual, None, self._stderr())
        return None

    def find_failure(self, case: Case) -> Failure | None:
        """Run a case as `compare` does, but let a submission exit once its grid stops changing."""
        failure = self.compare(case)
        may_exit = self.lenient or self.required_sizes
        return None if failure and may_exit and _exited_on_still_grid(failure) else failure

    def is_required(self, case: Case) -> bool:
        """Return False if there is an assignment, and the case's size is not among its sizes."""
        return not self.required_sizes or case.is_on_plane or self.required_sizes.include(case.size)

    def seconds_for(self, cases: list[Case]) -> float:
        """Return the time limit for running all these cases in one call to the worker."""
        return self.timeout + sum(case.cost for case in cases) / MIN_CELLS_PER_SECOND

    def call(self, function: Callable[..., T], *arguments: object, seconds: float) -> T:
        """Return `function(spec, *arguments)`. In a worker, the call is limited to `seconds`."""
        if self.worker:
            return self.worker.call(function, self.spec, *arguments, timeout=seconds)
        return function(self.spec, *arguments)

    def _stderr(self) -> bytes:
        """Return what the backend wrote to standard error during the last call to the worker."""
        return self.worker.stderr if self.worker else b""


def _exited_on_still_grid(failure: Failure) -> bool:
    """Return whether the code chose to exit, with a grid that would never have changed again."""
    case, error = failure.case, failure.backend_error
    if not (error and error.is_deliberate and "SystemExit" in str(error)):
        return False
    *_, last, following = replace(case, calls=(*case.calls, 1)).expected()
    return np.array_equal(last, following)


# The functions below run in the backend's own process.


def _summarise(spec: BackendSpec) -> BackendSummary:
    backend = spec.backend
    return BackendSummary(
        spec.describe(),
        supports_plane=issubclass(backend, SupportsPlane),
        supports_stacks=supports_stacks(backend),
        families=tuple(backend.families),
        program=backend.__life_program__() if hasattr(backend, "__life_program__") else None,
    )


def _run_case(spec: BackendSpec, case: Case) -> list[Cells]:
    try:
        return _run_on_plane(spec, case) if case.is_on_plane else _run_on_grid(spec, case)
    except LifeError:
        raise
    except (Exception, SystemExit) as error:
        raise to_backend_error(error) from error


def _run_on_grid(spec: BackendSpec, case: Case) -> list[Cells]:
    """Return the grid after each call, and check that the backend's other methods agree."""
    colony, frames = spec.load(grid_from(case.cells), case.game, case.threads), []
    for generations in case.calls:
        if case.interleaved:
            spec.load(grid_from(1 - case.cells), case.game).advance(1)
            colony.copy().advance(1)
        colony.advance(generations)
        frames.append(cells := colony.to_array())
        _check_population_and_rows(colony, cells)
        # If the cells are wrong, report the cells, and not the errors that follow from them.
        if case.interleaved and any(np.array_equal(cells, grid) for grid in case.expected()):
            _check_other_methods(spec, case.game, colony, cells)
    if case.others_in_stack and np.array_equal(frames[-1], case.expected()[-1]):
        _check_stack(spec, case)
    return frames


def _run_on_plane(spec: BackendSpec, case: Case) -> list[Cells]:
    """Return the starting rectangle after each call, and check the rest of the plane too."""
    grid, frames = grid_from(case.cells), []
    window = Box(0, 0, grid.width, grid.height).moved(*case.corner)
    colony = spec.load_on_plane(quadtree_of_grid(grid, *case.corner), case.game.rule)
    for generations, expected in zip(case.calls, case.expected_on_plane(), strict=True):
        if case.interleaved:
            colony.copy().advance(1)
        colony.advance(generations)
        actual = colony.quadtree()
        if not colony.tracks_position and actual.box and expected.box:
            actual = quadtree_of_grid(PlaneGrid(actual), expected.box.left, expected.box.top)
        frames.append(PlaneGrid(actual, window).to_array())
        if np.array_equal(frames[-1], PlaneGrid(expected, window).to_array()):
            if actual.digest != expected.digest:
                raise WrongOutput("gave the wrong cells outside the starting grid")
            if colony.tracks_position:
                _check_plane_methods(spec, colony, expected)
    return frames


def _check_population_and_rows(colony: Backend, cells: Cells) -> None:
    """Raise InconsistentMethod if `population()` or `rows()` disagrees with `cells`."""
    live, height, packed = np.count_nonzero(cells), len(cells), pack(cells)
    if (population := colony.population()) != live:
        raise InconsistentMethod(f"gave {population} from population(), for {live} cells")
    # Large grids and saved files are read in parts, but no case is large enough to need that.
    for top, bottom in ((0, height), (height // 2, height), (height // 3, height // 3 + 1)):
        if not np.array_equal(colony.rows(top, bottom), packed[top:bottom]):
            raise InconsistentMethod(f"gave the wrong answer from rows({top}, {bottom})")


def _check_other_methods(spec: BackendSpec, game: Game, colony: Backend, cells: Cells) -> None:
    """Raise WrongOutput if a method that copies or compares grids disagrees with `cells`."""
    altered = cells.copy()
    altered[-1, -1] ^= 1
    same, different = spec.load(grid_from(cells), game), spec.load(grid_from(altered), game)
    if not np.array_equal(colony.to_array(), cells):
        raise WrongOutput("let its cells change when another instance was loaded")
    is_still = np.array_equal(cells, expected_after(cells, 1, game))
    bands = np.concatenate([band for _, band in colony.bands()])
    _require_correct(
        bands=np.array_equal(bands, pack(cells)),
        equals=colony.equals(same) and not colony.equals(different),
        fingerprint=colony.fingerprint() == same.fingerprint(),
        copy=np.array_equal(colony.copy().to_array(), cells),
        is_still=colony.is_still() == is_still,
    )


def _check_stack(spec: BackendSpec, case: Case) -> None:
    """Raise InconsistentMethod if stepping many grids at once gives a wrong grid."""
    grids, generations = case.stack(), sum(case.calls)
    for index, actual in enumerate(StackRunner(spec, case.game).step(grids, generations)):
        if not np.array_equal(actual, expected_after(grids[index], generations, case.game)):
            raise InconsistentMethod(
                "was right on a single grid, but step_stack() gave the wrong cells "
                f"for grid {index} of a stack of {len(grids)}"
            )


def _check_plane_methods(spec: BackendSpec, colony: PlaneColony, expected: Quadtree) -> None:
    """Raise InconsistentMethod if a method that counts or compares disagrees with `expected`."""
    same, following = spec.load_on_plane(expected, colony.rule), colony.copy()
    following.advance(1)
    is_still = following.quadtree().digest == expected.digest
    _require_correct(
        population=colony.population() == expected.population(),
        equals=colony.equals(same) and colony.equals(following) == is_still,
        fingerprint=colony.fingerprint() == same.fingerprint(),
        is_still=colony.is_still() == is_still,
    )


def _require_correct(**results: object) -> None:
    """Raise InconsistentMethod for the first false argument, whose keyword names the method."""
    for method, is_correct in results.items():
        if not is_correct:
            raise InconsistentMethod(f"gave the wrong answer from {method}()")
