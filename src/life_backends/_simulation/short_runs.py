"""Runs so short that pacing them would take longer than playing them. Each is one call.

Ctrl-C need not be held back, since the colony and its generation change together or not at all.
A function here that returns False or None has changed nothing.
"""

from .._core.capabilities import QuickWhenSmall
from .._core.snapshot import Until
from .endings import Ending, by_repeating, is_extinct
from .state import State


def advance_at_once(state: State, generations: int) -> bool:
    colony, watch = state.colony, state.edge_watch
    if not isinstance(colony, QuickWhenSmall) or generations > colony.most_at_once:
        return False
    if watch and not watch.lets_pass(generations):
        return False
    colony.advance_and_count(generations, state)
    return True


def run_at_once(state: State, generations: int, until: Until) -> Ending | None:
    colony, watch, limit = state.colony, state.edge_watch, state.generation + generations
    if until == "limit":
        return Ending(limit, "limit") if advance_at_once(state, generations) else None
    if not isinstance(colony, QuickWhenSmall) or not generations or (watch and not watch.is_over):
        return None
    if until == "cycle":
        if not (found := colony.first_repeat(generations)):
            return None
        later, played, period = found
        end = state.generation + played
        if is_extinct(later):  # which shows as a repeat, a generation later
            ending = Ending(end - (period or 0), "extinct")
        else:
            ending = by_repeating(end, period) if period else Ending(limit, "limit")
    else:
        if generations > colony.most_at_once:
            return None
        later, ending = colony.copy(), Ending(limit, "limit")
        later.advance(generations)
        if later.is_still():  # it may have been so for long, and the usual way finds since when
            return None
    state.colony, state.generation = later, ending.generation
    return ending
