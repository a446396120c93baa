"""Puts a script's globals back as they were loaded, so that no call sees what another left."""

import copy
from functools import cache
from typing import Any

import numpy as np

from .script import Script

CONTAINERS = (list, dict, set, np.ndarray)
MAX_ITEMS = 1 << 21  # anything larger is a table, and too slow to copy for every grid


def reset_globals(script: Script) -> None:
    """It works in place, so rows and grids that were one stay one."""
    for container, contents in _as_loaded(script):
        if isinstance(container, dict | set):
            container.clear()
            container.update(contents)
        else:
            container[:] = contents


@cache
def _as_loaded(script: Script) -> list[tuple[Any, Any]]:
    """Every container that its globals lead to, through its own objects, and a shallow copy."""
    found: list[Any] = [vars(module) for module in script.modules.values()]
    seen, saved = set(map(id, found)), []
    for value in found:  # it grows as it is gone through
        if isinstance(value, CONTAINERS):
            saved.append((value, copy.copy(value)))
        for inner in _inside(value):
            if _can_change(inner, script) and id(inner) not in seen:
                seen.add(id(inner))
                found.append(inner)
    return saved


def _inside(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [inner for key, inner in value.items() if key != "__builtins__"]
    if isinstance(value, np.ndarray):
        return list(value.flat) if value.dtype == object else []
    if isinstance(value, type):  # a constructor may add its rows to a list of the class's
        return [inner for name, inner in vars(value).items() if not name.endswith("_")]
    return list(value) if isinstance(value, list | set | tuple) else [getattr(value, "__dict__", 0)]


def _can_change(value: Any, script: Script) -> bool:
    if isinstance(value, np.ndarray):
        return value.flags.writeable and value.ndim > 0 and value.size <= MAX_ITEMS
    if type(value) in (list, tuple, set) or isinstance(value, dict):
        return len(value) <= MAX_ITEMS
    return script.owns(value if isinstance(value, type) else type(value))
