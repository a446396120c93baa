"""The built-in patterns."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple


class BuiltInPattern(NamedTuple):
    """A line of catalogue.toml."""

    kind: str
    cells: str
    about: str
    found: str = ""


@cache
def built_in_patterns() -> dict[str, BuiltInPattern]:
    import tomllib

    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: BuiltInPattern(**fields) for name, fields in table.items()}


def patterns() -> dict[str, dict[str, str]]:
    """The built-in patterns by name, each with its `kind`, `about`, `found` and `cells`."""
    return {name: entry._asdict() for name, entry in built_in_patterns().items()}


def find(name: str) -> BuiltInPattern | None:
    """Letter case, blanks and hyphens do not matter."""
    matches = (
        entry for key, entry in built_in_patterns().items() if _letters(key) == _letters(name)
    )
    return next(matches, None)


def nearest(name: str) -> str | None:
    from difflib import get_close_matches

    partial = [key for key in built_in_patterns() if name.lower() in key.split("-")]
    return next(iter(partial + get_close_matches(name.lower(), built_in_patterns(), n=1)), None)


def _letters(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())
