"""Plays cases on the backend that is being checked, in this process or in a child."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from .._adapters.function import FunctionBackend
from .._adapters.program import Program, ProgramBackend
from .._backends.spec import BackendSpec
from .._core.backend import Backend, PlaneColony
from .._core.capabilities import SupportsPlane
from .._core.game import Game
from .._core.grid import Box, Cells, Size, grid_from, pack
from .._core.oracle import expected_after
from .._core.plane import PlaneGrid
from .._core.quadtree import Quadtree
from .._core.quadtree_builder import quadtree_of_grid
from .._simulation.stack_runner import StackRunner, supports_stacks
from .._system.errors import (
    InconsistentMethod,
    LifeError,
    Unsupported,
    WrongOutput,
    to_backend_error,
)
from .cases.case import Case
from .sizes import RequiredSizes

if TYPE_CHECKING:
    from .._system.worker import Worker

T = TypeVar("T")

CASE_SECONDS = 15
IMPORT_SECONDS = 30
SLOWEST_CELLS_A_SECOND = 20_000


class BackendSummary(NamedTuple):
    """What the checker must know of a backend, whose class stays in its own process."""

    description: str = ""
    could_take_lists: bool = False
    supports_plane: bool = False
    program: Program | None = None
    supports_stacks: bool = False
    families: tuple[str, ...] = ()

    def is_for(self, case: Case) -> bool:
        """What a backend need not offer is no gap in its check."""
        is_offered = case.game.rule.family in ("life-like", *self.families)
        return is_offered and (self.supports_stacks or not case.others_in_stack)


@dataclass
class CaseRunner:
    """Makes every call to the backend: in the worker if there is one, and otherwise here."""

    spec: BackendSpec
    worker: "Worker | None" = None
    timeout: float = CASE_SECONDS
    only_size: Size | None = None
    required_sizes: RequiredSizes | None = None
    """If an assignment says which sizes are to be played."""
    only_conway: bool = False
    excuses_tiny_sizes: bool = False
    """Whether any failure on a grid under 3 cells a side is a limit on sizes."""
    excuses_errors: bool = False
    """Whether an error that comes on every grid of one size is."""

    def summary(self) -> BackendSummary:
        return self.call(_summary, seconds=max(self.timeout, IMPORT_SECONDS))

    def play(self, case: Case) -> list[Cells]:
        """The grid after each call. Raises BackendError or Unsupported."""
        if not self.is_asked(case):
            raise Unsupported(f"the sizes that are asked for are: {self.required_sizes}")
        return self.call(_play, case, seconds=self.seconds_for([case]))

    def answer(self, case: Case) -> Cells | None:
        """The last grid, or None if it declines the case or goes wrong."""
        try:
            return self.play(case)[-1]
        except LifeError:
            return None

    def is_asked(self, case: Case) -> bool:
        return (
            not self.required_sizes
            or self.required_sizes.include(case.size)
            or case.game.boundary == "plane"
        )

    def excuse_sizes(self, does: bool) -> None:
        self.excuses_tiny_sizes = self.excuses_errors = does and not self.required_sizes

    def stderr(self) -> bytes:
        """What it wrote there during the last call."""
        return self.worker.stderr if self.worker else b""

    def seconds_for(self, cases: list[Case]) -> float:
        return self.timeout + sum(case.effort for case in cases) / SLOWEST_CELLS_A_SECOND

    def call(self, function: Callable[..., T], *arguments: object, seconds: float) -> T:
        """The function is given the backend's spec, and then the arguments."""
        if self.worker:
            return self.worker.call(function, self.spec, *arguments, timeout=seconds)
        return function(self.spec, *arguments)


def _summary(spec: BackendSpec) -> BackendSummary:
    backend = spec.backend
    return BackendSummary(
        spec.describe(),
        could_take_lists=issubclass(backend, FunctionBackend) and not backend.takes_lists,
        supports_plane=issubclass(backend, SupportsPlane),
        program=backend.program if issubclass(backend, ProgramBackend) else None,
        supports_stacks=supports_stacks(backend),
        families=tuple(backend.families),
    )


def _play(spec: BackendSpec, case: Case) -> list[Cells]:
    try:
        return _on_plane(spec, case) if case.game.boundary == "plane" else _on_grid(spec, case)
    except LifeError:
        raise
    except (Exception, SystemExit) as error:
        raise to_backend_error(error) from error


