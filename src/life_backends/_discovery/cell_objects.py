"""Cells that are objects of someone's own class, or small lists or dictionaries."""

import inspect
import re
from typing import Any, NamedTuple

from .stand_ins import StandIn

ROW_NAME = re.compile(r"_?(row\w*|r|i|(pos_?)?y(_?pos)?)", re.IGNORECASE)
COLUMN_NAME = re.compile(r"_?(col(umn)?|c|j|(pos_?)?x(_?pos)?)", re.IGNORECASE)
STATE_NAME = re.compile(r"_?(is_?)?(a?live|living|state|status|value|active)", re.IGNORECASE)

Key = str | int
"""The attribute, key or index under which a cell keeps its mark."""


class CellClass(NamedTuple):
    """One of their classes, and the parameters that it cannot be made without."""

    name: str
    parameters: tuple[str, ...]

    @classmethod
    def of(cls, kind: type) -> "CellClass":
        try:
            parameters = list(inspect.signature(kind).parameters.values())
        except ValueError:  # it extends a built-in class
            parameters = []
        named = (p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
        return cls(kind.__name__, tuple(p.name for p in named if p.default is p.empty))

    @property
    def is_a_point(self) -> bool:
        return len(self.parameters) == 2 and all(map(self._parameter_like, (ROW_NAME, COLUMN_NAME)))

    def make(self, kind: type, y: int, x: int, mark: object) -> object:
        known = {ROW_NAME: y, COLUMN_NAME: x, STATE_NAME: mark}
        values = {self._parameter_like(pattern): value for pattern, value in known.items()}
        return kind(*(values.get(name, StandIn()) for name in self.parameters))

    def position_of(self, point: object) -> tuple[int, int]:
        y, x = (getattr(point, self._parameter_like(name)) for name in (ROW_NAME, COLUMN_NAME))
        return y, x

    def _parameter_like(self, pattern: re.Pattern[str]) -> str:
        return next(filter(pattern.fullmatch, self.parameters), "")


def members_of(cell: Any) -> dict[Key, Any]:
    if isinstance(cell, list):
        return dict(enumerate(cell[:1]))  # the rest is scratch space, such as its next state
    if isinstance(cell, dict):
        return cell
    slots = {name: getattr(cell, name, None) for name in getattr(cell, "__slots__", ())}
    return slots | getattr(cell, "__dict__", {})


def mark_of(cell: Any, key: Key) -> Any:
    return cell[key] if isinstance(cell, list | dict) else getattr(cell, str(key))  # type: ignore[index]


def set_mark(cell: Any, key: Key, mark: object) -> None:
    if isinstance(cell, list | dict):
        cell[key] = mark  # type: ignore[index]
    else:
        setattr(cell, str(key), mark)
