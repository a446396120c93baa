"""Loads a start onto a backend, and begins runs from wherever the last one ended."""

import pickle
import time
from collections.abc import Callable
from dataclasses import replace

from .._backends.plane import Colony
from .._backends.registry import can_run
from .._backends.spec import BackendSpec, choose
from .._spec.grid import size_of
from .._spec.snapshot import MOST_GENERATIONS, UNTILS, Goal, Snapshot, Until
from .._system.errors import LifeError, quoted, whole_number
from .automatic import Chooser
from .clipping import EdgeWatch
from .ctrl_c import CtrlC
from .pacing import Clock, chunk_size_for
from .run import Run
from .search import Search
from .short_runs import ShortRuns
from .state import State
from .stepper import Stepper

MOST_THREADS = 4096


class Simulator:
    """What `life run` and the public `Simulation` both play on."""

    def __init__(
        self,
        spec: BackendSpec,
        start: Snapshot,
        threads: int | None = None,
        clock: Clock = time.perf_counter,
    ) -> None:
        if threads is not None:
            threads = whole_number(threads, "the number of threads", 1, MOST_THREADS)
        rule, boundary = start.game
        if boundary != "plane":
            spec = spec.suited_to(size_of(start.grid))
        can_choose = spec.was_auto and boundary == "plane" and can_run("hashlife")
        self._chooser = chooser = Chooser(spec, threads) if can_choose else None
        self._clock, self._spec, self._threads = clock, spec, threads
        self._origin = start.origin
        self._clipped_before: int | None = None

        def load() -> State:
            if chooser:
                return chooser.load(start.quadtree(), rule, start.generation)
            return State(
                _load(spec, start, threads), start.generation, spec, chunk_size_for(spec.traits)
            )

        self.state = load()
        # Until the colony has moved, loading it again is cheaper than keeping a copy.
        self._reload: Callable[[], State] | None = load
        self._first_generation = start.generation
        self.short_runs = ShortRuns(self.state)
        self._stand_in: Simulator | None = None
        if start.watch_edges and 0 not in rule.birth:
            if spec.traits.plays_in_process:
                self.state.edge_watch = EdgeWatch(spec.traits, size_of(start.grid))
            else:  # watching makes calls short, and a program is started for each one
                self._stand_in = Simulator(choose("auto"), start)

    @property
    def played_by(self) -> list[str]:
        """The backend's name; or, if `auto` has changed backends, all their names."""
        return list(self._chooser.played_by if self._chooser else []) or [self.state.spec.name]

    @property
    def clipped_at(self) -> int | None:
        """The first generation so far that differs from the plane's because of a dead edge."""
        generation, watch = self.state.generation, self.state.edge_watch
        if self._clipped_before:
            return self._clipped_before
        if self._stand_in:
            self._stand_in.begin(Goal(generation, "limit"), CtrlC()).proceed(generation)
            return self._stand_in.clipped_at
        return watch.clips_at if watch and watch.clips_at and watch.clips_at <= generation else None

    def snapshot(self, goal: Goal | None = None) -> Snapshot:
        """Its grid may be the colony itself, so it holds only until the next generation."""
        return replace(self.state.snapshot(), goal=goal, origin=self._origin)

    def __deepcopy__(self, memo: object) -> "Simulator":
        """Loads the cells afresh, since a colony's own copy may share what is for one thread."""
        return _continued(self._spec, self._as_start(), self._threads, self.clipped_at)

    def __reduce__(self) -> tuple[object, ...]:
        try:
            pickle.dumps(self._spec)
        except (pickle.PicklingError, AttributeError):
            raise LifeError(
                f"the backend {self._spec.name} cannot be pickled; define it at the top level"
            ) from None
        start = self._as_start().frozen()
        return _continued, (self._spec, start, self._threads, self.clipped_at)

    def edited(self, edit: Callable[[Snapshot], Snapshot]) -> "Simulator":
        """Another, with other cells. If that fails, this one is still whole."""
        return _continued(self._spec, edit(self._as_start()), self._threads, self.clipped_at)

    def forget_start(self, clipped_at: int | None) -> None:
        """For a start that is another's colony, which will move on."""
        self._reload, self._clipped_before = None, clipped_at

    def _as_start(self) -> Snapshot:
        is_watched = bool(self.state.edge_watch or self._stand_in) and not self.clipped_at
        return replace(self.snapshot(), watch_edges=is_watched)

    def goal(self, generations: int, until: Until) -> Goal:
        """A goal this many generations from now, as a user gave it."""
        most = MOST_GENERATIONS - self.state.generation
        generations = whole_number(generations, "the number of generations", 0, most)
        if not isinstance(until, str) or until not in UNTILS:
            raise LifeError(f"until must be 'stable', 'cycle' or 'limit', not {quoted(until)}")
        return Goal(self.state.generation + generations, until)

    def begin(
        self,
        goal: Goal,
        ctrl_c: CtrlC,
        pause_every: int | None = None,
        after_chunk: Callable[[], None] = lambda: None,
    ) -> Run:
        """`pause_every` is about how many generations the caller will play at a time."""
        restart, self._reload = self._reload, None
        if not restart or self.state.generation != self._first_generation:
            # A run that only stops at its limit never goes back, so no copy is kept for it.
            first = self.state if goal.until == "limit" else self.state.copy()
            restart = first.copy
        stepper = Stepper(self._clock, ctrl_c, after_chunk, self._chooser)
        generations = goal.generation - self.state.generation
        span = min(generations, pause_every or generations)
        return Run(self.state, goal, stepper, Search(self.state, restart, stepper, goal, span))


def _continued(
    spec: BackendSpec, start: Snapshot, threads: int | None, clipped_at: int | None
) -> Simulator:
    simulator = Simulator(spec, start, threads)
    simulator.forget_start(clipped_at)
    return simulator


def _load(spec: BackendSpec, start: Snapshot, threads: int | None) -> Colony:
    if start.game.boundary == "plane":
        return spec.load_on_plane(start.quadtree(), start.game.rule, threads)
    return spec.load(start.grid, start.game, threads)
