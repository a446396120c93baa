"""Puts a script's globals back as they were loaded, so that no try sees another's leavings."""

import copy
from functools import cache
from typing import Any

from .forms import size_of_grid
from .script import Script

Namespace = dict[str, Any]


def reset_globals(script: Script) -> None:
    """Global objects get their attributes back too."""
    copies: dict[int, Any] = {}
    for namespace, as_loaded, grid_names in _as_loaded(script):
        for name in set(namespace) - set(as_loaded):
            del namespace[name]
        namespace.update(as_loaded)
        namespace.update({name: _copy_of_grid(as_loaded[name], copies) for name in grid_names})


@cache
def _as_loaded(script: Script) -> list[tuple[Namespace, Namespace, list[str]]]:
    """Each namespace, what it held at first, and the names of the grids in that."""
    modules = [vars(module) for module in script.modules.values()]
    objects = [
        vars(value)
        for namespace in modules
        for value in namespace.values()
        if script.owns(type(value)) and isinstance(getattr(value, "__dict__", None), dict)
    ]
    return [
        (namespace, dict(namespace), _grid_names(namespace, script))
        for namespace in (*modules, *objects)
    ]


def _grid_names(namespace: Namespace, script: Script) -> list[str]:
    """A grid of their own objects is left out, since those may refer to each other."""
    return [
        name
        for name, value in namespace.items()
        if not isinstance(value, dict) and size_of_grid(value)
        if not script.owns(type(value[0][0]))
    ]


def _copy_of_grid(grid: Any, copies: dict[int, Any]) -> Any:
    """Rows and grids that were one stay one. It is many times as quick as `deepcopy`."""

    def copy_once(value: Any) -> Any:
        if id(value) not in copies:
            copies[id(value)] = copy.copy(value)
        return copies[id(value)]

    if isinstance(grid, list) and id(grid) not in copies:
        copies[id(grid)] = [copy_once(row) for row in grid]
    return copy_once(grid)
