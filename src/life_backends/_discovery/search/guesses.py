"""Guesses at the marks and the size that some code uses, from the values that it mentions."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Any

import numpy as np

from ..._core.grid import Size
from ..calling.forms import (
    COLUMN_NAME,
    CONTAINERS,
    ROW_NAME,
    SHARED_ROWS,
    STATE_NAME,
    CellClass,
    Form,
    Member,
    members_of,
    size_of_grid,
)
from ..calling.grid_places import HOLDERS, Roots
from ..loading.candidates import CELL_CLASS_NAME, Candidate, own_classes
from ..loading.script import Script
from ..loading.stand_ins import StandIn

USUAL_MARKS = [(0, 1), (False, True), (0, 255), (0.0, 1.0), (1, 0)]
USUAL_DEAD_MARKS = (" ", ".")
LIVE_NAME = re.compile(r"live|^on$|full|fill|occupied|viv", re.IGNORECASE)
DEAD_NAME = re.compile(r"dead|^off$|empty|blank|mort|muert", re.IGNORECASE)
SHARE_OF_WORK = re.compile(r"chunk|band|block|strip|worker|thread|proc", re.IGNORECASE)
LONGEST_MARK, MAX_MARKS, LIKELIEST_FORMS = 12, 7, 3
MAX_GUESSED_SIDE, MAX_CELLS, MAX_SIDES = 2000, 500_000, 6

Named = list[tuple[str, Any]]


def values_mentioned(candidate: Candidate, roots: Roots, script: Script) -> Named:
    """The globals and attributes that the code reads, each with its name."""
    owners = [*roots.values(), *script.modules.values()]
    found: Named = []
    for owner in owners:  # it grows as it is gone through
        members = {**vars(type(owner)), **getattr(owner, "__dict__", {})}
        for name in sorted(candidate.names & set(members)):
            value = members[name]
            if not isinstance(value, StandIn):
                found.append((name, value))
            if script.owns(value) and not any(value is known for known in owners):
                owners.append(value)
    return found


def forms_to_try(own: Any, named: Named, candidate: Candidate, script: Script) -> Iterator[Form]:
    """`own` is what the code itself keeps where the cells are to go, if anything."""
    cells = _cells_of(own) if size_of_grid(own) else []
    if cells and _holds_its_mark(cells[0], script):
        yield from _forms_of_own_cells(cells[0], named, candidate)
        return
    pairs = _mark_pairs([cell for cell in cells if _is_mark(cell)], named, candidate.constants)
    plain = _plain_forms(own, pairs)
    yield from itertools.islice(plain, LIKELIEST_FORMS)
    if not cells:
        yield from _forms_with_their_classes(pairs, candidate, script)
    yield from plain


def _holds_its_mark(cell: object, script: Script) -> bool:
    return isinstance(cell, list | dict) or (script.owns(type(cell)) and not isinstance(cell, Enum))


def _forms_of_own_cells(cell: object, named: Named, candidate: Candidate) -> Iterator[Form]:
    for key, value in members_of(cell).items():
        is_position = ROW_NAME.fullmatch(str(key)) or COLUMN_NAME.fullmatch(str(key))
        if _is_mark(value) and not is_position:
            for dead, live in _mark_pairs([value], named, candidate.constants):
                if type(_portable(value)) is type(dead):
                    yield Form("lists", dead, live, key)


def _forms_with_their_classes(
    pairs: list[tuple[Any, Any]], candidate: Candidate, script: Script
) -> Iterator[Form]:
    for name, kind in own_classes(script).items():
        cell_class = CellClass.of(kind)
        if cell_class.is_a_point:
            yield Form("a set of coordinates", cell_class=cell_class)
            yield Form("a list of coordinates", cell_class=cell_class)
        if CELL_CLASS_NAME.search(name) and not issubclass(kind, Enum):
            keys = filter(STATE_NAME.fullmatch, sorted(candidate.names))
            for key, (dead, live) in itertools.product(keys, pairs[:2]):
                yield Form("lists", dead, live, key, cell_class)
                yield Form("an array", dead, live, key, cell_class)


def _plain_forms(own: Any, pairs: list[tuple[Any, Any]]) -> Iterator[Form]:
    has_grid = size_of_grid(own) is not None
    for index, (dead, live) in enumerate(pairs):
        for name, container in CONTAINERS.items():
            if isinstance(own, HOLDERS) and not _is_kind(own, container.kind):
                continue
            if container.is_sparse:
                fits = not index
            elif has_grid and isinstance(own, list):
                fits = name == ("a list of strings" if isinstance(own[0], str) else "lists")
            else:
                fits = name != SHARED_ROWS and (name != "tuples" or isinstance(own, tuple))
            if fits and (not container.needs_text or (_is_letter(dead) and _is_letter(live))):
                yield Form(name) if container.is_sparse else Form(name, dead, live)


def _is_kind(own: Any, kind: type) -> bool:
    """A constructor may begin with an empty list where an array or a set is put later."""
    return (
        isinstance(own, kind)
        or (kind is set and isinstance(own, frozenset))
        or (isinstance(own, list) and not own)
    )


def _cells_of(grid: Any) -> list[Any]:
    """The first few marks that differ, or else one cell."""
    rows = [list(grid.values())] if isinstance(grid, dict) else grid[:20]
    cells = [
        cell for row in rows for cell in (row.tolist() if isinstance(row, np.ndarray) else row)
    ]
    marks = {repr(cell): cell for cell in cells[:2000] if _is_mark(cell)}
    return list(marks.values())[:MAX_MARKS] or cells[:1]


def _mark_pairs(seen: list[Any], named: Named, constants: Iterable[Any]) -> list[tuple[Any, Any]]:
    """Dead and live, the likeliest first. `seen` has the marks in their own grid."""
    listed = [(n, item) for n, items in named if isinstance(items, list) for item in items[:1]]
    marks = [(name, _portable(value)) for name, value in [*named, *listed] if _is_mark(value)]
    marks += [(text, text) for text in constants if isinstance(text, str) and _is_mark(text)]
    lives = [mark for name, mark in marks if LIVE_NAME.search(name)]
    deads = [mark for name, mark in marks if DEAD_NAME.search(name)]
    others = [*map(_portable, seen), *(mark for _, mark in marks), *filter(_is_mark, constants)]
    texts = [mark for mark in dict.fromkeys(others) if isinstance(mark, str | Member)][:MAX_MARKS]
    pairs = [
        *itertools.product(deads[:2], lives[:2]),
        *USUAL_MARKS,
        *((dead, live) for live in texts for dead in (*texts, *USUAL_DEAD_MARKS)),
        *itertools.permutations(map(_portable, seen[:3]), 2),
    ]
    if seen:  # the marks are of the same type as those
        is_text = isinstance(_portable(seen[0]), str | Member)
        pairs.sort(key=lambda pair: isinstance(pair[1], str | Member) != is_text)
    return list({repr(pair): pair for pair in pairs if pair[0] != pair[1]}.values())


def _is_mark(value: object) -> bool:
    if isinstance(value, tuple):  # a colour
        return len(value) == 3 and all(type(part) is int for part in value)
    if isinstance(value, str):
        return len(value) <= LONGEST_MARK and "\n" not in value
    return isinstance(value, Enum) or type(value) in (bool, int, float)


def _is_letter(mark: object) -> bool:
    return isinstance(mark, str) and len(mark) == 1


def _portable(mark: Any) -> Any:
    return Member(type(mark).__name__, mark.name) if isinstance(mark, Enum) else mark


def declared_sizes(named: Named) -> list[Size]:
    """The sizes of their own grids, and then any that their named numbers could make."""
    of_grids = [size for _, value in named if (size := size_of_grid(value)) and min(size) > 3]
    parts = [
        part
        for name, value in named
        if not SHARE_OF_WORK.search(name)
        for part in (value[:3] if isinstance(value, tuple | list) else [value])
    ]
    numbers = [part for part in parts if type(part) is int and part > 1]
    numbers += [math.isqrt(len(flat)) for _, flat in named if _is_a_flat_square(flat)]
    quotients = [whole // part for whole, part in itertools.permutations(set(numbers), 2)]
    made = sizes_from(numbers) + sizes_from(sorted(quotients, reverse=True))
    return list(
        dict.fromkeys([*of_grids, *sorted(made, key=lambda size: size.width * size.height)])
    )


def _is_a_flat_square(value: object) -> bool:
    return isinstance(value, list) and math.isqrt(len(value)) ** 2 == len(value) > 9


def sizes_from(numbers: Iterable[Any]) -> list[Size]:
    """Each pair, and each pair with a ring around it; the smallest first."""
    usable = (n for n in numbers if type(n) is int and 4 <= n <= MAX_GUESSED_SIDE)
    sides = list(dict.fromkeys(usable))[:MAX_SIDES]
    sizes = [
        Size(width + ring, height + ring)
        for width, height in itertools.product(sides, repeat=2)
        for ring in (0, 2)
        if width * height <= MAX_CELLS
    ]
    return sorted(sizes, key=lambda size: size.width * size.height)
