"""The ways in which one candidate might be called, before any of them is tried."""

import inspect
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

from ..._spec.game import LIFE
from ..._spec.grid import Size
from ..calling.arguments import (
    GRID,
    GRID_NAME,
    HEIGHT,
    SHAPE,
    SIZE,
    SPARE_NAME,
    Arguments,
    Call,
    Offer,
    assignments,
    parameters_of,
)
from ..calling.forms import Form, size_of_grid
from ..calling.grid_places import MODULE, OBJECT, Place, holders_in, value_at
from ..calling.player import Player
from ..calling.usage import Usage
from ..loading.candidates import Candidate, Definition, constants_of_class, own_definitions
from ..loading.script import Script, script_of
from ..loading.stand_ins import StandIn
from ..loading.watchdog import Stopped, call_within
from ..submission import Submission
from .guesses import Named, values_mentioned
from .scoring import probe_of

OBLONG, SQUARE = Size(14, 13), Size(13, 13)
SETTING_UP_SECONDS = 2
MOST_CONSTRUCTIONS = 6
PLAIN = Form("lists")


class Setup(NamedTuple):
    """A usage that still lacks its form, and what was seen while it was set up."""

    usage: Usage
    own: Any
    """What the code itself keeps where the cells are to go."""
    named: Named


def setups_of(candidate: Candidate, submission: Submission) -> Iterator[Setup]:
    script, definition = script_of(submission), candidate.definition
    function = definition.find(script)
    constructions: list[Arguments | None] = [()]
    if candidate.method:
        member = inspect.getattr_static(function, candidate.method)
        if isinstance(member, property):
            return
        parameters = parameters_of(getattr(function, candidate.method))
        parameters = parameters[1:] if inspect.isfunction(member) else parameters
        constructions = [*_constructions(submission, definition), None]
    else:
        parameters = parameters_of(function)
    offer = Offer(_objects(submission) if parameters else {}, _words(candidate.constants))
    for arguments in assignments(parameters, offer, in_constructor=False):
        for construction in constructions:
            usage = Usage(
                submission, definition, candidate.method, construction, arguments, (), PLAIN
            )
            yield from _with_each_source(candidate, usage, script)


def _with_each_source(candidate: Candidate, usage: Usage, script: Script) -> Iterator[Setup]:
    player = _set_up(usage)
    if not player:
        return
    named = values_mentioned(candidate, player.roots, script)
    usage = replace(usage, copied_to=_unset_second_grid(candidate, player.roots[MODULE]))
    sources: list[Place] = [(name,) for name, role in usage.arguments if role == GRID]
    if not sources:
        objects = [name for name, role in usage.arguments if isinstance(role, Call)]
        for root in objects or [root for root in (OBJECT, MODULE) if root in player.roots]:
            sources += holders_in(player.roots[root], (root,), candidate.names, script)
    owns = {
        source: value_at(player.roots, source) if len(source) > 1 else None for source in sources
    }
    is_told_size = {HEIGHT, SHAPE, SIZE} & set(usage.roles)
    for source in sorted(sources, key=lambda source: size_of_grid(owns[source]) is None):
        own_size = size_of_grid(owns[source])
        has_ring = own_size and min(own_size) == min(player.size) + 2
        if not has_ring:
            yield Setup(replace(usage, source=source), owns[source], named)
        if has_ring or (is_told_size and not own_size):
            yield Setup(replace(usage, source=source, sizes_omit_ring=True), owns[source], named)


def _unset_second_grid(candidate: Candidate, module: ModuleType) -> Place | None:
    for name in sorted(candidate.names):
        is_second_grid = all(re.search(part, name.lower()) for part in (SPARE_NAME, GRID_NAME))
        if is_second_grid and isinstance(vars(module).get(name), StandIn):
            return (MODULE, name)
    return None


def first_size(usage: Usage) -> Size:
    return SQUARE if usage.takes_one_side else OBLONG


def _set_up(usage: Usage) -> Player | None:
    with suppress(Exception, SystemExit):
        return call_within(
            SETTING_UP_SECONDS, lambda: Player(usage, probe_of(first_size(usage)), LIFE)
        )
    return None


@cache
def _objects(submission: Submission) -> dict[str, list[Call]]:
    """Objects of their own classes that hold a grid, which a function might take as its board."""
    script, objects = script_of(submission), {}
    for definition, value in own_definitions(script).items():
        if inspect.isclass(value) and not issubclass(value, Enum | BaseException):
            made = _made(submission, definition, {})
            calls = [Call(definition, arguments) for arguments, holds in made.items() if holds]
            objects[definition.name] = calls[:2]
    return objects


@cache
def _constructions(submission: Submission, definition: Definition) -> list[Arguments]:
    others = {
        name: calls for name, calls in _objects(submission).items() if name != definition.name
    }
    made = _made(submission, definition, others)
    return sorted(made, key=lambda arguments: not made[arguments])[:MOST_CONSTRUCTIONS]


def _made(
    submission: Submission, definition: Definition, objects: dict[str, list[Call]]
) -> dict[Arguments, bool]:
    """The ways to make an object that differ in effect, and whether each one holds a grid."""
    script = script_of(submission)
    kind = definition.find(script)
    made: dict[Arguments, bool] = {}
    effects = set()
    offer = Offer(objects, _words(constants_of_class(kind, script)))
    with suppress(Stopped):  # a constructor that never ends will do no better with other arguments
        for arguments in assignments(parameters_of(kind.__init__)[1:], offer, in_constructor=True):
            player = _set_up(Usage(submission, definition, "__init__", arguments, (), (), PLAIN))
            members = list(getattr(player and player.roots[OBJECT], "__dict__", {}).values())
            if player and (effect := tuple(map(_outline, members))) not in effects:
                effects.add(effect)
                made[arguments] = any(size_of_grid(m) or isinstance(m, set | dict) for m in members)
    return made


def _outline(value: object) -> object:
    """As much of an attribute as could change how a step goes."""
    if isinstance(value, str) or (type(value) is int and value > 1):
        return value
    return type(value), size_of_grid(value)


def _words(constants: Iterable[object]) -> list[str]:
    return [word for word in dict.fromkeys(constants) if isinstance(word, str) and word.isalpha()]
