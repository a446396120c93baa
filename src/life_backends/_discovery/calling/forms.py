"""The forms that people keep cells in. A new container is one line in CONTAINERS."""

import re
import reprlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from ..._core.grid import Cells, Size
from ..._system.errors import WrongOutput
from ..loading.stand_ins import StandIn
from .arguments import parameters_of

ROW_NAME = re.compile(r"_?(row\w*|r|i|(pos_?)?y(_?pos)?)", re.IGNORECASE)
COLUMN_NAME = re.compile(r"_?(col(umn)?|c|j|(pos_?)?x(_?pos)?)", re.IGNORECASE)
STATE_NAME = re.compile(r"_?(is_?)?(a?live|living|state|status|value|active)", re.IGNORECASE)

Key = str | int
"""The attribute, key or index under which a cell keeps its mark."""

Point = tuple[int, int]  # row, column
Rows = list[list[Any]]


class CellClass(NamedTuple):
    """One of their classes, and the parameters that it must be given."""

    name: str
    parameters: tuple[str, ...]

    @classmethod
    def of(cls, kind: type) -> "CellClass":
        needed = (
            p for p in parameters_of(kind) if p.default is p.empty or STATE_NAME.fullmatch(p.name)
        )
        return cls(kind.__name__, tuple(p.name for p in needed))

    @property
    def is_a_point(self) -> bool:
        count = len([name for name in self.parameters if not STATE_NAME.fullmatch(name)])
        return count == 2 and all(map(self._parameter_like, (ROW_NAME, COLUMN_NAME)))

    def make(self, kind: type, y: int, x: int, mark: object) -> object:
        known = {ROW_NAME: y, COLUMN_NAME: x, STATE_NAME: mark}
        values = {self._parameter_like(pattern): value for pattern, value in known.items()}
        return kind(**{name: values.get(name, StandIn()) for name in self.parameters})

    def position_of(self, point: object) -> tuple[int, int]:
        names = (*getattr(point, "__dict__", ()), *self.parameters)
        y, x = (getattr(point, next(filter(n.fullmatch, names))) for n in (ROW_NAME, COLUMN_NAME))
        return y, x

    def _parameter_like(self, pattern: re.Pattern[str]) -> str:
        return next(filter(pattern.fullmatch, self.parameters), "")


def members_of(cell: Any) -> dict[Key, Any]:
    if isinstance(cell, list):
        return dict(enumerate(cell[:1]))  # the rest is scratch space, such as its next state
    if isinstance(cell, dict):
        return cell
    slots = {name: getattr(cell, name, None) for name in getattr(cell, "__slots__", ())}
    of_class = {name: value for name, value in vars(type(cell)).items() if name[:2] != "__"}
    return of_class | slots | getattr(cell, "__dict__", {})


def mark_of(cell: Any, key: Key) -> Any:
    return cell[key] if isinstance(cell, list | dict) else getattr(cell, str(key))  # type: ignore[index]


def set_mark(cell: Any, key: Key, mark: object) -> None:
    if isinstance(cell, list | dict):
        cell[key] = mark  # type: ignore[index]
    else:
        setattr(cell, str(key), mark)


class Container(NamedTuple):
    """One way to hold a grid."""

    kind: type
    build: Callable[[Any], object]
    """It is given rows of marks or, if it is sparse, a dictionary of the live cells' marks."""
    is_sparse: bool = False
    needs_text: bool = False


def _every_cell(rows: Rows) -> dict[Point, Any]:
    return {(y, x): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}


SHARED_ROWS = "one row many times"
CONTAINERS = {
    "lists": Container(list, lambda rows: rows),
    "an array": Container(np.ndarray, np.array),
    "a set of coordinates": Container(set, set, is_sparse=True),
    "a list of strings": Container(list, lambda rows: list(map("".join, rows)), needs_text=True),
    "a string": Container(str, lambda rows: "\n".join(map("".join, rows)), needs_text=True),
    "a flat list": Container(list, lambda rows: [mark for row in rows for mark in row]),
    "a list of coordinates": Container(list, list, is_sparse=True),
    "a list of coordinate lists": Container(list, lambda live: list(map(list, live)), True),
    "a dictionary": Container(dict, _every_cell),
    "a dictionary of live cells": Container(dict, dict, is_sparse=True),
    "a defaultdict": Container(dict, lambda live: defaultdict(int, live), is_sparse=True),
    "tuples": Container(tuple, lambda rows: tuple(map(tuple, rows))),
    SHARED_ROWS: Container(list, lambda rows: rows[-1:] * len(rows)),
}


