"""Tells which form a file made by hand has, and reads it as that."""

import re

from ..._system.errors import LifeError
from ..pattern import Pattern
from ..source import LineError, Source
from . import coordinates, lists, picture, table
from .lines import Body, body_of

LEXICON_ENTRY = re.compile(r":[^\s:][^:]*:(\s|$)")


def read(source: Source, pattern: Pattern) -> None:
    body = body_of(source, pattern)
    is_cells = source.name.lower().removesuffix(".gz").endswith(".cells") or any(
        text.startswith("!") or LEXICON_ENTRY.match(text) for text in source.opening.values()
    )
    if not lists.recognises(body):
        return _read_rows(coordinates.without_index(body), pattern, is_cells)
    if source.name.endswith(".py") and pattern.passed_over:
        raise LifeError("it is a script, which is unsupported; keep only the list of cells")
    rows = lists.unbracketed(body, pattern)
    try:
        are_pairs = lists.are_pairs(body) or rows.heading == lists.ANY_ORDER
        if are_pairs or (not pattern.live_mark and coordinates.recognises(rows)):
            coordinates.read(rows, pattern, are_bracketed=True)
        else:
            _read_rows(rows, pattern, is_cells=False)
    except LineError as error:
        raise LifeError(f"in row {error.number} of the JSON or other list: {error}") from None


def _read_rows(body: Body, pattern: Pattern, is_cells: bool) -> None:
    if not pattern.live_mark and coordinates.recognises(body):
        coordinates.read(body, pattern)
    elif table.recognises(body, pattern.live_mark):
        table.read(body, pattern)
    else:
        picture.read(body, pattern, is_cells)
