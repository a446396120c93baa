"""The handle that users hold."""

import io
import pickle
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TextIO

from .._backends.registry import BackendLike
from .._backends.spec import choose_backend
from .._core.arguments import (
    DEFAULT_GENERATIONS,
    callback_or_noop,
    checked_generations,
    checked_threads,
    checked_until,
)
from .._core.editing import with_cells_set, with_placed
from .._core.game import Boundary, Rule
from .._core.grid import Cells, size_of
from .._core.quadtree import Integers
from .._core.snapshot import MAX_GENERATIONS, Goal, Snapshot, Until
from .._system.errors import LifeError, TooLarge
from .._system.files import PathLike
from .._system.interrupts import CtrlC
from .._system.resources import parse_memory
from .cell_access import SingleCells
from .clipping import EdgeWatch
from .history import frames_of, populations_of
from .output import observers
from .output.pictures.view import checked_fps, choose_view
from .output.recorder import Recorder, Recording, RecordingInterrupted
from .run import Outcome, Run
from .short_runs import advance_at_once, run_at_once
from .start import (
    HoldsCells,
    PatternLike,
    StartLike,
    placement_of,
    snapshot_of,
    snapshot_of_pattern,
)
from .state import State, Stepper

if TYPE_CHECKING:
    from .output.pictures.gif import Animation

LONGEST_CHEAP_CALL = 1  # second


class LiveBox(NamedTuple):
    """The smallest rectangle that holds the live cells."""

    left: int
    top: int
    width: int
    height: int