class Member(NamedTuple):
    """A member of one of their enumerations, by name, so that it can be sent to a process."""

    enumeration: str
    name: str

    def __repr__(self) -> str:
        return f"{self.enumeration}.{self.name}"


class Form(NamedTuple):
    """A container, and the marks for a dead cell and a live one."""

    container: str
    dead: Any = 0
    live: Any = 1
    key: Key | None = None
    """If each cell is an object, where in that its mark is."""
    cell_class: CellClass | None = None
    """If we must make those objects, or coordinates of their own class."""
    kind_of_cell: Any = None
    """That class itself, which only the worker has."""
    dtype: str | None = None
    others_are_live: bool | None = None
    """If it has more than two marks, such as one for a cell that has just died."""
    x_first: bool = False
    """For an answer in coordinates, where the cells were given in rows."""

    def __str__(self) -> str:
        if self.cell_class and self.is_sparse:
            return self.container.replace("coordinates", f"{self.cell_class.name} objects")
        if self.is_sparse:
            return self.container
        if self.key is not None:
            where = self.key if isinstance(self.key, str) else "first item"
            return f"{self.container} of cells whose {where} is {self.dead!r} or {self.live!r}"
        if self.container == SHARED_ROWS:
            return f"lists of {self.dead!r} and {self.live!r} that share one row, as its own do"
        marks = f"{self.container} of {self.dead!r} and {self.live!r}"
        return f"{marks} as {self.dtype}" if self.dtype else marks

    @property
    def is_sparse(self) -> bool:
        return CONTAINERS[self.container].is_sparse

    def with_classes(self, classes: Mapping[str, Any]) -> "Form":
        dead, live = (
            classes[mark.enumeration][mark.name] if isinstance(mark, Member) else mark
            for mark in (self.dead, self.live)
        )
        kind = classes[self.cell_class.name] if self.cell_class else None
        return self._replace(dead=dead, live=live, kind_of_cell=kind)

    def build(self, cells: Cells, corner: Point = (0, 0)) -> object:
        """Only a sparse form can have its corner anywhere but at 0,0."""
        build = CONTAINERS[self.container].build
        if self.is_sparse:
            points = (np.argwhere(cells) + corner).tolist()
            return build({self._point(y, x): self.live for y, x in points})
        if self.cell_class:
            return build([self._cell_objects(y, row) for y, row in enumerate(self._rows(cells))])
        if build is np.array and _is_number(self.live):
            return np.where(cells, self.live, self.dead).astype(self.dtype or type(self.live))
        return build(self._rows(cells))

    def write_into(self, grid: Any, cells: Cells) -> None:
        """Keeps what their own code made: its type of number, and its objects."""
        if isinstance(grid, np.ndarray) and self.key is None:
            grid[...] = self.build(cells)
            return
        for (y, x), mark in _every_cell(self._rows(cells)).items():
            holder, index = (grid, (y, x)) if isinstance(grid, dict) else (grid[y], x)
            if self.key is None:
                holder[index] = mark
            else:
                set_mark(holder[index], self.key, mark)

    def _point(self, y: int, x: int) -> object:
        return self.cell_class.make(self.kind_of_cell, y, x, True) if self.cell_class else (y, x)

    def _cell_objects(self, y: int, marks: list[Any]) -> list[object]:
        assert self.cell_class
        assert self.key
        row = [self.cell_class.make(self.kind_of_cell, y, x, mark) for x, mark in enumerate(marks)]
        for cell, mark in zip(row, marks, strict=True):
            set_mark(cell, self.key, mark)
        return row

    def _rows(self, cells: Cells) -> Rows:
        marks = (self.dead, self.live)
        return [[marks[cell] for cell in row] for row in cells.tolist()]

    def live_points(self, value: Any) -> set[Point]:
        """The cells of a sparse form."""
        if isinstance(value, dict):
            value = [point for point, mark in value.items() if mark or mark is None]
        try:
            points = map(self.cell_class.position_of, value) if self.cell_class else value
            return {(int(b), int(a)) if self.x_first else (int(a), int(b)) for a, b in points}
        except (TypeError, ValueError, AttributeError):
            raise self._mismatch(value) from None

    def read(self, value: Any, size: Size) -> Cells:
        """Any container will do, if it has these marks. Its shape may differ from `size`."""
        if self.is_sparse:
            return cells_of_points(self.live_points(value), size)
        try:
            cells = self._liveness(self._as_rows(value, size))
        except (TypeError, ValueError, LookupError, AttributeError):
            cells = None
        if cells is None or cells.ndim != 2:
            raise self._mismatch(value)
        return np.asarray(cells, np.uint8)

    def _mismatch(self, value: object) -> WrongOutput:
        # reprlib stops early, where cells that link to their neighbours would never end.
        return WrongOutput(f"gave {reprlib.repr(value):.70}, where {self} was expected")

    def _as_rows(self, value: Any, size: Size) -> Any:
        if isinstance(value, dict):
            return [[value[y, x] for x in range(size.width)] for y in range(size.height)]
        if isinstance(value, str):
            return value.strip("\n").split("\n")
        if self.container == "a flat list":
            return [value[at : at + size.width] for at in range(0, len(value), size.width)]
        return value

    def _liveness(self, rows: Any) -> Any:
        if self.key is not None:
            rows = [[mark_of(cell, self.key) for cell in row] for row in rows]
        if _is_number(self.live) and _is_number(self.dead):
            numbers = np.asarray(rows)
            if numbers.dtype.kind not in "biuf":
                return None
            # Cells that are not 0 may count their age; the next generation shows if that holds up.
            return numbers == 0 if self.live == 0 else numbers != self.dead
        marks = [[_comparable(mark) for mark in row] for row in rows]
        if self.others_are_live:
            return np.array([[mark != self.dead for mark in row] for row in marks])
        has_others = len({mark for row in marks for mark in row} - {self.live}) > 1
        if has_others and self.others_are_live is None:
            return None
        return np.array([[mark == self.live for mark in row] for row in marks])


