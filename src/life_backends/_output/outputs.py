"""The files that a run writes: as it goes, and when it has ended."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from .._formats.writing import RESUMABLE, WRITERS
from .._simulation.ctrl_c import CtrlC
from .._simulation.run import Run
from .._simulation.simulator import Simulator
from .._spec.snapshot import Goal, Snapshot
from .._system.errors import CannotWrite, LifeError
from .._system.files import NewFile, by_extension, check_writable, is_same_place, replacing, writing
from . import observers
from .guard import Guarded
from .observers import POPULATION_RECORDERS, Observer
from .view import View, in_view


def _write_png(snapshot: Snapshot, file: BinaryIO) -> None:
    from .image import write_png

    write_png(snapshot.grid, file)


SAVERS = {**WRITERS, ".png": _write_png}


def save(path: Path, snapshot: Snapshot, view: View = "grid") -> None:
    """Only an image has a view. Any other file holds every cell."""
    write = by_extension(path, SAVERS)
    if write is _write_png:
        snapshot = replace(snapshot, grid=in_view(snapshot, view))
    with replacing(path) as file:
        write(snapshot, file)


@dataclass(frozen=True)
class Outputs:
    """The paths after -o, --population and --checkpoint. `fail` is told of each that fails."""

    files: Sequence[Path]
    population: Path | None
    checkpoint: Path | None
    fail: Callable[[str], None]
    view: View = "grid"
    fps: float | None = None

    def check(self) -> None:
        """Fail now, and not after an hour's work."""
        wanted: list[tuple[Path | None, Mapping[str, object]]]
        wanted = [(path, {**SAVERS, ".gif": None}) for path in self.files]
        wanted += [(self.population, POPULATION_RECORDERS), (self.checkpoint, RESUMABLE)]
        for path, formats in wanted:
            if path:
                by_extension(path, formats)
                check_writable(path)
        if any(is_same_place(path, self.population) for path in self.files):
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
        if self.files or self.population or self.checkpoint:  # the run is wanted even if unseen
            on_screen = [Guarded(each, "standard output", self.fail) for each in on_screen]
        with ExitStack() as stack:
            generations = goal.generation - simulator.state.generation
            all_observers = [
                *self._observers(generations, simulator.state.snapshot(), stack),
                *on_screen,
            ]
            gaps = [observer.gap for observer in all_observers if observer.gap]
            run = simulator.begin(goal, ctrl_c, min(gaps, default=None), after_chunk)
            if failure := observers.play(run, all_observers):
                self.fail(failure)
        return run

    def save_last(self, run: Run) -> None:
        for path in self.files:
            # The checkpoint of an unfinished run also says where it was heading, so it must stay.
            if not _is_gif(path) and (run.finished or not is_same_place(path, self.checkpoint)):
                try:
                    save(path, run.state.snapshot(), self.view)
                except CannotWrite as error:
                    self.fail(str(error))

    def _observers(self, generations: int, start: Snapshot, stack: ExitStack) -> list[Observer]:
        makers: dict[Path, Callable[[int, BinaryIO], Observer]]
        makers = dict.fromkeys(filter(_is_gif, self.files), partial(self._gif_recorder, start))
        writers: list[Observer] = []
        if self.checkpoint:  # first, since a kill may follow SIGTERM closely
            writers.append(observers.Checkpointer(partial(save, self.checkpoint), self.fail))
        if self.population:
            makers[self.population] = by_extension(self.population, POPULATION_RECORDERS)
        for path, make in makers.items():
            with writing(path):
                new = stack.enter_context(closing(NewFile(path)))
                writers.append(Guarded(make(generations, new.file), path, self.fail, new))
        return writers

    def _gif_recorder(self, start: Snapshot, generations: int, file: BinaryIO) -> Observer:
        from .gif import gif_writer

        return observers.GifRecorder(generations, gif_writer(file, start, self.view, self.fps))


def _is_gif(path: Path) -> bool:
    return path.name.lower().endswith(".gif")
