"""All that a run writes and shows, so arranged that one output's failure costs no other."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TextIO

from ..._core.snapshot import MAX_GENERATIONS, Goal, Snapshot
from ..._formats.pattern import GOAL_COMMENT
from ..._formats.writing import RESUMABLE
from ..._system.errors import CannotWrite, LifeError, checked_int, checked_list
from ..._system.files import (
    FileKind,
    NewFile,
    by_extension,
    check_output,
    checked_path,
    is_same_path,
    writing,
)
from ..._system.messages import advice, note
from ..run import Outcome, Run
from ..state import State, Stepper
from . import observers, population
from .observers import Observer
from .pictures.palette import PICTURE
from .pictures.view import checked_fps, choose_view
from .saving import KINDS, check_can_save, note_what_is_lost, save
from .terminal.text import printer

CHECKPOINT = FileKind("a checkpoint", GOAL_COMMENT.pattern.encode())


@dataclass(frozen=True, kw_only=True)
class Recording(Outcome):
    """How a recorded run ended."""

    seconds: float
    """The time spent playing, without loading, drawing and saving."""
    played_by: list[str]
    """The backend's name; or, if `auto` has changed backends, all their names."""


class RecordingFailed(LifeError):
    """Something could not be written, or the run lacked room. All else has been written."""

    recording: Recording


class RecordingInterrupted(KeyboardInterrupt):
    """Ctrl-C ended the run, and its outputs have been written."""

    recording: Recording


