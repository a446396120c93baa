"""A game: a Life-like rule, with the ways that people spell it, and what lies beyond the edges."""

import re
from typing import Literal, NamedTuple, Self

from .._system.errors import LifeError, quoted

NAMED_RULES = {
    "life": "B3/S23",
    "conway": "B3/S23",
    "conwayslife": "B3/S23",
    "2x2": "B36/S125",
    "34life": "B34/S34",
    "anneal": "B4678/S35678",
    "coral": "B3/S45678",
    "dayandnight": "B3678/S34678",
    "daynight": "B3678/S34678",
    "diamoeba": "B35678/S5678",
    "drylife": "B37/S23",
    "highlife": "B36/S23",
    "lifewithoutdeath": "B3/S012345678",
    "maze": "B3/S12345",
    "mazectric": "B3/S1234",
    "morley": "B368/S245",
    "move": "B368/S245",
    "replicator": "B1357/S1357",
    "seeds": "B2/S",
}

# Matched against a rule in lower case with no blanks.
SPELLINGS = (
    r"b(?P<birth>[0-8]*)(?:(?:[/_]?s|/)(?P<survival>[0-8]*))?",
    r"s(?P<survival>[0-8]*)(?:(?:[/_]?b|/)(?P<birth>[0-8]*))?",
    r"(?P<survival>[0-8]*)/b?(?P<birth>[0-8]*)",
    r"(?P<birth>[0-8]*)/s(?P<survival>[0-8]*)",
)
OTHER_FAMILIES = {
    r"map.*": "a MAP rule",
    r"r\d+,c\d+.*|\d+(,\d+){4}": "a Larger than Life rule",
    r"[bs]?\d*/[bs]?\d*/[cg]?\d+[vh]?|g\d+/?b\d*/?s\d*": "a Generations rule",
    r"[bs\d/_]+v": "for the von Neumann (V) neighbourhood",
    r"[bs\d/_]+h": "for the hexagonal (H) neighbourhood",
    r"[bs]?\d[-\daceijknqrtwyz]*[/_]?[bs]?[-\daceijknqrtwyz]*(?<![-/])": "a non-totalistic rule",
    r"w\d+": "a one-dimensional rule",
    r"[a-z][\w-]{2,}": "a rule table, or a name that is not known here",
}

Boundary = Literal["dead", "torus", "plane"]
GRID_BOUNDARIES: tuple[Boundary, ...] = ("dead", "torus")
BOUNDARIES: tuple[Boundary, ...] = (*GRID_BOUNDARIES, "plane")


class Rule(str):
    """A rule's text in its standard spelling, such as "B36/S23", that also knows its meaning."""

    family = "life-like"
    """A backend is handed only the families of rules that it declares."""
    birth: frozenset[int]
    """The numbers of live neighbours that bring an empty cell to life."""
    survival: frozenset[int]
    """The numbers of live neighbours that keep a live cell alive."""

    def __new__(cls, text: str) -> Self:
        birth, survival = _digits(text)
        rule = super().__new__(cls, f"B{birth}/S{survival}")
        rule.birth = frozenset(map(int, birth))
        rule.survival = frozenset(map(int, survival))
        return rule

    def lives(self, alive: int, neighbours: int) -> bool:
        """Whether a cell is live in the next generation."""
        return neighbours in (self.survival if alive else self.birth)


def as_bits(counts: frozenset[int]) -> int:
    """Half of a rule as compiled code wants it: bit n stands for n neighbours."""
    return sum(1 << count for count in counts)


def _digits(text: object) -> tuple[str, str]:
    plain = "".join(text.lower().split()) if isinstance(text, str) and len(text) < 200 else ""
    plain = NAMED_RULES.get(re.sub(r"[-_&'\u2019]", "", plain), plain).lower()
    for spelling in SPELLINGS:
        if (match := re.fullmatch(spelling, plain)) and len(plain) > 1:
            birth, survival = (sorted(set(match[half] or "")) for half in ("birth", "survival"))
            return "".join(birth), "".join(survival)
    if not re.fullmatch(r"[bs]?\d*[/_]?[bs]?\d*", plain):
        for spelling, family in OTHER_FAMILIES.items():
            if re.fullmatch(spelling, plain):
                raise LifeError(
                    f"unsupported rule: {quoted(text)} is {family}; "
                    "only Life-like rules such as B3/S23 can be played"
                )
    raise LifeError(
        f"cannot read the rule {quoted(text)}; write it like B3/S23, with counts from 0 to 8"
    )


CONWAY = Rule("B3/S23")


class Game(NamedTuple):
    """All that decides the next generation, apart from the cells."""

    rule: Rule = CONWAY
    boundary: Boundary = "dead"

    def __str__(self) -> str:
        return f"{self.rule} {self.boundary}"


LIFE = Game()
"""The default game: B3/S23 with dead edges."""


def parse_boundary(text: object) -> Boundary | None:
    """None stays None."""
    if text is None:
        return None
    for boundary in BOUNDARIES:
        if isinstance(text, str) and text.lower() == boundary:
            return boundary
    raise LifeError(f"unknown boundary {quoted(text)}; use 'dead', 'torus' or 'plane'")
