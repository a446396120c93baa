"""Advances a colony in chunks, between which Ctrl-C is answered and progress is shown."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import TypeVar

from .._backends.plane import PlaneColony
from .._system.errors import TooLarge
from .automatic import Chooser
from .ctrl_c import CtrlC
from .pacing import Clock
from .state import State

T = TypeVar("T")


@dataclass
class Stepper:
    """Makes all of one run's long calls to the backend."""

    clock: Clock
    ctrl_c: CtrlC
    after_chunk: Callable[[], None]
    chooser: Chooser | None

    def play_to(self, state: State, target: int) -> None:
        while state.generation < target:
            self.play_chunk(state, target)

    def play_chunk(self, state: State, target: int) -> None:
        self.ctrl_c.check()
        if self.chooser:
            self.chooser.reconsider(state, target - state.generation)
        began = self.clock()
        played = self._with_room(state, lambda: self._advance(state, target))
        seconds = self.clock() - began
        state.chunk.adjust(played, seconds)
        if self.chooser:
            self.chooser.note(state, played, seconds)
        self.after_chunk()

    def repeats(self, state: State, period: int) -> bool:
        """Whether the colony will be the same again after this many generations."""
        if period == 1:
            return self._with_room(state, lambda: self._is_still(state))
        later = state.copy()
        self.play_to(later, state.generation + period)
        return state.colony.equals(later.colony)  # type: ignore[arg-type]  # both are of one kind

    def _advance(self, state: State, target: int) -> int:
        generations = min(state.chunk.generations, target - state.generation)
        colony = state.colony.copy() if state.spec.traits.copies_are_free else state.colony
        with self._abandoned_on_ctrl_c(state):
            if isinstance(colony, PlaneColony):
                generations = colony.advance_some(generations)
            elif state.edge_watch and not state.edge_watch.is_over:
                generations = state.edge_watch.advance(colony, state.generation, generations)
            else:
                colony.advance(generations)
        state.colony, state.generation = colony, state.generation + generations
        return generations

    def _is_still(self, state: State) -> bool:
        with self._abandoned_on_ctrl_c(state):
            return state.colony.is_still()

    def _with_room(self, state: State, call: Callable[[], T]) -> T:
        """If `auto` chose a grid that has no room to grow, it changes backend and calls again."""
        try:
            return call()
        except TooLarge:
            if not (self.chooser and self.chooser.leave_grid(state)):
                raise
        return call()

    def _abandoned_on_ctrl_c(self, state: State) -> AbstractContextManager[None]:
        """A slow backend can take seconds over a call. If it plays on a copy, do not wait."""
        return self.ctrl_c.at_once() if state.spec.traits.copies_are_free else nullcontext()
