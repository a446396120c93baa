"""Where a grid can be: in an argument, an attribute, a global, or what was returned."""

import re
from collections.abc import Collection, Iterator, Mapping
from types import ModuleType
from typing import Any

import numpy as np

from ..loading.script import Script
from ..loading.stand_ins import StandIn
from .arguments import GRID_NAME

Place = tuple[Any, ...]
"""A parameter's name or one of the three below, and then attributes or the index in a tuple."""
Roots = dict[str, Any]

OBJECT, MODULE, RESULT = "<object>", "<module>", "<result>"
HOLDERS = (list, tuple, set, frozenset, dict, str, np.ndarray)
LONGEST_PLACE = 4


def value_at(roots: Mapping[Any, Any], place: Place) -> Any:
    value = roots[place[0]]
    for key in place[1:]:
        value = value[key] if isinstance(key, int) else getattr(value, key, None)
    return value


def put_at(roots: Roots, place: Place, value: object) -> None:
    if len(place) == 1:
        roots[place[0]] = value
    else:
        object.__setattr__(value_at(roots, place[:-1]), place[-1], value)  # even if it is frozen


def describe(place: Place) -> str:
    words = {OBJECT: ["self"], MODULE: [], RESULT: ["the result"]}.get(place[0], [place[0]])
    return ".".join([*words, *(key for key in place[1:] if isinstance(key, str))])


def holders_in(value: Any, place: Place, names: Collection[str], script: Script) -> Iterator[Place]:
    """The attributes among `names` that hold a grid, or look as if they are waiting for one."""
    is_theirs = script.owns(type(value)) or (
        isinstance(value, ModuleType) and value in script.modules.values()
    )
    if not (is_theirs or isinstance(value, StandIn)) or len(place) >= LONGEST_PLACE:
        return
    own = {**vars(type(value)), **getattr(value, "__dict__", {})}
    for name in sorted(names):
        member = (
            getattr(value, name, None) if name in getattr(value, "__slots__", ()) else own.get(name)
        )
        is_unset = isinstance(member, StandIn | None) and name in script.names_set
        if isinstance(member, HOLDERS) or (is_unset and re.search(GRID_NAME, name.lower())):
            yield (*place, name)
        if is_theirs and not (isinstance(member, StandIn) and place[0] == MODULE):
            yield from holders_in(member, (*place, name), names, script)
