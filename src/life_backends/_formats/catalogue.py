"""The built-in patterns, which are listed in catalogue.toml."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple


class BuiltInPattern(NamedTuple):
    """A built-in pattern: its kind, its cells as RLE, a description, and its discoverer."""

    kind: str
    cells: str
    about: str
    found: str = ""


@cache
def built_in_patterns() -> dict[str, BuiltInPattern]:
    """Load the built-in patterns from catalogue.toml, keyed by name."""
    import tomllib

    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: BuiltInPattern(**fields) for name, fields in table.items()}


def patterns() -> dict[str, dict[str, str]]:
    """List the built-in patterns, whose names can be passed to `read` in place of a path.

    Returns:
        A dict from each name to a dict of strings: "kind" (such as "oscillator"), "cells" (as
        RLE), "about" (a short description) and "found" (the discoverer and year, or "").

    Example:
        >>> import life_backends as life
        >>> glider = life.patterns()["glider"]
        >>> glider["kind"], glider["cells"]
        ('spaceship', 'bo$2bo$3o!')
    """
    return {name: entry._asdict() for name, entry in built_in_patterns().items()}


def find(name: str) -> BuiltInPattern | None:
    """Look up a built-in pattern by name, ignoring case, spaces, hyphens and underscores."""
    by_name = {_normalise(key): entry for key, entry in built_in_patterns().items()}
    return by_name.get(_normalise(name))


def closest_name(name: str) -> str | None:
    """Return the built-in pattern name that a mistyped name most likely means, if any is close."""
    from difflib import get_close_matches

    partial = [key for key in built_in_patterns() if name.lower() in key.split("-")]
    return next(iter(partial + get_close_matches(name.lower(), built_in_patterns(), n=1)), None)


def _normalise(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())
