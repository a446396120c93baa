"""The ways in which one candidate might be called, before any of them is tried."""

import inspect
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ..._core.grid import Size
from ..._core.soup import probe_grid
from ..calling.arguments import (
    GRID,
    GRID_NAME,
    SPARE_NAME,
    Arguments,
    Call,
    Offer,
    assignments,
    parameters_of,
)
from ..calling.forms import size_of_grid
from ..calling.grid_places import MODULE, OBJECT, Place, holders_in, value_at
from ..calling.usage import Usage
from ..loading.candidates import Candidate, candidates_in
from ..loading.script import Script, script_of
from ..loading.stand_ins import StandIn
from ..loading.syntax import bounds_of_loops
from ..project import Project
from .guesses import Named, values_mentioned
from .objects import (
    PLAIN,
    constructions_of,
    first_size,
    objects_with_grids,
    own_objects,
    set_up,
    words_among,
)

PREPARATION_NAME = r"ini|set_?up|reset|clear|crea|make|build|new|random|seed|populat|generate|start"


class Setup(NamedTuple):
    """A usage that still lacks its form, and what was seen while it was set up."""

    usage: Usage
    own: Any
    """What the code itself keeps where the cells are to go."""
    named: Named


def setups_of(candidate: Candidate, project: Project) -> Iterator[Setup]:
    script, definition = script_of(project), candidate.definition
    function = definition.find(script)
    constructions: list[Arguments | None] = [()]
    if candidate.method:
        member = inspect.getattr_static(function, candidate.method)
        if isinstance(member, property):
            return
        parameters = parameters_of(getattr(function, candidate.method))
        parameters = parameters[1:] if inspect.isfunction(member) else parameters
        constructions = [*constructions_of(project, definition), None]
    else:
        parameters = parameters_of(function)
    bounds = bounds_of_loops(candidate.tree) if candidate.tree else ()
    offer = Offer(
        objects_with_grids(project) if parameters else {},
        words_among(candidate.constants),
        bounds,
    )
    for arguments in assignments(parameters, offer, in_constructor=False):
        usage = Usage(project, definition, candidate.method, (), arguments, (), PLAIN)
        usages = [replace(usage, construction=construction) for construction in constructions]
        if candidate.method:
            owns = [replace(usage, own_object=place) for place in own_objects(script, definition)]
            usages[1:1] = owns[:1]
        for one in usages:
            setups = list(_with_each_source(candidate, one, script))
            has_a_grid = any(size_of_grid(setup.own) for setup in setups)
            if not has_a_grid and one.construction is not None:
                yield from _after_preparation(candidate, one)
            yield from setups


def _after_preparation(candidate: Candidate, usage: Usage) -> Iterator[Setup]:
    """Its grid may be made only by a function that a button calls, or that follows __init__."""
    if GRID in usage.roles:
        return
    script = script_of(usage.project)
    for other in _preparations(script):
        is_beside = other.definition == usage.definition if usage.method else not other.method
        if is_beside and other.names & candidate.names:
            setups = _with_each_source(
                candidate, replace(usage, preparation=other.own_name), script
            )
            # All are set up before any is tried, since a trial changes the script's globals.
            yield from [setup for setup in setups if _has_cells(setup.own, usage)]


def _has_cells(own: Any, usage: Usage) -> bool:
    is_flat = isinstance(own, list) and len(own) == math.prod(first_size(usage))
    return is_flat or size_of_grid(own) is not None


@cache
def _preparations(script: Script) -> list[Candidate]:
    return [
        candidate
        for candidate in candidates_in(script)
        if re.search(PREPARATION_NAME, candidate.own_name.lower()) and not candidate.has_a_game_loop
    ]


def _with_each_source(candidate: Candidate, usage: Usage, script: Script) -> Iterator[Setup]:
    player = set_up(usage)
    if not player:
        return
    named = values_mentioned(candidate, player.roots, script)
    sources: list[Place] = [(name,) for name, role in usage.arguments if role == GRID]
    if not sources:
        objects = [name for name, role in usage.arguments if isinstance(role, Call)]
        for root in objects or [root for root in (OBJECT, MODULE) if root in player.roots]:
            sources += holders_in(player.roots[root], (root,), candidate.names, script)
    owns = {
        source: _as_it_is_now(value_at(player.roots, source)) if len(source) > 1 else None
        for source in sources
    }
    for source in sorted(sources, key=lambda source: size_of_grid(owns[source]) is None):
        usage = replace(
            usage, copied_to=_second_grid(candidate, player.roots[MODULE], owns[source])
        )
        own_size = size_of_grid(owns[source])
        if GRID in usage.roles and _is_the_probe(owns[source], player.size):
            owns[source] = None  # it keeps whatever form it is given
        has_ring = own_size and min(own_size) == min(player.size) + 2
        if not has_ring:
            yield Setup(replace(usage, source=source), owns[source], named)
        if has_ring or (usage.is_told_size and not own_size):
            yield Setup(replace(usage, source=source, sizes_omit_ring=True), owns[source], named)


def _is_the_probe(own: Any, size: Size) -> bool:
    is_of_lists = type(own) is list and all(type(row) is list for row in own)
    return is_of_lists and own == probe_grid(size).tolist()


def _as_it_is_now(grid: Any) -> Any:
    return grid.copy() if type(grid) in (list, dict, set) else grid


def _second_grid(candidate: Candidate, module: ModuleType, own: Any) -> Place | None:
    """A global that its script made as a copy of its grid, or did not get to make."""
    for name in sorted(candidate.names):
        value = vars(module).get(name)
        is_spare = all(re.search(part, name.lower()) for part in (SPARE_NAME, GRID_NAME))
        if (is_spare and isinstance(value, StandIn)) or _is_a_copy(value, own):
            return (MODULE, name)
    return None


def _is_a_copy(grid: Any, own: Any) -> bool:
    """Two blank grids are alike by chance."""
    if not size_of_grid(own) or size_of_grid(grid) != size_of_grid(own) or isinstance(own, dict):
        return False
    if grid is own or grid[0] is own[0]:
        return False
    return np.array_equal(grid, own) and bool(np.any(np.asarray(own) != np.asarray(own).flat[:1]))
