"""A colony with its generation, and how it is loaded and advanced."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from .._backends.registry import can_run
from .._backends.spec import BackendSpec
from .._core.backend import Colony, PlaneColony
from .._core.capabilities import Capabilities, capabilities_of
from .._core.game import Game
from .._core.grid import Grid, size_of
from .._core.plane import PlaneGrid
from .._core.quadtree import Quadtree
from .._core.snapshot import Origin, Snapshot
from .._system.errors import TooLarge
from .._system.interrupts import CtrlC
from .auto_backend import Chooser
from .pacing import ChunkSize, Clock, chunk_size_for
from .slowness import SLOW_SECONDS, explain_slowness

if TYPE_CHECKING:
    from .clipping import EdgeWatch


@dataclass
class State:
    """A colony, the backend that it is on, and the generation that it has reached."""

    colony: Colony
    spec: BackendSpec
    generation: int
    origin: Origin
    chunk: ChunkSize
    chooser: Chooser | None = None
    """For `auto` on the plane, which moves the colony between backends."""
    edge_watch: "EdgeWatch | None" = None
    loaded_from: Snapshot | None = None
    """The start that it was loaded from, for as long as it can be loaded from that again."""
    threads: int | None = None

    @classmethod
    def load(cls, start: Snapshot, spec: BackendSpec, threads: int | None = None) -> "State":
        boundary = start.game.boundary
        if boundary != "plane":
            spec = spec.suited_to(size_of(start.grid))
        can_choose = spec.was_auto and boundary == "plane" and can_run("hashlife")
        return cls._loaded(start, spec, Chooser(spec, threads) if can_choose else None, threads)

    def load_another(self, start: Snapshot) -> "State":
        """Load another generation of the same run on the same backend."""
        return self._loaded(start, self.spec, self.chooser, self.threads)

    @classmethod
    def _loaded(
        cls, start: Snapshot, spec: BackendSpec, chooser: Chooser | None, threads: int | None
    ) -> "State":
        colony: Colony
        if chooser:
            colony, spec = chooser.load(start.quadtree(), start.game.rule)
        elif start.game.boundary == "plane":
            colony = spec.load_on_plane(start.quadtree(), start.game.rule, threads)
        else:
            colony = spec.load(start.grid, start.game, threads)
        chunk = chunk_size_for(capabilities_of(spec.backend))
        state = cls(colony, spec, start.generation, start.origin, chunk, chooser)
        state.loaded_from, state.threads = start, threads
        return state

    @property
    def hints(self) -> type[Capabilities]:
        return capabilities_of(self.spec.backend)

    def copy(self) -> "State":
        """For looking ahead or back, so its edges are not watched."""
        colony = self.colony.copy()
        return State(colony, self.spec, self.generation, self.origin, self.chunk, self.chooser)

    @property
    def start_if_unchanged(self) -> Snapshot | None:
        start = self.loaded_from
        return start if start and start.generation == self.generation else None

    def way_back(self) -> "Callable[[], State]":
        """What makes this state again later. Until it has moved, that needs no copy."""
        start, self.loaded_from = self.start_if_unchanged, None
        return partial(self.load_another, start) if start else self.copy().copy

    def move_to(self, colony: Colony, spec: BackendSpec) -> None:
        if spec is not self.spec:
            self.chunk = chunk_size_for(capabilities_of(spec.backend))
        self.colony, self.spec = colony, spec

    def quadtree(self) -> Quadtree:
        assert isinstance(self.colony, PlaneColony), "only on the plane"
        return self.colony.quadtree()

    def grid(self) -> Grid:
        """It may be the colony itself, so it holds only until the next generation is played."""
        return PlaneGrid(self.quadtree()) if isinstance(self.colony, PlaneColony) else self.colony

    def snapshot(self) -> Snapshot:
        game = Game(self.colony.rule, self.colony.boundary)
        return Snapshot(self.grid(), game, self.generation, origin=self.origin)


@dataclass
class Stepper:
    """Advances states in chunks, between which Ctrl-C is answered and progress is shown."""

    ctrl_c: CtrlC = field(default_factory=CtrlC)
    after_chunk: Callable[[], None] = lambda: None
    clock: Clock = time.perf_counter
    _seconds_played: float = 0

    def advance_to(self, state: State, target: int) -> None:
        while state.generation < target:
            self.advance_chunk(state, target)

    def advance_chunk(self, state: State, target: int) -> None:
        self.ctrl_c.check()
        if state.chooser:
            state.chooser.reconsider(state, target - state.generation)
        began, played = self.clock(), min(state.chunk.generations, target - state.generation)
        colony = state.colony.copy() if state.hints.copies_are_free else state.colony
        try:
            with self._abandoned_on_ctrl_c(state):
                if isinstance(colony, PlaneColony):
                    played = colony.advance_some(played)
                elif state.edge_watch and not state.edge_watch.is_over:
                    played = state.edge_watch.advance(colony, state, played)
                else:
                    colony.advance(played)
        except TooLarge:
            if state.chooser and state.chooser.leave_grid(state):
                return self.advance_chunk(state, target)
            raise
        state.colony, state.generation, state.loaded_from = colony, state.generation + played, None
        self._learn_from(state, played, self.clock() - began)
        self.after_chunk()

    def repeats(self, state: State, period: int) -> bool:
        """Whether the colony will be the same again after this many generations."""
        if period > 1:
            later = state.copy()
            self.advance_to(later, state.generation + period)
            return state.colony.equals(later.colony)  # type: ignore[arg-type]  # they are of one kind
        try:
            with self._abandoned_on_ctrl_c(state):
                return state.colony.is_still()
        except TooLarge:
            if state.chooser and state.chooser.leave_grid(state):
                return self.repeats(state, period)
            raise

    def _learn_from(self, state: State, played: int, seconds: float) -> None:
        state.chunk.adjust(played, seconds)
        if state.chooser:
            state.chooser.note(state, played, seconds)
        self._seconds_played += seconds
        if state.spec.was_auto and self._seconds_played > SLOW_SECONDS:
            explain_slowness()

    def _abandoned_on_ctrl_c(self, state: State) -> AbstractContextManager[None]:
        """A slow backend can take seconds over a call. If it plays on a copy, do not wait."""
        return self.ctrl_c.at_once() if state.hints.copies_are_free else nullcontext()
