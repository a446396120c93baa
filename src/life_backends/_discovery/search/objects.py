"""The ways to come by an object of one of their classes: to make one, or to take the script's."""

import inspect
import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from ..._core.game import LIFE
from ..._core.grid import Size
from ..._core.soup import probe_grid
from ..calling.arguments import (
    HEIGHT,
    STAND_IN,
    WIDTH,
    Arguments,
    Call,
    Offer,
    assignments,
    parameters_of,
)
from ..calling.forms import Form, size_of_grid
from ..calling.grid_places import OBJECT, Place, value_at
from ..calling.player import Player
from ..calling.usage import Usage
from ..loading.candidates import Definition, constants_of_class, is_ordinary_class, own_definitions
from ..loading.script import Script, script_of
from ..loading.watchdog import Stopped, call_within
from ..project import Project

OBLONG, SQUARE = Size(14, 13), Size(13, 13)
SETTING_UP_SECONDS = 2
MAX_CONSTRUCTIONS = 6
PLAIN = Form("lists")


def first_size(usage: Usage) -> Size:
    return SQUARE if usage.takes_one_side else OBLONG


def set_up(usage: Usage) -> Player | None:
    with suppress(Exception, SystemExit):
        return call_within(
            SETTING_UP_SECONDS, lambda: Player(usage, probe_grid(first_size(usage)), LIFE)
        )
    return None


def own_objects(script: Script, definition: Definition) -> list[Place]:
    """Where the script keeps objects of this class: in a global, or in an object that is in one."""
    kind = definition.find(script)
    found: list[tuple[Place, Any]] = []
    for file, module in script.modules.items():
        found += [((file, name), value) for name, value in vars(module).items()]
    for place, value in [pair for pair in found if script.owns(type(pair[1]))]:
        found += [
            ((*place, name), member) for name, member in getattr(value, "__dict__", {}).items()
        ]
    return [place for place, value in found if type(value) is kind]


@cache
def objects_with_grids(project: Project) -> dict[str, list[Call]]:
    """Objects of their own classes that hold a grid, which a function might take as its board."""
    script, objects = script_of(project), {}
    for definition, value in own_definitions(script).items():
        if is_ordinary_class(value):
            made = _made(project, definition, {})
            calls = [Call(definition, arguments) for arguments in made if made[arguments]]
            objects[definition.name] = calls[:2]
    return objects


@cache
def constructions_of(project: Project, definition: Definition) -> list[Arguments]:
    others = {
        name: calls
        for name, calls in objects_with_grids(project).items()
        if name != definition.name
    }
    return list(_made(project, definition, others))[:MAX_CONSTRUCTIONS]


def takes_a_size(usage: Usage) -> bool:
    """Whether the step is a method of a class that can be made with a size."""
    made = constructions_of(usage.project, usage.definition) if usage.method else []
    return any(replace(usage, construction=arguments).is_told_size for arguments in made)


def _made(
    project: Project, definition: Definition, objects: dict[str, list[Call]]
) -> dict[Arguments, int]:
    """The ways to make an object that differ in effect, by how well each holds a grid."""
    script = script_of(project)
    kind = definition.find(script)
    made: dict[Arguments, int] = {}
    effects = set()
    offer = Offer(objects, words_among(constants_of_class(kind, script)))
    with suppress(Stopped):  # a constructor that never ends will do no better with other arguments
        parameters = parameters_of(kind.__init__)[1:]
        guesses = assignments(parameters, offer, in_constructor=True)
        for arguments in (*_like_its_own_object(script, definition, parameters), *guesses):
            player = set_up(Usage(project, definition, "__init__", arguments, (), (), PLAIN))
            members = list(getattr(player and player.roots[OBJECT], "__dict__", {}).values())
            if player and (effect := tuple(map(_outline, members))) not in effects:
                effects.add(effect)
                made[arguments] = max((_fit(member, player.size) for member in members), default=0)
    return dict(sorted(made.items(), key=lambda pair: -pair[1]))


def _like_its_own_object(
    script: Script, definition: Definition, parameters: list[inspect.Parameter]
) -> Iterator[Arguments]:
    """The arguments that the script's own object has kept, but with our size for its size."""
    for place in own_objects(script, definition)[:1]:
        members = getattr(value_at(script.modules, place), "__dict__", {})
        sides = [side for member in members.values() for side in size_of_grid(member) or ()]
        kept = {p.name: members.get(p.name, p.default) for p in parameters}
        names = [name for name, value in kept.items() if type(value) is int and value in sides]
        literals = {
            name: repr(value) if type(value) in (bool, int, float, str) else STAND_IN
            for name, value in kept.items()
        }
        for roles in itertools.permutations((HEIGHT, WIDTH)[: len(names)]) if names else ():
            yield tuple((literals | dict(zip(names, roles, strict=False))).items())


def _fit(member: object, size: Size) -> int:
    own = size_of_grid(member)
    if own and min(own) >= min(size):
        return 2 if max(own) <= max(size) + 2 else 1
    return int(isinstance(member, set | dict))


def _outline(value: object) -> object:
    """As much of an attribute as could change how a step goes."""
    if isinstance(value, str) or (type(value) is int and value > 1):
        return value
    return type(value), size_of_grid(value)


def words_among(constants: Iterable[object]) -> list[str]:
    return [word for word in dict.fromkeys(constants) if isinstance(word, str) and word.isalpha()]
