"""Runs so short that pacing them would take longer than playing them. Each is one call.

Ctrl-C need not be held back, since the colony and its generation change together or not at all.
"""

from .._backends.base import Backend
from .._spec.snapshot import MOST_GENERATIONS, Until
from .search import Ending, is_extinct
from .state import State

MOST_UPDATES = 1 << 29  # well under a tenth of a second
LEAST_WIDTH, LEAST_HEIGHT = 256, 32  # a smaller grid is hardly quicker
# Looking at every generation rules out skipping what is quiet, so a larger grid must be busy.
SMALL_GRID, BUSY_SHARE = 128 * 128, 0.05


class ShortRuns:
    """For one colony. A method that returns nothing or False has changed nothing."""

    def __init__(self, state: State) -> None:
        self._state, self._traits, colony = state, state.spec.traits, state.colony
        self._most_generations = self._cells = 0
        if isinstance(colony, Backend) and self._traits.advance_and_count:
            self._cells = colony.width * colony.height
            cost = max(colony.width, LEAST_WIDTH) * max(colony.height, LEAST_HEIGHT)
            self._most_generations = MOST_UPDATES // cost

    def advance(self, generations: int) -> bool:
        state, advance_and_count = self._state, self._traits.advance_and_count
        if type(generations) is not int or not 0 < generations <= self._most_generations:
            return False
        if not advance_and_count or state.generation + generations > MOST_GENERATIONS:
            return False
        if state.edge_watch and not state.edge_watch.lets_pass(generations):
            return False
        advance_and_count(state.colony, generations, state)
        return True

    def run(self, generations: int, until: Until) -> Ending | None:
        if until == "limit":
            return Ending(self._state.generation, "limit") if self.advance(generations) else None
        watch = self._state.edge_watch
        if not generations or not self._most_generations or (watch and not watch.is_over):
            return None
        return self._until_cycle(generations) if until == "cycle" else self._if_moving(generations)

    def _if_moving(self, generations: int) -> Ending | None:
        """Stillness is permanent, so a colony that moves at the limit never stopped before it."""
        if generations > self._most_generations:
            return None
        state, later = self._state, self._state.colony.copy()
        later.advance(generations)
        if later.is_still():
            return None
        state.colony, state.generation = later, state.generation + generations
        return Ending(state.generation, "limit")

    def _until_cycle(self, generations: int) -> Ending | None:
        state, advance_to_repeat = self._state, self._traits.advance_to_repeat
        if not advance_to_repeat or not self._suits_looking_at_each(generations):
            return None
        later = state.colony.copy()
        played, seen_at = advance_to_repeat(later, min(generations, self._most_generations))
        if seen_at is None and played < generations:
            return None
        if seen_at is not None:  # a match is only a hint, until the cells confirm it
            earlier = state.colony.copy()
            earlier.advance(seen_at)
            if not earlier.equals(later):  # type: ignore[arg-type]  # both are of one kind
                return None
        if is_extinct(later):
            ending = Ending(state.generation + (played if seen_at is None else seen_at), "extinct")
        elif seen_at is None:
            ending = Ending(state.generation + played, "limit")
        elif played - seen_at == 1:
            ending = Ending(state.generation + played, "stable")
        else:
            ending = Ending(state.generation + played, "cycle", played - seen_at)
        state.colony, state.generation = later, ending.generation
        return ending

    def _suits_looking_at_each(self, generations: int) -> bool:
        return self._cells <= SMALL_GRID or (
            generations <= self._most_generations
            and self._state.colony.population() >= BUSY_SHARE * self._cells
        )
