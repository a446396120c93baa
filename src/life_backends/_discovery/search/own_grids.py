"""The grids that a submission makes for itself, in its globals or with a function."""

import copy
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from ..._core.game import LIFE
from ..._core.soup import probe_grid
from ..calling.arguments import GRID, Offer, assignments, parameters_of, roles_in
from ..calling.forms import size_of_grid
from ..calling.grid_places import RESULT
from ..calling.player import Player
from ..calling.usage import Usage
from ..loading.candidates import Candidate, candidates_in
from ..loading.saved_globals import reset_globals
from ..loading.script import script_of
from ..loading.syntax import returns_a_value
from ..loading.watchdog import Stopped, call_within
from ..project import Project
from .objects import OBLONG, PLAIN

SECONDS = 0.2
MIN_SIDE = 5  # a smaller one is a kernel, a list of offsets or a pattern


@cache
def own_grids(project: Project) -> dict[str, Any]:
    """Each by the name of its global, or of the function that made it."""
    script = script_of(project)
    makers = [c for c in candidates_in(script) if c.tree and returns_a_value(c.tree)]
    made = [(maker.name, _made_by(maker, project)) for maker in makers if not maker.method]
    reset_globals(script)
    kept = [pair for module in script.modules.values() for pair in vars(module).items()]
    return {name: copy.copy(value) for name, value in (*kept, *made) if _is_a_board(value)}


def _made_by(maker: Candidate, project: Project) -> object:
    """What it returns, if it is no step and needs no grid."""
    parameters = parameters_of(maker.definition.find(script_of(project)))
    arguments = next(assignments(parameters, Offer({}, []), in_constructor=False), None)
    if arguments is None or GRID in roles_in(arguments) or maker.has_the_rule:
        return None
    usage = Usage(project, maker.definition, None, (), arguments, (), PLAIN)
    with suppress(Exception, SystemExit, Stopped):
        player = Player(usage, probe_grid(OBLONG), LIFE)
        call_within(SECONDS, player.call)
        return player.roots[RESULT]
    return None


def _is_a_board(value: object) -> bool:
    if isinstance(value, np.ndarray) and (value.ndim != 2 or value.dtype.kind not in "biuf"):
        return False
    size = size_of_grid(value)
    return size is not None and min(size) >= MIN_SIDE