def _on_grid(spec: BackendSpec, case: Case) -> list[Cells]:
    colony, frames = spec.load(grid_from(case.cells), case.game, case.threads), []
    for generations in case.calls:
        if case.with_others:
            spec.load(grid_from(1 - case.cells), case.game).advance(1)
            colony.copy().advance(1)
        colony.advance(generations)
        frames.append(cells := colony.to_array())
        _check_reading(colony, cells)
        # If the cells are wrong, that is the finding, and not what follows from it.
        if case.with_others and any(np.array_equal(cells, right) for right in case.expected()):
            _check_comparing(spec, case.game, colony, cells)
    if case.others_in_stack and np.array_equal(frames[-1], case.expected()[-1]):
        _check_stack(spec, case)
    return frames


def _on_plane(spec: BackendSpec, case: Case) -> list[Cells]:
    """Each frame is the rectangle that the case's cells began in."""
    grid, frames = grid_from(case.cells), []
    window = Box(0, 0, grid.width, grid.height).moved(*case.corner)
    colony = spec.load_on_plane(quadtree_of_grid(grid, *case.corner), case.game.rule)
    for generations, right in zip(case.calls, case.expected_on_plane(), strict=True):
        if case.with_others:
            colony.copy().advance(1)
        colony.advance(generations)
        tree = colony.quadtree()
        if not colony.tracks_position and tree.box and right.box:
            tree = quadtree_of_grid(PlaneGrid(tree), right.box.left, right.box.top)
        frames.append(PlaneGrid(tree, window).to_array())
        if np.array_equal(frames[-1], PlaneGrid(right, window).to_array()):
            if tree.digest != right.digest:
                raise WrongOutput("gave the wrong cells outside the grid that it began in")
            if colony.tracks_position:
                _check_on_plane(spec, colony, right)
    return frames


def _check_reading(colony: Backend, cells: Cells) -> None:
    """`cells` is what `to_array` gave."""
    live, height, packed = np.count_nonzero(cells), len(cells), pack(cells)
    if (population := colony.population()) != live:
        raise InconsistentMethod(f"gave {population} from population(), for {live} cells")
    # Large grids and saved files are read in parts, which no case is large enough to need.
    for top, bottom in ((0, height), (height // 2, height), (height // 3, height // 3 + 1)):
        if not np.array_equal(colony.rows(top, bottom), packed[top:bottom]):
            raise InconsistentMethod(f"gave the wrong answer from rows({top}, {bottom})")


def _check_comparing(spec: BackendSpec, game: Game, colony: Backend, cells: Cells) -> None:
    altered = cells.copy()
    altered[-1, -1] ^= 1
    twin, other = spec.load(grid_from(cells), game), spec.load(grid_from(altered), game)
    if not np.array_equal(colony.to_array(), cells):
        raise WrongOutput("let its cells change when another colony was loaded")
    is_still = np.array_equal(cells, expected_after(cells, 1, game))
    bands = np.concatenate([band for _, band in colony.bands()])
    _require_right(
        bands=np.array_equal(bands, pack(cells)),
        equals=colony.equals(twin) and not colony.equals(other),
        fingerprint=colony.fingerprint() == twin.fingerprint(),
        copy=np.array_equal(colony.copy().to_array(), cells),
        is_still=colony.is_still() == is_still,
    )


def _check_stack(spec: BackendSpec, case: Case) -> None:
    grids, generations = case.stack(), sum(case.calls)
    for index, after in enumerate(StackRunner(spec, case.game).step(grids, generations)):
        if not np.array_equal(after, expected_after(grids[index], generations, case.game)):
            raise InconsistentMethod(
                f"was right alone, but step_stack() gave the wrong cells for grid {index} "
                f"of a stack of {len(grids)}"
            )


def _check_on_plane(spec: BackendSpec, colony: PlaneColony, right: Quadtree) -> None:
    twin, later = spec.load_on_plane(right, colony.rule), colony.copy()
    later.advance(1)
    is_still = later.quadtree().digest == right.digest
    _require_right(
        population=colony.population() == right.population(),
        equals=colony.equals(twin) and colony.equals(later) == is_still,
        fingerprint=colony.fingerprint() == twin.fingerprint(),
        is_still=colony.is_still() == is_still,
    )


def _require_right(**is_right: object) -> None:
    for method, is_so in is_right.items():
        if not is_so:
            raise InconsistentMethod(f"gave the wrong answer from {method}()")
