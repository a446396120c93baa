"""A game: a rule, with the ways that people spell it, and what lies beyond the edges."""

import re
from typing import Literal, NamedTuple, Self

from .._system.caching import cached_property
from .._system.errors import LifeError, short_repr
from . import hensel
from .hensel import HALF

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
    "justfriends": "B2-a/S12",
    "lifewithoutdeath": "B3/S012345678",
    "maze": "B3/S12345",
    "mazectric": "B3/S1234",
    "morley": "B368/S245",
    "move": "B368/S245",
    "replicator": "B1357/S1357",
    "seeds": "B2/S",
    "tlife": "B3/S2-i34q",
}

# Matched against a rule in lower case with no blanks.
SPELLINGS = (
    rf"b(?P<birth>{HALF})(?:(?:[/_]?s|/)(?P<survival>{HALF}))?",
    rf"s(?P<survival>{HALF})(?:(?:[/_]?b|/)(?P<birth>{HALF}))?",
    rf"(?P<survival>{HALF})/b?(?P<birth>{HALF})",
    rf"(?P<birth>{HALF})/s(?P<survival>{HALF})",
)
OTHER_FAMILIES = {
    r"map.*": "a MAP rule",
    r"r\d+,c\d+.*|\d+(,\d+){4}": "a Larger than Life rule",
    rf"[bs]?{HALF}/[bs]?{HALF}/[cg]?\d+[vh]?|g\d+/?b{HALF}/?s{HALF}": "a Generations rule",
    rf"[bs]?{HALF}[/_]?[bs]?{HALF}(?<=v)": "for the von Neumann (V) neighbourhood",
    rf"[bs]?{HALF}[/_]?[bs]?{HALF}(?<=h)": "for the hexagonal (H) neighbourhood",
    r"w\d+": "a one-dimensional rule",
    r"(?![bs][\d_])[a-z][\w-]{2,}": "a rule table, or a name that is not known here",
}
DASHES = str.maketrans("\u2013\u2212", "--")  # as a minus is pasted from a page
FAMILIES = ("life-like", "isotropic")

Boundary = Literal["dead", "torus", "plane"]
GRID_BOUNDARIES: tuple[Boundary, ...] = ("dead", "torus")
BOUNDARIES: tuple[Boundary, ...] = (*GRID_BOUNDARIES, "plane")


class Rule(str):
    """A rule's text in its standard spelling, such as "B36/S23", that also knows its meaning."""

    family: str
    """One of FAMILIES. A backend is handed only the families that it declares."""

    def __new__(cls, text: str) -> Self:
        birth, survival = _parsed(text)
        rule = super().__new__(cls, f"B{birth}/S{survival}")
        rule.family = "isotropic" if hensel.has_letters(birth + survival) else "life-like"
        return rule

    @cached_property
    def table(self) -> tuple[int, ...]:
        """The next state for each 3x3 square, whose cells in reading order are the index's bits."""
        return hensel.table_of(*self._halves)

    @property
    def has_b0(self) -> bool:
        """Whether empty space comes to life."""
        return self.startswith("B0")

    @cached_property
    def birth(self) -> frozenset[int]:
        """The numbers of live neighbours that bring an empty cell to life."""
        return self._counts(0)

    @cached_property
    def survival(self) -> frozenset[int]:
        """The numbers of live neighbours that keep a live cell alive."""
        return self._counts(1)

    def lives(self, alive: int, neighbours: int) -> bool:
        """Whether a cell is live in the next generation."""
        return neighbours in (self.survival if alive else self.birth)

    @property
    def _halves(self) -> list[str]:
        """What follows the B, and what follows the S."""
        return self[1:].split("/S")

    def _counts(self, half: int) -> frozenset[int]:
        if self.family != "life-like":
            raise LifeError(f"under {self} it matters where the neighbours are; use rule.table")
        return frozenset(map(int, self._halves[half]))


def as_bits(counts: frozenset[int]) -> int:
    """Half of a rule as compiled code wants it: bit n stands for n neighbours."""
    return sum(1 << count for count in counts)


def _parsed(text: object) -> tuple[str, str]:
    """The halves for birth and for survival, in their standard spelling."""
    words = text.lower().split() if isinstance(text, str) and len(text) < 200 else []
    plain = "".join(words).translate(DASHES)
    name = NAMED_RULES.get(re.sub(r"[-_&'\u2019]", "", plain))
    plain = (name or plain).lower()
    if not re.fullmatch(r"[bs]?\d*[/_]?[bs]?\d*", plain):
        for spelling, family in OTHER_FAMILIES.items():
            if re.fullmatch(spelling, plain):
                raise LifeError(
                    f"unsupported rule: {short_repr(text)} is {family}; only Life-like rules such as "
                    "B3/S23 and isotropic ones such as B2-a/S12 can be played"
                )
    has_prose = not name and any(re.match("[ac-rt-z]", word) for word in words)
    for spelling in SPELLINGS:
        if (match := re.fullmatch(spelling, plain)) and len(plain) > 1 and not has_prose:
            try:
                birth, survival = match["birth"] or "", match["survival"] or ""
                return hensel.standard(birth), hensel.standard(survival)
            except LifeError as error:
                raise LifeError(f"cannot read the rule {short_repr(text)}: {error}") from None
    raise LifeError(
        f"cannot read the rule {short_repr(text)}; write it like B3/S23, with counts from 0 to 8"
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
    raise LifeError(f"unknown boundary {short_repr(text)}; use 'dead', 'torus' or 'plane'")
