"""`life.step`."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

import numpy as np

from .._backends.abilities import QuickWhenSmall
from .._backends.choice import choose
from .._backends.registry import BackendLike, built_in, spelt_out
from .._spec.game import LIFE, Game, Rule, parse_boundary
from .._spec.grid import LONGEST_SIDE, Cells, checked_cells
from .._system.errors import LifeError
from .arguments import checked_generations, checked_threads
from .simulation import Simulation
from .stacks import is_a_stack, step_stack
from .start import HoldsCells, StartLike
from .stepped import Stepped, remembering

WIDEST_MARGIN = 32


def step(
    cells: StartLike,
    generations: int = 1,
    *,
    rule: str | None = None,
    boundary: str | None = None,
    backend: BackendLike = "auto",
    threads: int | None = None,
) -> Cells:
    """The cells after this many generations, as a new uint8 array.

    `rule` and `boundary` default to the start's own; an array's are B3/S23 and "dead". The result
    for a `Start` or a `Simulation` remembers both, so it can be stepped again. An array with
    more than two axes is a stack of grids.
    """
    if type(generations) is not int:
        generations = checked_generations(generations)
    after, threads = None, threads if threads is None else checked_threads(threads)
    if type(cells) is np.ndarray:
        game = LIFE if rule is None and boundary is None else _game_asked(LIFE, rule, boundary)
        after = _step_array(cells, generations, game, backend, threads) if game else None
    elif isinstance(cells, Stepped) and cells.game == LIFE:  # the user made it from one of ours
        return step(
            np.asarray(cells),
            generations,
            rule=rule,
            boundary=boundary,
            backend=backend,
            threads=threads,
        )
    elif isinstance(cells, Stepped) and _game_asked(cells.game, rule, boundary) == cells.game:
        after = _step_again(cells, generations, backend, threads)
    if after is not None:
        return after

    if is_a_stack(cells):
        return step_stack(cells, generations, rule, boundary, backend, threads)
    simulation = Simulation(cells, rule=rule, boundary=boundary, backend=backend, threads=threads)
    simulation.advance(generations)
    if not isinstance(cells, HoldsCells | Stepped):
        return simulation.to_array()
    box = simulation.box if simulation.boundary == "plane" else None
    game = Game(simulation.rule, simulation.boundary)
    return remembering(simulation.to_array(), game, (box.left, box.top) if box else (0, 0))


# The rest is a shortcut for small arrays. Wherever it gives None, a simulation takes over, and
# says what is amiss if anything is.


def _step_array(
    cells: Cells, generations: int, game: Game, backend: BackendLike, threads: int | None
) -> Cells | None:
    if cells.ndim != 2 or not 0 < cells.size <= LONGEST_SIDE or generations < 1:
        return None
    if game.boundary == "plane" or not isinstance(backend, str):
        return None
    if not (step_array := _step_array_of(backend)):
        return None
    if cells.dtype.char != "B":
        try:
            cells = (cells if cells.dtype.char == "?" else checked_cells(cells)).view(np.uint8)
        except LifeError:
            return None
    return step_array(np.ascontiguousarray(cells), generations, game, threads)


def _step_again(
    cells: Stepped, generations: int, backend: BackendLike, threads: int | None
) -> Cells | None:
    game, plain = cells.game, np.asarray(cells)
    if game.boundary != "plane":
        after = _step_array(plain, generations, game, backend, threads)
        return None if after is None else remembering(after, game)
    if not 0 < (margin := generations) <= WIDEST_MARGIN:  # no cell can reach an edge that far off
        return None
    padded = np.zeros([side + 2 * margin for side in plain.shape], np.uint8)
    padded[margin:-margin, margin:-margin] = plain
    after = _step_array(padded, generations, Game(game.rule, "dead"), backend, threads)
    if after is None or not after.any():
        return None
    rows, columns = np.flatnonzero(after.any(axis=1)), np.flatnonzero(after.any(axis=0))
    live = after[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
    left, top = cells.corner
    return remembering(live, game, (left - margin + int(columns[0]), top - margin + int(rows[0])))


def _game_asked(own: Game, rule: str | None, boundary: str | None) -> Game | None:
    return _parsed(
        str(own.rule if rule is None else rule), str(own.boundary if boundary is None else boundary)
    )


@lru_cache(64)
def _parsed(rule: str, boundary: str) -> Game | None:
    """None for a mistake, or for a rule that names a grid."""
    with suppress(LifeError):
        return Game(Rule(rule), parse_boundary(boundary) or "dead")
    return None


@lru_cache(64)
def _step_array_of(name: str) -> Callable[[Cells, int, Game, int | None], Cells | None] | None:
    if not built_in(spelt_out(name)):  # someone's own code is loaded only by a simulation
        return None
    backend = choose(name).backend
    return backend.step_array if issubclass(backend, QuickWhenSmall) else None