def cells_of_points(points: Iterable[Point], size: Size) -> Cells:
    cells = np.zeros((size.height, size.width), np.uint8)
    for y, x in points:
        if 0 <= y < size.height and 0 <= x < size.width:
            cells[y, x] = 1
    return cells


def size_of_grid(value: Any) -> Size | None:
    """The size of anything that has rows and columns, or a key for each of them."""
    if isinstance(value, np.ndarray):
        return Size(value.shape[1], value.shape[0]) if value.ndim > 1 and value.size else None
    if isinstance(value, dict) and (0, 0) in value:
        height = next(y for y in range(len(value) + 1) if (y, 0) not in value)
        width = next(x for x in range(len(value) + 1) if (0, x) not in value)
        return (
            Size(width, height) if width * height == len(value) and min(width, height) > 2 else None
        )
    if isinstance(value, list | tuple) and len(value) > 2:
        widths = {len(row) if _is_a_row(row) else 0 for row in value}
        # Rows of two are more likely to be coordinates.
        return Size(max(widths), len(value)) if len(widths) == 1 and max(widths) > 2 else None
    return None


def _is_a_row(value: object) -> bool:
    return isinstance(value, list | tuple | str) or (
        isinstance(value, np.ndarray) and value.ndim > 0
    )


def shares_rows(grid: Any) -> bool:
    is_of_lists = isinstance(grid, list) and size_of_grid(grid) and isinstance(grid[0], list)
    return bool(is_of_lists) and all(row is grid[0] for row in grid)


def _is_number(mark: object) -> bool:
    return isinstance(mark, int | float) and not isinstance(mark, Enum)


def _comparable(mark: Any) -> Any:
    return tuple(mark) if isinstance(mark, list | np.ndarray) else mark
