"""The handle that users hold."""

import io
import os
from collections.abc import Callable
from pathlib import Path

import numpy.typing as npt

from .._backends.registry import BackendLike
from .._backends.spec import BackendSpec, choose
from .._simulation.ctrl_c import CtrlC
from .._simulation.outputs import SAVERS
from .._simulation.run import Outcome, Run
from .._simulation.stepper import State, Stepper
from .._spec.game import Game, parse_boundary
from .._spec.grid import Cells, grid_from
from .._spec.rule import Rule
from .._spec.snapshot import MOST_GENERATIONS, UNTILS, Start, Until
from .._system.errors import LifeError, quoted, whole_number
from .._system.files import by_extension, replacing

MOST_THREADS = 4096
NOTEBOOK_PIXELS = 1024


class Simulation:
    """A colony on a backend. Use one from one thread at a time.

    `start` comes from `soup` or `read`, or is a 2-D array or a list of lists of 0 and 1.
    `rule` and `boundary` default to the start's own, and otherwise to B3/S23 and "dead".
    `backend` is a name, a `Backend` subclass or a function. `threads` defaults to all cores.
    """

    def __init__(
        self,
        start: Start | npt.ArrayLike,
        *,
        rule: str | None = None,
        boundary: str | None = None,
        backend: BackendLike = "auto",
        threads: int | None = None,
    ) -> None:
        start = start if isinstance(start, Start) else Start(grid_from(start))
        game = Game(
            start.rule if rule is None else Rule(rule),
            start.boundary if boundary is None else parse_boundary(boundary),
        )
        if threads is not None:
            threads = whole_number(threads, "the number of threads", 1, MOST_THREADS)
        spec = (
            backend
            if isinstance(backend, BackendSpec)
            else choose(backend, None if boundary is None else game.boundary)
        )
        self._name = spec.name

        def load() -> State:
            return State(spec.load(start._grid, game, threads), start.generation)

        # Until the colony has moved, loading it again is cheaper than keeping a copy.
        self._reload: Callable[[], State] | None = load
        self._state = load()
        self._stepper = Stepper(spec.traits)

    @property
    def generation(self) -> int:
        return self._state.generation

    @property
    def population(self) -> int:
        """The number of live cells."""
        return self._state.colony.population()

    @property
    def backend(self) -> str:
        """The backend's name; for "auto", the one that was chosen."""
        return self._name

    def to_array(self) -> Cells:
        """A new uint8 array of 0 and 1, indexed [row, column]."""
        return self._state.colony.to_array()

    def advance(self, generations: int = 1) -> None:
        """Play exactly this many generations."""
        self._finish(self._begin(generations, "limit"))

    def run(self, generations: int = 1000, until: Until = "stable") -> Outcome:
        """Play until the colony is extinct or stable, or repeats (if `until` is "cycle").

        It stops after `generations` in any case; with "limit", nothing else stops it.
        Ctrl-C raises KeyboardInterrupt as usual, and leaves the colony at a whole generation.
        """
        run = self._begin(generations, until)
        self._finish(run)
        return run.outcome()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the grid as .rle, .rle.gz, .cells, .txt, .npy or .png. A failure loses nothing."""
        if not isinstance(path, str | os.PathLike) or "\0" in str(path):
            raise LifeError(f"{quoted(path)} is not a path")
        self._save(Path(path), self._snapshot())

    def _save(self, path: Path, snapshot: Start) -> None:
        write = by_extension(path, SAVERS)
        with replacing(path) as file:
            write(snapshot, file)

    def _snapshot(self) -> Start:
        colony = self._state.colony
        return Start(colony, colony.rule, colony.boundary, self.generation)

    def _begin(self, generations: int, until: Until, pause_every: int | None = None) -> Run:
        most = MOST_GENERATIONS - self.generation
        generations = whole_number(generations, "the number of generations", 0, most)
        if not isinstance(until, str) or until not in UNTILS:
            raise LifeError(f"until must be 'stable', 'cycle' or 'limit', not {quoted(until)}")
        restart, self._reload = self._reload, None
        restart = restart or (self._state if until == "limit" else self._state.copy()).copy
        return Run(self._state, restart, self._stepper, generations, until, pause_every)

    def _finish(self, run: Run) -> None:
        with CtrlC() as self._stepper.ctrl_c:
            run.proceed(run.limit)
        self._stepper.ctrl_c.check()

    def _repr_png_(self) -> bytes:
        from .._display.image import write_png

        write_png(self._state.colony, image := io.BytesIO(), NOTEBOOK_PIXELS)
        return image.getvalue()

    def __repr__(self) -> str:
        colony = self._state.colony
        game = f"{colony.width}x{colony.height} {colony.rule} {colony.boundary}"
        return f"<Simulation {game} on {self.backend}, generation {self.generation}>"


class _Default(str):
    """Reads as its value, but gives way to a start's own rule or boundary."""


def step(
    cells: Start | npt.ArrayLike,
    generations: int = 1,
    *,
    rule: str = _Default("B3/S23"),
    boundary: str = _Default("dead"),
    backend: BackendLike = "auto",
) -> Cells:
    """The grid after this many generations, as a new uint8 array."""
    simulation = Simulation(
        cells,
        rule=None if isinstance(rule, _Default) else rule,
        boundary=None if isinstance(boundary, _Default) else boundary,
        backend=backend,
    )
    simulation.advance(generations)
    return simulation.to_array()
