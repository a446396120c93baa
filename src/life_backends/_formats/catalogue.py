"""The built-in patterns."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Classic(NamedTuple):
    kind: str
    cells: str
    about: str
    found: str = ""


@cache
def classics() -> dict[str, Classic]:
    import tomllib

    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Classic(**fields) for name, fields in table.items()}


def find(name: str) -> Classic | None:
    """Letter case, blanks and hyphens do not matter."""
    matches = (entry for key, entry in classics().items() if _letters(key) == _letters(name))
    return next(matches, None)


def nearest(name: str) -> str | None:
    from difflib import get_close_matches

    partial = [key for key in classics() if name.lower() in key.split("-")]
    return next(iter(partial + get_close_matches(name.lower(), classics(), n=1)), None)


def _letters(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())