class Simulation(HoldsCells):
    """A colony on a backend. Use one from one thread at a time.

    `start` comes from `soup`, `read` or `parse`, or is a pattern's name or path, a 2-D array, a
    list of lists of 0 and 1, or another simulation.
    `rule` and `boundary` default to the start's own; an array's are B3/S23 and "dead".
    `backend` is a name, a `Backend` subclass or a function. `threads` defaults to all cores.
    `memory` caps what hashlife keeps, in bytes or as text such as "2G".
    `lists` hands a function lists of lists in place of arrays.
    """

    def __init__(
        self,
        start: StartLike,
        *,
        rule: str | None = None,
        boundary: str | None = None,
        backend: BackendLike = "auto",
        threads: int | None = None,
        memory: int | str | None = None,
        lists: bool = False,
    ) -> None:
        threads = checked_threads(threads)
        snapshot = snapshot_of(start, rule, boundary)
        named_boundary = None if boundary is None else snapshot.game.boundary
        self._spec = choose_backend(backend, named_boundary, lists, parse_memory(memory))
        self._threads, self._saved_goal = threads, snapshot.goal
        self._load(snapshot)

    def _load(self, start: Snapshot, clipped_before: int | None = None) -> None:
        """If this fails, the simulation is as it was."""
        state = with_edge_watch = State.load(start, self._spec, self._threads)
        if start.watch_edges and not start.game.rule.has_b0:
            # Watching the edges takes many short calls, and a program is launched for each one.
            if state.hints.call_seconds > LONGEST_CHEAP_CALL:
                with_edge_watch = State.load(start, choose_backend("auto"))
            with_edge_watch.edge_watch = EdgeWatch(size_of(start.grid))
        self._state, self._with_edge_watch, self._cells = state, with_edge_watch, SingleCells(state)
        self._clipped_before = clipped_before

    def _load_changed(self, start: Snapshot) -> None:
        """For a start whose grid may be a colony, which will move on."""
        self._load(start, self.clipped_at)
        self._state.loaded_from = None

    def _ready(self) -> State:
        """With the cells that were set, which wait until the colony is needed."""
        if self._cells.changes:
            self._load_changed(self._snapshot())
        return self._state

    def _snapshot(self) -> Snapshot:
        is_watched = bool(self._with_edge_watch.edge_watch) and not self.clipped_at
        now = replace(self._state.snapshot(), watch_edges=is_watched)
        return with_cells_set(now, self._cells.changes) if self._cells.changes else now

    def _source(self) -> tuple[Snapshot, None]:
        return replace(self._snapshot().frozen(), watch_edges=False), None

    @property
    def rule(self) -> Rule:
        return self._state.colony.rule

    @property
    def boundary(self) -> Boundary:
        return self._state.colony.boundary

    @property
    def generation(self) -> int:
        return self._state.generation

    @property
    def population(self) -> int:
        """The number of live cells."""
        return self._ready().colony.population()

    @property
    def box(self) -> LiveBox | None:
        """Where the live cells are, or None if there are none."""
        box = self._snapshot().live_box()
        return LiveBox(box.left, box.top, *box.size) if box else None

    @property
    def backend(self) -> str:
        """The backend's name; for "auto", the one that holds the colony now."""
        return self._state.spec.name

    @property
    def description(self) -> str:
        """What the backend runs on, such as an instruction set or a device."""
        return self._state.spec.describe()

    @property
    def digest(self) -> str:
        """A hash of the cells, which is the same on every backend."""
        return self._snapshot().digest()

    @property
    def clipped_at(self) -> int | None:
        """The first generation that a dead edge made differ from the plane's, for a pattern."""
        if self._clipped_before or not (watch := self._with_edge_watch.edge_watch):
            return self._clipped_before
        Stepper().advance_to(self._with_edge_watch, self.generation)
        return watch.clips_at if watch.clips_at and watch.clips_at <= self.generation else None

    def __getitem__(self, index: tuple[int, int]) -> int:
        """The cell at [row, column], which is [y, x]. On the plane either may be negative."""
        return self._cells.get(index)

    def __setitem__(self, index: tuple[int, int], value: int) -> None:
        self._cells.set(index, value)

    __iter__ = None  # or Python would try to loop over it by index

    def place(
        self,
        pattern: PatternLike,
        at: tuple[int, int] = (0, 0),
        turn: str | None = None,
    ) -> None:
        """Add a pattern's live cells, with their top left corner at (x, y).

        It is turned first, by "rot90" (clockwise), "rot180", "rot270", "flip-x", "flip-y",
        "flip-diagonal" (rows become columns) or "flip-antidiagonal".
        """
        cells = snapshot_of_pattern(pattern)
        placement = placement_of(cells.quadtree(), cells.game.rule, at, turn)
        self._load_changed(with_placed(self._snapshot(), placement))

    def advance(self, generations: int = 1) -> None:
        """Play exactly this many generations."""
        state = self._ready()
        if (
            type(generations) is not int
            or not 0 <= generations <= MAX_GENERATIONS - state.generation
        ):
            generations = checked_generations(generations, state.generation)
        if not advance_at_once(state, generations):
            with CtrlC() as ctrl_c:
                Stepper(ctrl_c).advance_to(state, state.generation + generations)
            ctrl_c.check()

    def run(self, generations: int = DEFAULT_GENERATIONS, until: Until = "stable") -> Outcome:
        """Play until the colony is extinct or stable, or repeats (if `until` is "cycle").

        It stops after `generations` in any case; with "limit", nothing else stops it.
        Ctrl-C raises KeyboardInterrupt as usual, and leaves the colony at a whole generation.
        """
        state, goal = self._ready(), self._goal(generations, until)
        if end := run_at_once(state, goal.generation - state.generation, until):
            return Outcome(end.reason, end.generation, state.colony.population(), end.period)
        with CtrlC() as ctrl_c:
            outcome = Run(state, goal, Stepper(ctrl_c)).finish()
        ctrl_c.check()
        return outcome

    def history(self, generations: int) -> Cells:
        """Play exactly this many generations, and return them all, with the present one first.

        The array is (generations + 1, height, width). On the plane, one frame holds them all.
        """
        state, generations = self._ready(), checked_generations(generations, self.generation)
        with CtrlC() as ctrl_c:
            frames = frames_of(state, generations, Stepper(ctrl_c), self._spec)
        ctrl_c.check()
        return frames

    def populations(self, generations: int) -> Integers:
        """Play exactly this many generations, and return the population now and after each."""
        state, generations = self._ready(), checked_generations(generations, self.generation)
        with CtrlC() as ctrl_c:
            populations = populations_of(state, generations, Stepper(ctrl_c))
        ctrl_c.check()
        return populations

    def record(
        self,
        generations: int | None = None,
        until: Until | None = None,
        *,
        outputs: Sequence[PathLike] = (),
        population: PathLike | None = None,
        checkpoint: PathLike | None = None,
        every: int | None = None,
        watch: bool = False,
        view: str | None = None,
        fps: float | None = None,
        file: TextIO | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> Recording:
        """Run, and write or show what `life run` does for the flags of these names.

        By default it goes on to where a checkpoint, or an interrupted call, was heading.
        Frames are printed to `file`.
        `progress` is told the generations played so far, and how many are wanted.
        After Ctrl-C, or if one output fails, it writes the others and then raises.
        """
        state, file, progress = self._ready(), file or sys.stdout, callback_or_noop(progress)
        recorder = Recorder(state, outputs, population, checkpoint, every, watch, view, fps, file)
        if generations is None and not self._saved_goal and recorder.takes_the_screen:
            generations = MAX_GENERATIONS - state.generation
        goal, first = self._goal_or_saved(generations, until), state.generation
        stepper = Stepper(
            after_chunk=lambda: progress(state.generation - first, goal.generation - first)
        )
        self._saved_goal = goal  # so that after Ctrl-C another call goes on
        try:
            recording = recorder.record(goal, stepper)
        except RecordingInterrupted:
            self._saved_goal = recorder.unfinished.what_is_left() if recorder.unfinished else goal
            raise
        self._saved_goal = None
        return recording

    def animate(
        self, generations: int = 100, *, view: str | None = None, fps: float | None = None
    ) -> "Animation":
        """Play exactly this many generations. The result shows in a notebook, and has `save`.

        `view` is "grid", "action", "live", "follow" or "X,Y,WxH". `fps` is frames a second.
        """
        from .output.pictures.gif import Animation, GifRecorder

        state, goal = self._ready(), self._goal(generations, "limit")
        start, gif = state.snapshot(), io.BytesIO()
        length = goal.generation - start.generation
        recorder = GifRecorder(gif, start, length, choose_view(view, start), checked_fps(fps))
        with CtrlC() as ctrl_c:
            failure = observers.play(state, goal, Stepper(ctrl_c), [recorder]).failure
        ctrl_c.check()
        if failure:
            raise TooLarge(failure)
        return Animation(gif.getvalue())

    def copy(self) -> Self:
        """An independent simulation in the same state. It may be used from another thread."""
        # It is loaded afresh, since a colony's own copy may share what is for one thread.
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._load_changed(self._snapshot())
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __getstate__(self) -> tuple[Any, ...]:
        try:
            pickle.dumps(self._spec)
        except (pickle.PicklingError, AttributeError):
            raise LifeError(
                f"the backend {self._spec.name} cannot be pickled; define it at the top level"
            ) from None
        goal = self._saved_goal
        if goal and (history := goal.history):
            goal = goal._replace(history=history._replace(start=history.start.frozen()))
        return self._spec, self._threads, goal, self._snapshot().frozen(), self.clipped_at

    def __setstate__(self, pickled: tuple[Any, ...]) -> None:
        self._spec, self._threads, self._saved_goal, start, clipped_at = pickled
        self._load(start, clipped_at)

    def _goal(self, generations: int, until: Until) -> Goal:
        generations = checked_generations(generations, self.generation)
        return Goal(self.generation + generations, checked_until(until))

    def _goal_or_saved(self, generations: int | None, until: Until | None) -> Goal:
        """What is not given is as in the checkpoint that this began from, if it did."""
        saved = self._saved_goal or Goal(self.generation + DEFAULT_GENERATIONS, "stable")
        if generations is None:
            if until in (None, saved.until) and saved.generation == self.generation:
                return saved  # with the period, if its run has ended by repeating
            generations = max(saved.generation - self.generation, 0)
        return self._goal(generations, until or saved.until)._replace(history=saved.history)

    def __repr__(self) -> str:
        return f"<Simulation {self._snapshot()} on {self.backend}, generation {self.generation}>"
