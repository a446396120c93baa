"""Splits an object, as Catagolue does, into the most pieces that each behave the same alone.

Cells that touch, in one generation or the next, are one island. An island may still need another,
to crowd out a birth beside it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import pairwise

from ..._backends.sparse import Cell
from ..._core.game import Rule
from ..._core.hensel import CENTRE
from ..._simulation.objects import (
    Groups,
    Object,
    Shape,
    Square,
    as_object,
    shape_as_object,
    shape_of,
    squares_of,
)

MAX_CHOICES = 8  # after so many with several ways to go, the first way is taken

Pieces = dict[int, int]  # for some islands, the one that leads the piece that each is in


def count_by_apgcode(objects: Iterable[Object], rule: Rule) -> dict[str, int]:
    """Their pieces, the commonest first."""
    codes = (code for each in objects for code in apgcodes_of(each, rule))
    return dict(Counter(sorted(codes)).most_common())


def apgcodes_of(whole: Object, rule: Rule) -> tuple[str, ...]:
    return _split(min(map(shape_of, whole.phases), key=sorted), whole.period, rule)


@lru_cache(4096)
def _split(shape: Shape, period: int, rule: Rule) -> tuple[str, ...]:
    """If it splits in several ways, the choice does not depend on how it is turned."""
    whole = shape_as_object(shape, rule, period)
    assert whole, "each phase of an object is one"
    numbers, islands, gaps = _islands(whole, rule)

    def named(piece_of: Pieces) -> tuple[str, ...]:
        pieces = defaultdict(set)
        for cell, number in numbers.items():
            island = islands.leader(number)
            pieces[piece_of.get(island, island)].add(cell)
        found = (as_object(cells, rule, period) for cells in pieces.values())
        return tuple(sorted(piece.apgcode() for piece in found if piece))

    ways = _ways_to_join({island: island for gap in gaps for island in gap}, gaps, rule)
    return max(map(named, ways), key=lambda codes: (len(codes), codes))


@cache
def glue(rule: Rule) -> tuple[int, ...]:
    """The table that marks live cells, and those where some of the neighbours would give birth."""
    table: list[int] = []
    for square, lives in enumerate(rule.table):
        parts = (square ^ 1 << bit for bit in range(9) if square >> bit & 1)
        table.append(int(lives or square & CENTRE > 0 or any(table[part] for part in parts)))
    return tuple(table)


def _islands(whole: Object, rule: Rule) -> tuple[dict[Cell, int], Groups, list[Square]]:
    """The first phase's cells by number, the islands, and the gaps in which they crowd a birth."""
    numbers, count = [], 0
    for cells in whole.phases:
        numbers.append({cell: count + index for index, cell in enumerate(sorted(cells))})
        count += len(cells)
    numbers.append({(x + whole.dx, y + whole.dy): number for (x, y), number in numbers[0].items()})
    islands, gaps, is_glued = Groups(count), [], glue(rule)
    for now, later in pairwise(numbers):
        for cell, square in squares_of(now).items():
            if cell in later:
                islands.join({later[cell], *square})
            elif cell in now:
                islands.join(square)
            elif is_glued[sum(square.values())]:
                gaps.append(square)
    return numbers[0], islands, _regrouped(gaps, islands.leader)


def _regrouped(gaps: list[Square], group_of: Callable[[int], int]) -> list[Square]:
    """Only those that are still between several."""
    regrouped: list[Square] = [defaultdict(int) for _ in gaps]
    for gap, square in zip(gaps, regrouped, strict=True):
        for number, bits in gap.items():
            square[group_of(number)] |= bits
    return [dict(square) for square in regrouped if len(square) > 1]


def _ways_to_join(
    piece_of: Pieces, gaps: list[Square], rule: Rule, choices: int = MAX_CHOICES
) -> list[Pieces]:
    """Joins pieces until none would give birth in a gap. Those that have no choice go first."""
    while needs := [
        (piece, sorted(gap.keys() - {piece}))
        for gap in _regrouped(gaps, piece_of.__getitem__)
        for piece, bits in gap.items()
        if rule.table[bits]
    ]:
        piece, helpers = min(needs, key=lambda need: len(need[1]))
        ways = [
            {island: piece if its == helper else its for island, its in piece_of.items()}
            for helper in helpers
        ]
        if len(ways) > 1 and choices:
            return [end for way in ways for end in _ways_to_join(way, gaps, rule, choices - 1)]
        piece_of = ways[0]
    return [piece_of]
