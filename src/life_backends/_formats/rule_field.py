"""A rule as Golly writes it, with marks for history and for the grid: `LifeHistory:T30,20`."""

import re
from typing import NamedTuple

from .._spec.game import Boundary, Rule
from .._spec.grid import Size, checked_size
from .._spec.snapshot import Snapshot
from .._system.errors import LifeError, quoted

SURFACES = {"dead": "P", "torus": "T"}
OTHER_SURFACES = {"k": "a Klein bottle", "c": "a cross-surface", "s": "a sphere"}


class RuleField(NamedTuple):
    """What the text says. A part that it leaves out is None."""

    rule: Rule | None = None
    has_history: bool = False
    size: Size | None = None
    boundary: Boundary | None = None


def parse_rule_field(text: str, rule_overridden: bool = False) -> RuleField:
    """A rule that a flag overrides is not read, so it may be one that we cannot play."""
    name, colon, surface = text.partition("#")[0].strip().strip("\"'").partition(":")
    name, has_history = re.subn(r"(?i)(?<=.)(history|super)$", "", name.rstrip())
    rule = Rule(name) if name and not rule_overridden else None
    size, boundary = _surface("".join(surface.split())) if colon else (None, None)
    return RuleField(rule, bool(has_history), size, boundary)


def write_rule_field(snapshot: Snapshot) -> str:
    (rule, boundary), grid = snapshot.game, snapshot.grid
    if boundary == "plane":
        return rule
    return f"{rule}:{SURFACES[boundary]}{grid.width},{grid.height}"


def _surface(text: str) -> tuple[Size | None, Boundary]:
    side = r"([0-9]{1,18})(?:[-+]0+)?"  # a shift of 0 is none
    if match := re.fullmatch(rf"(?i)([pt]){side}(?:,{side})?", text):
        width, height = int(match[2]), int(match[3] or match[2])
        if width and height:
            return checked_size(width, height), "torus" if match[1] in "tT" else "dead"
        if not (width or height):
            return None, "plane"
        kind = "endless on one side"
    elif re.match(r"(?i)t[0-9,]+[-+]", text):
        kind = "a shifted torus"
    else:
        kind = OTHER_SURFACES.get(text[:1].lower(), "not a known kind")
    raise LifeError(
        f"unsupported grid: {quoted(':' + text)} is {kind}; use :P30,20 (dead edges) or :T30,20"
    )
