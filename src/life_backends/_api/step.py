"""`life.step`."""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from .._backends.registry import BackendLike
from .._simulation.array_step import MOST_GENERATIONS, stepped
from .._spec.game import LIFE, Game, parse_boundary
from .._spec.grid import Cells
from .._spec.rule import Rule
from .._system.errors import LifeError
from .simulation import Simulation
from .start import HoldsCells, StartLike
from .stepped import Stepped, remembering


def step(
    cells: StartLike,
    generations: int = 1,
    *,
    rule: str | None = None,
    boundary: str | None = None,
    backend: BackendLike = "auto",
) -> Cells:
    """The cells after this many generations, as a new uint8 array.

    `rule` and `boundary` default to the start's own; an array's are B3/S23 and "dead". The result
    for a `Start` or a `Simulation` remembers both, so it can be stepped again.
    """
    if isinstance(cells, Stepped) and cells.game == LIFE:  # the user made it from one of ours
        cells = np.asarray(cells)
    own = cells.game if isinstance(cells, Stepped) else LIFE
    game: Game | None = own
    if rule is not None or boundary is not None:
        game = _game_asked(
            str(own.rule if rule is None else rule),
            str(own.boundary if boundary is None else boundary),
        )
    if isinstance(cells, Stepped):
        after = _step_again(cells, generations, backend) if game == own else None
    else:
        after = stepped(cells, generations, game, backend) if game else None
    if after is not None:
        return after
    simulation = Simulation(cells, rule=rule, boundary=boundary, backend=backend)
    simulation.advance(generations)
    if not isinstance(cells, HoldsCells | Stepped):
        return simulation.to_array()
    box = simulation.box if simulation.boundary == "plane" else None
    game = Game(simulation.rule, simulation.boundary)
    return remembering(simulation.to_array(), game, (box.left, box.top) if box else (0, 0))


@lru_cache(64)
def _game_asked(rule: str, boundary: str) -> Game | None:
    """None if there is more to it, such as a mistake or a rule that names a grid."""
    with suppress(LifeError):
        return Game(Rule(rule), parse_boundary(boundary))
    return None


def _step_again(cells: Stepped, generations: int, backend: BackendLike) -> Cells | None:
    """Keeps a loop quick. None if the usual way must be taken."""
    game, plain = cells.game, np.asarray(cells)
    if game.boundary != "plane":
        after = stepped(plain, generations, game, backend)
        return None if after is None else remembering(after, game)
    margin = MOST_GENERATIONS  # no cell can reach an edge this far off
    padded = np.zeros([side + 2 * margin for side in plain.shape], np.uint8)
    padded[margin:-margin, margin:-margin] = plain
    after = stepped(padded, generations, Game(game.rule, "dead"), backend)
    if after is None or not after.any():
        return None
    rows, columns = np.flatnonzero(after.any(axis=1)), np.flatnonzero(after.any(axis=0))
    live = after[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
    left, top = cells.corner
    return remembering(live, game, (left - margin + int(columns[0]), top - margin + int(rows[0])))