class Recorder:
    """The outputs of one run. They are checked as it is made, and not after an hour's work."""

    def __init__(
        self,
        state: State,
        files: Sequence[object],
        series: object | None,
        checkpoint: object | None,
        every: int | None,
        watch: bool,
        view: str | None,
        fps: float | None,
        file: TextIO,
    ) -> None:
        self._state, self._fps = state, checked_fps(fps)
        self._view = choose_view(view, state.snapshot())
        self._files = [checked_path(path) for path in checked_list(files, "outputs")]
        self._series = None if series is None else checked_path(series)
        self._checkpoint = None if checkpoint is None else checked_path(checkpoint)
        self._check_paths()
        if every is not None:
            every = checked_int(every, advice("--every", "every"), 1, MAX_GENERATIONS)
        self.takes_the_screen = watch and file is sys.__stdout__ and file.isatty()
        self._printer: Observer | None = None
        if (watch or every) and not self.takes_the_screen:
            self._printer = printer(every or 1, file, state.snapshot(), self._view)
        self._failures: list[str] = []
        self.unfinished: Run | None = None
        """The run, if `record` stopped before its end."""

    def _check_paths(self) -> None:
        start, checkpoint, series = self._state.snapshot(), self._checkpoint, self._series
        inputs = [start.origin.path, *start.origin.placed]
        for path in self._files:
            if by_extension(path, {**KINDS, ".gif": PICTURE}) is PICTURE:
                check_output(path, PICTURE, inputs)
            else:
                check_can_save(path, start)
        if checkpoint:
            by_extension(checkpoint, RESUMABLE)
            check_can_save(checkpoint, start)
            if not any(is_same_path(checkpoint, p) for p in (start.origin.path, *self._files)):
                check_output(checkpoint, CHECKPOINT)
        if series:
            check_output(series, by_extension(series, population.KINDS), inputs)
            if any(is_same_path(series, path) for path in self._files):
                raise LifeError(f"an output and the population both name {series}; change one")

    def record(self, goal: Goal, stepper: Stepper) -> Recording:
        state = self._state
        with stepper.ctrl_c:
            try:
                run = self._play(goal, stepper)
                self.unfinished = None if run.finished else run
                self._save_last(state.snapshot(), run.finished)
            finally:
                if self.takes_the_screen:  # they could not be seen until now
                    for message in self._failures:
                        note(message)
        played_by = list(state.chooser.played_by if state.chooser else []) or [state.spec.name]
        recording = Recording(**vars(run.outcome()), seconds=run.seconds, played_by=played_by)
        if self._failures:
            failure = RecordingFailed("; ".join(self._failures))
            failure.recording = recording
            raise failure
        if stepper.ctrl_c.pressed:
            interruption = RecordingInterrupted()
            interruption.recording = recording
            raise interruption
        return recording

    def _fail(self, message: str) -> None:
        """Each is told once, as soon as it can be seen."""
        if message not in self._failures:
            self._failures.append(message)
            if not self.takes_the_screen:
                note(message)

    def _play(self, goal: Goal, stepper: Stepper) -> Run:
        state = self._state
        with ExitStack() as stack:
            writers = self._writers(goal.generation - state.generation, stack)
            run, failure = observers.play(state, goal, stepper, writers + self._shown(stack))
        if failure:
            self._fail(failure)
        return run

    def _shown(self, stack: ExitStack) -> list[Observer]:
        shown = self._printer
        if self.takes_the_screen:
            from .terminal.screen import Screen
            from .terminal.watch import Camera, Watcher

            screen = stack.enter_context(Screen())
            shown = Watcher(screen, Camera(self._view, self._state.snapshot()), self._fps)
        if shown and (self._files or self._series or self._checkpoint):  # wanted even if unseen
            shown = _Isolated(shown, "standard output", self._fail)
        return [shown] if shown else []

    def _writers(self, generations: int, stack: ExitStack) -> list[Observer]:
        gifs = dict.fromkeys(filter(_is_gif, self._files))
        writers: list[Observer] = [self._gif_recorder(path, generations, stack) for path in gifs]
        series = self._series_writer(self._series, generations, stack) if self._series else None
        if series:
            writers.append(series)
        if not self._checkpoint:
            return writers
        # It comes first, since a kill may follow SIGTERM closely.
        save = partial(self._save_checkpoint, self._checkpoint, series)
        return [observers.Checkpointer(save, self._fail), *writers]

    def _save_checkpoint(self, path: Path, series: "_Isolated | None", run: Run) -> None:
        """Never let the checkpoint get ahead of the population file, which could not catch up."""
        if series and run.state.generation > run.first_generation:
            series.save_so_far(run)
            if series.has_failed:
                run.is_stopped = True
                raise CannotWrite(
                    f"the run has stopped, and {path} holds the last generation that was saved "
                    f"together with {self._series}"
                )
        save(path, snapshot := replace(run.state.snapshot(), goal=run.what_is_left()))
        run.state.origin = run.state.origin._replace(checkpoint=path.absolute())
        if run.finished and not any(is_same_path(path, other) for other in self._files):
            note_what_is_lost(path, snapshot)

    def _gif_recorder(self, path: Path, generations: int, stack: ExitStack) -> Observer:
        from .pictures.gif import GifRecorder

        with writing(path):
            new = stack.enter_context(closing(NewFile(path)))
            start = self._state.snapshot()
            recorder = GifRecorder(new.file, start, generations, self._view, self._fps)
        return _Isolated(recorder, path, self._fail, new)

    def _series_writer(self, path: Path, generations: int, stack: ExitStack) -> "_Isolated":
        earlier = population.samples_before(self._state, path)
        with writing(path):
            if by_extension(path, population.KINDS) is population.CHART:
                chart = population.PopulationChart(generations, path, earlier)
                return _Isolated(chart, path, self._fail)
            new = stack.enter_context(closing(NewFile(path)))
            return _Isolated(population.PopulationTable(new, earlier), path, self._fail, new)

    def _save_last(self, last: Snapshot, is_finished: bool) -> None:
        for path in self._files:
            # The checkpoint of an unfinished run also says where it was heading, so it must stay.
            if not _is_gif(path) and (is_finished or not is_same_path(path, self._checkpoint)):
                try:
                    save(path, last, self._view)
                    note_what_is_lost(path, last)
                except CannotWrite as error:
                    self._fail(str(error))


def _is_gif(path: Path) -> bool:
    return path.name.lower().endswith(".gif")


class _Isolated(Observer):
    """An observer that drops out if it cannot write. Its file is kept only if it finishes."""

    def __init__(
        self,
        observer: Observer,
        name: Path | str,
        fail: Callable[[str], None],
        file: NewFile | None = None,
    ) -> None:
        self.gap, self.has_failed = observer.gap, False
        self._observer, self._name, self._fail, self._file = observer, name, fail, file

    def look(self, run: Run) -> int | None:
        return self._attempt(self._observer.look, run)

    def save_so_far(self, run: Run) -> None:
        self._attempt(self._observer.save_so_far, run)

    def finish(self, run: Run) -> None:
        self._attempt(self._finish_and_keep, run)

    def _finish_and_keep(self, run: Run) -> None:
        self._observer.finish(run)
        if self._file:
            self._file.keep()

    def _attempt(self, action: Callable[[Run], int | None], run: Run) -> int | None:
        if self.has_failed:
            return None
        try:
            with writing(self._name):
                return action(run)
        except CannotWrite as error:
            self.has_failed = True
            self._fail(str(error))
            if self._file:
                self._file.close()  # the others may need its room
            return None
