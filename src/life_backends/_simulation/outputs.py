"""The files that a run writes: as it goes, and when it has ended."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from .._formats.writing import RESUMABLE, WRITERS
from .._spec.game import Boundary
from .._spec.snapshot import Goal, Snapshot
from .._system.errors import LifeError, TooLarge
from .._system.files import by_extension, check_writable, replacing
from . import observers
from .ctrl_c import CtrlC
from .observers import POPULATION_RECORDERS, Observer
from .run import Run
from .simulator import Simulator


def _write_png(snapshot: Snapshot, file: BinaryIO) -> None:
    from .._display.image import write_png

    write_png(snapshot.grid, file)


SAVERS = {**WRITERS, ".png": _write_png}


def save(path: Path, snapshot: Snapshot) -> None:
    write = by_extension(path, SAVERS)
    try:
        with replacing(path) as file:
            write(snapshot, file)
    except TooLarge as error:
        raise TooLarge(f"cannot write {path}: {error}") from None


@dataclass(frozen=True)
class Outputs:
    """The paths after -o, --population and --checkpoint."""

    files: Sequence[Path]
    population: Path | None
    checkpoint: Path | None

    def check(self) -> None:
        """Fail now, and not after an hour's work."""
        wanted: list[tuple[Path | None, Mapping[str, object]]]
        wanted = [(path, {**SAVERS, ".gif": None}) for path in self.files]
        wanted += [(self.population, POPULATION_RECORDERS), (self.checkpoint, RESUMABLE)]
        for path, formats in wanted:
            if path:
                by_extension(path, formats)
                check_writable(path)
        if self.population in self.files:
            raise LifeError(f"-o and --population both name {self.population}; change one")

    def record(
        self,
        simulator: Simulator,
        goal: Goal,
        on_screen: Sequence[Observer],
        ctrl_c: CtrlC,
        after_chunk: Callable[[], None],
    ) -> Run:
        """Play to the goal, writing the files that follow the whole run."""
        with ExitStack() as stack:
            generations = goal.generation - simulator.state.generation
            all_observers = [
                *self._observers(generations, simulator.state.colony.boundary, stack),
                *on_screen,
            ]
            gaps = [observer.gap for observer in all_observers if observer.gap]
            run = simulator.begin(goal, ctrl_c, min(gaps, default=None), after_chunk)
            try:
                observers.play(run, all_observers)
            except BrokenPipeError:
                if not (self.files or self.population):
                    raise
                problem = "the pipe closed before the run ended, so nothing was saved"
                raise LifeError(problem) from None
        return run

    def save_last(self, snapshot: Snapshot) -> list[str]:
        """Returns what went wrong, since one file must not cost the others or the result."""
        failures = []
        for path in self.files:
            try:
                if not _is_gif(path):
                    save(path, snapshot)
            except LifeError as error:
                failures.append(str(error))
        return failures

    def _observers(self, generations: int, boundary: Boundary, stack: ExitStack) -> list[Observer]:
        writers: list[Observer] = []
        for path in filter(_is_gif, self.files):
            from .._display.image import Animation, PlaneAnimation

            kind = PlaneAnimation if boundary == "plane" else Animation
            animation = kind(stack.enter_context(replacing(path)))
            writers.append(observers.GifRecorder(generations, animation))
        if self.population:
            make = by_extension(self.population, POPULATION_RECORDERS)
            writers.append(make(generations, stack.enter_context(replacing(self.population))))
        if self.checkpoint:
            writers.append(observers.Checkpointer(partial(save, self.checkpoint)))
        return writers


def _is_gif(path: Path) -> bool:
    return path.name.lower().endswith(".gif")
