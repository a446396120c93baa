"""Loads a start onto a backend, and begins runs from wherever the last one ended."""

import time
from collections.abc import Callable

from .._backends.spec import BackendSpec
from .._spec.snapshot import MOST_GENERATIONS, UNTILS, Goal, Snapshot, Until
from .._system.errors import LifeError, quoted, whole_number
from .ctrl_c import CtrlC
from .pacing import ChunkSize, Clock
from .run import Run
from .search import Search
from .stepper import State, Stepper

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

        def load() -> State:
            return State(spec.load(start.grid, start.game, threads), start.generation)

        self.spec, self.state = spec, load()
        # Until the colony has moved, loading it again is cheaper than keeping a copy.
        self._reload: Callable[[], State] | None = load
        self._clock, self._chunk = clock, ChunkSize(spec.traits)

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
        if self._reload:
            restart, self._reload = self._reload, None
        elif goal.until == "limit":
            restart = self.state.copy  # never called, so no copy is kept for it
        else:
            restart = self.state.copy().copy
        stepper = Stepper(self.spec.traits, self._chunk, self._clock, ctrl_c, after_chunk)
        generations = goal.generation - self.state.generation
        span = min(generations, pause_every or generations)
        return Run(self.state, goal, stepper, Search(self.state, restart, stepper, goal, span))
