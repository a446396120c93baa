"""Advances a colony in chunks, between which Ctrl-C is answered and progress is shown."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from .._backends.base import Backend
from .._backends.traits import Traits
from .._spec.game import Game
from .._spec.snapshot import Goal, Snapshot
from .ctrl_c import CtrlC
from .pacing import ChunkSize, Clock


@dataclass
class State:
    """A colony, and the generation that it has reached."""

    colony: Backend
    generation: int

    def copy(self) -> "State":
        return State(self.colony.copy(), self.generation)

    def snapshot(self, goal: Goal | None = None) -> Snapshot:
        """It shares the colony, so it holds only until the next generation is played."""
        game = Game(self.colony.rule, self.colony.boundary)
        return Snapshot(self.colony, game, self.generation, goal)


@dataclass
class Stepper:
    """Makes all of one run's long calls to the backend."""

    traits: Traits
    chunk: ChunkSize
    clock: Clock
    ctrl_c: CtrlC
    after_chunk: Callable[[], None]

    def play_to(self, state: State, target: int) -> None:
        while state.generation < target:
            self.play_chunk(state, target)

    def play_chunk(self, state: State, target: int) -> None:
        self.ctrl_c.check()
        generations = min(self.chunk.generations, target - state.generation)
        colony = state.colony.copy() if self.traits.copies_are_free else state.colony
        began = self.clock()
        with self._abandoned_on_ctrl_c():
            colony.advance(generations)
        state.colony, state.generation = colony, state.generation + generations
        self.chunk.adjust(generations, self.clock() - began)
        self.after_chunk()

    def repeats(self, state: State, period: int) -> bool:
        """Whether the colony will be the same again after this many generations."""
        if period == 1:
            with self._abandoned_on_ctrl_c():
                return state.colony.is_still()
        later = state.copy()
        self.play_to(later, state.generation + period)
        return state.colony.equals(later.colony)

    def _abandoned_on_ctrl_c(self) -> AbstractContextManager[None]:
        """A slow backend can take seconds over a generation. If it plays on a copy, do not wait."""
        return self.ctrl_c.at_once() if self.traits.copies_are_free else nullcontext()
