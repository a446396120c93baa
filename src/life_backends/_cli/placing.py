"""`life run --place`."""

import re
from pathlib import Path

from .._formats.reading import read_pattern
from .._spec.editing import Placement, checked_position, parse_turn
from .._spec.rule import CONWAY
from .._system.errors import LifeError, quoted
from . import common

# The last @ counts, since a path may hold one.
PLACEMENT = re.compile(r"(?s)(.+)@\s*([-+]?[0-9]{1,30})\s*,\s*([-+]?[0-9]{1,30})\s*(?::(.*))?")


def read_placement(
    text: str, rule_overridden: bool, live: str | None
) -> tuple[Placement, Path | None]:
    """Also the file that it was read from, if any."""
    if not (match := PLACEMENT.fullmatch(text)):
        raise LifeError(
            f"cannot read --place {quoted(text)}; write it like glider@10,5 or glider@10,5:rot90"
        )
    position, turn = checked_position(int(match[2]), int(match[3])), parse_turn(match[4])
    common.ask_for_paste(match[1])
    pattern = read_pattern(match[1], rule_overridden, live)
    return Placement(pattern.quadtree, pattern.rule or CONWAY, *position, turn), pattern.origin.path
