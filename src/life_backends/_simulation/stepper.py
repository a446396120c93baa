"""Advances a colony in chunks: long enough to be efficient, short enough to answer Ctrl-C."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from .._backends.base import Backend
from .._backends.traits import Traits
from .ctrl_c import CtrlC

MOST_GROWTH = 4


@dataclass
class State:
    colony: Backend
    generation: int

    def copy(self) -> "State":
        return State(self.colony.copy(), self.generation)


class Stepper:
    def __init__(self, traits: Traits) -> None:
        self.ctrl_c = CtrlC()
        self.after_chunk: Callable[[], None] = lambda: None
        self.traits = traits
        self._chunk = traits.batch

    def to(self, state: State, target: int) -> None:
        while state.generation < target:
            self.towards(state, target)

    def towards(self, state: State, target: int) -> None:
        """Play one chunk."""
        self.ctrl_c.check()
        generations = min(self._chunk, target - state.generation)
        colony = state.colony.copy() if self.traits.copies_are_free else state.colony
        began = time.perf_counter()
        with self.on_a_copy():
            colony.advance(generations)
        seconds = time.perf_counter() - began
        state.colony, state.generation = colony, state.generation + generations
        if generations == self._chunk or seconds > self.traits.call_seconds:
            room = self.traits.call_seconds / max(seconds, 1e-9)
            # Grow warily, since a spreading pattern makes each generation dearer than the last.
            growth = min(MOST_GROWTH, room, room**0.4)
            batch = self.traits.batch
            self._chunk = max(1, round(generations * growth / batch)) * batch
        self.after_chunk()

    def on_a_copy(self) -> AbstractContextManager[None]:
        """A slow backend can take seconds over one generation, so Ctrl-C cannot wait for it."""
        return self.ctrl_c.at_once() if self.traits.copies_are_free else nullcontext()
