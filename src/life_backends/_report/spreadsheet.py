"""Write rows as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from .document import printable_line

FORMULA_PREFIXES = ("=", "+", "-", "@")


def to_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """Return CSV text with a header line, and then one line for each row.

    A value that is missing or None leaves its cell empty. Keys outside `columns` are ignored.
    """
    output = io.StringIO()
    writer = csv.DictWriter(output, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows({key: _escape(value) for key, value in row.items()} for row in rows)
    return output.getvalue()


def _escape(value: object) -> object:
    """Escape a string's control characters, and add an apostrophe if it starts like a formula.

    A spreadsheet runs a formula when the file is opened, unless an apostrophe comes first.
    """
    if not isinstance(value, str):
        return value
    text = printable_line(value)
    return f"'{text}" if text.lstrip().startswith(FORMULA_PREFIXES) else text
