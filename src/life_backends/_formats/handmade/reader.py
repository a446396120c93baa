"""Detect whether a hand-made file is a picture, a table, coordinates or a nested list."""

import re

from ..._system.errors import LifeError
from ..pattern import Pattern
from ..source import LineError, Source
from . import coordinates, lists, picture, table
from .lines import Body, body_of

LEXICON_ENTRY = re.compile(r":[^\s:][^:]*:(\s|$)")  # such as ":toad: " in the Life Lexicon


def read(source: Source, pattern: Pattern) -> None:
    """Read a text file of no standard format into `pattern`.

    The file may be a grid drawn in characters, a table such as CSV, coordinates, or a nested list.
    """
    body = body_of(source, pattern)
    is_cells = source.name.lower().removesuffix(".gz").endswith(".cells") or any(
        text.startswith("!") or LEXICON_ENTRY.match(text) for text in source.opening.values()
    )
    if not lists.recognises(body):
        return _read_rows(coordinates.without_index(body), pattern, is_cells)
    if source.name.endswith(".py") and pattern.ignored_lines:
        raise LifeError("the file is a script, which is unsupported; keep only the list of cells")
    rows = lists.as_rows(body, pattern)
    try:
        are_pairs = lists.are_pairs(body) or rows.heading == lists.COORDINATES_HEADING
        if are_pairs or (not pattern.live_symbol and coordinates.recognises(rows)):
            coordinates.read(rows, pattern, are_bracketed=True)
        else:
            _read_rows(rows, pattern, is_cells=False)
    except LineError as error:
        raise LifeError(f"in row {error.number} of the JSON or other list: {error}") from None


def _read_rows(body: Body, pattern: Pattern, is_cells: bool) -> None:
    """Read a file's data lines as coordinates, a table such as CSV, or a grid drawn in characters.

    The lines' appearance decides which, and the cells go into `pattern`. `is_cells` says whether
    the file is known to be in LifeWiki's plaintext format (.cells).
    """
    if not pattern.live_symbol and coordinates.recognises(body):
        coordinates.read(body, pattern)
    elif table.recognises(body, pattern.live_symbol):
        table.read(body, pattern)
    else:
        picture.read(body, pattern, is_cells)
