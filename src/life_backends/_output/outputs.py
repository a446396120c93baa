"""The files that a run writes: as it goes, and when it has ended."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from .._formats.pattern import GOAL_COMMENT
from .._formats.writing import RESUMABLE
from .._simulation.ctrl_c import CtrlC
from .._simulation.run import Run
from .._simulation.simulator import Simulator
from .._spec.snapshot import Goal, Snapshot
from .._system.errors import CannotWrite, LifeError
from .._system.files import FileKind, NewFile, by_extension, check_output, is_same_place, writing
from . import observers, population
from .guard import Guarded
from .observers import Observer
from .palette import PICTURE
from .saving import KINDS, check_can_save, note_what_is_lost, save
from .view import View

CHECKPOINT = FileKind("a checkpoint", GOAL_COMMENT.pattern.encode())


@dataclass(frozen=True)
class Outputs:
    """The paths after -o, --population and --checkpoint. `fail` is told of each that fails."""

    files: Sequence[Path]
    population: Path | None
    checkpoint: Path | None
    fail: Callable[[str], None]
    view: View = "grid"
    fps: float | None = None

    def check(self, start: Snapshot, placed: Sequence[Path | None] = ()) -> None:
        """Fail now, and not after an hour's work. `placed` are files that were added to `start`."""
        inputs = [start.origin.path, *placed]
        for path in self.files:
            if by_extension(path, {**KINDS, ".gif": PICTURE}) is PICTURE:
                check_output(path, PICTURE, inputs)
            else:
                check_can_save(path, start, placed)
        if self.checkpoint:
            by_extension(self.checkpoint, RESUMABLE)
            check_can_save(self.checkpoint, start, placed)
            if not any(is_same_place(self.checkpoint, p) for p in (start.origin.path, *self.files)):
                check_output(self.checkpoint, CHECKPOINT)
        if self.population:
            check_output(self.population, by_extension(self.population, population.KINDS), inputs)
            if any(is_same_place(self.population, path) for path in self.files):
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
            all_observers = [*self._observers(simulator, generations, stack), *on_screen]
            gaps = [observer.gap for observer in all_observers if observer.gap]
            run = simulator.begin(goal, ctrl_c, min(gaps, default=None), after_chunk)
            if failure := observers.play(run, all_observers):
                self.fail(failure)
        return run

    def save_last(self, last: Snapshot, is_finished: bool) -> None:
        for path in self.files:
            # The checkpoint of an unfinished run also says where it was heading, so it must stay.
            if not _is_gif(path) and (is_finished or not is_same_place(path, self.checkpoint)):
                try:
                    save(path, last, self.view)
                    note_what_is_lost(path, last)
                except CannotWrite as error:
                    self.fail(str(error))

    def _observers(
        self, simulator: Simulator, generations: int, stack: ExitStack
    ) -> list[Observer]:
        writers = [
            self._gif_recorder(path, simulator.snapshot(), generations, stack)
            for path in dict.fromkeys(filter(_is_gif, self.files))
        ]
        if self.population:
            writers.append(self._series(self.population, simulator, generations, stack))
        if not (path := self.checkpoint):
            return writers

        def save_checkpoint(run: Run) -> None:
            for writer in writers:  # before it, so that a kill cannot leave them behind it
                writer.save_so_far(run)
            save(path, snapshot := simulator.snapshot(run.what_is_left()))
            if run.finished and not any(is_same_place(path, other) for other in self.files):
                note_what_is_lost(path, snapshot)

        # It comes first, since a kill may follow SIGTERM closely.
        return [observers.Checkpointer(save_checkpoint, self.fail), *writers]

    def _gif_recorder(
        self, path: Path, start: Snapshot, generations: int, stack: ExitStack
    ) -> Observer:
        from .gif import gif_writer

        with writing(path):
            new = stack.enter_context(closing(NewFile(path)))
            writer = gif_writer(new.file, start, self.view, self.fps)
        return Guarded(observers.GifRecorder(generations, writer), path, self.fail, new)

    def _series(
        self, path: Path, simulator: Simulator, generations: int, stack: ExitStack
    ) -> Observer:
        earlier = population.samples_before(simulator.state, path)
        with writing(path):
            if by_extension(path, population.KINDS) is population.CHART:
                chart = population.PopulationChart(generations, path, earlier)
                return Guarded(chart, path, self.fail)
            new = stack.enter_context(closing(NewFile(path)))
            return Guarded(population.PopulationTable(new, earlier), path, self.fail, new)


def _is_gif(path: Path) -> bool:
    return path.name.lower().endswith(".gif")
