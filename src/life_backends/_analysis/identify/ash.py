"""Finds and counts a pattern's ash: the periodic objects that remain once the pattern has settled.

A pattern has settled if it divides into periodic objects that do not interact for a whole common
period, and no spaceship among them is on course to hit anything.

For counting, each object is then split as Catagolue does, into as many pieces as can each behave
the same alone. Two blocks side by side, for example, count as two.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import pairwise
from math import ceil, floor, inf, lcm
from typing import NamedTuple

from ..._backends.sparse import Cell
from ..._core.game import Rule
from ..._core.grid import Box
from ..._core.hensel import CENTRE
from ..._core.quadtree import EMPTY_BOX, MAX_EXTENT, Quadtree, points_of
from ..._simulation.objects import (
    DisjointSets,
    Neighbourhood,
    Partition,
    PeriodicObject,
    Shape,
    moved_to_origin,
    neighbourhoods,
    recognise,
    recognise_shape,
)

MAX_ATTEMPTS = 16  # the parts of a large spaceship are merged only a few at a time
MAX_COMMON_PERIOD = 1 << 14
MAX_CELLS = 1 << 21  # the cells are advanced in plain Python
MAX_BRANCHING_DEPTH = 8  # deeper than this, the search for a split tries only the first option


class Ash(NamedTuple):
    """The still lifes, oscillators and spaceships that a settled pattern consists of.

    Attributes:
        objects: The objects, which will never interact.
        common_period: The least common multiple of the objects' periods.
        generations_elapsed: How far the pattern was advanced to prove that it has settled. The
            objects' positions and phases are those at the end of that time.
    """

    objects: list[PeriodicObject]
    common_period: int
    generations_elapsed: int

    def stationary_period(self) -> int:
        """Return the least common multiple of the periods of the still lifes and oscillators.

        If all the objects are spaceships, their periods are used instead.
        """
        stationary = [each for each in self.objects if not each.is_spaceship]
        return lcm(*(each.period for each in stationary or self.objects))

    def cells_after(self, generations: int) -> set[Cell]:
        """Return the live cells of all objects after `generations`, which may be negative."""
        return {cell for each in self.objects for cell in each.cells_after(generations)}


def find_ash(
    tree: Quadtree, rule: Rule, population_period: int, report_progress: Callable[[], None]
) -> Ash | None:
    """Return the objects that a pattern consists of, or None if it is not proved to have settled.

    Args:
        tree: The pattern's live cells.
        rule: The rule that the pattern runs under.
        population_period: The period of the pattern's population, a first guess at its true period.
        report_progress: Called often, and may raise an exception to cancel the work.
    """
    if tree.population() > MAX_CELLS or max((tree.box or EMPTY_BOX).size) > MAX_EXTENT:
        return None
    partition, span, elapsed = Partition(points_of(tree), rule), lcm(population_period, 4), 0
    for _ in range(MAX_ATTEMPTS):
        stayed_apart = partition.advance(span, report_progress)
        elapsed += span
        if not stayed_apart:
            continue
        objects = []
        for part in partition.parts():
            report_progress()
            if not (found := recognise(part, rule, max(4 * span, 64))):
                break
            objects.append(found)
        else:
            period = lcm(*(each.period for each in objects))
            if period > MAX_COMMON_PERIOD or _might_collide(objects, period):
                return None
            if period <= span:
                return Ash(objects, period, elapsed)
            span = period
    return None


def _might_collide(objects: list[PeriodicObject], common_period: int) -> bool:
    """Return whether any spaceship will come near an object that has a different velocity.

    Objects with the same velocity keep their distance, so they need no test.
    """
    courses = []
    for each in objects:
        periods, reach = common_period // each.period, each.reach()
        last_reach = reach.moved(each.dx * (periods - 1), each.dy * (periods - 1))
        courses.append((reach.union(last_reach), each.dx * periods, each.dy * periods))
    return any(
        _will_overlap(ship, other, dx - other_dx, dy - other_dy)
        for ship, dx, dy in courses
        if dx or dy
        for other, other_dx, other_dy in courses
        if (dx, dy) != (other_dx, other_dy)
    )


def _will_overlap(moving: Box, fixed: Box, dx: int, dy: int) -> bool:
    """Return whether `moving` overlaps `fixed` after zero or more shifts by (`dx`, `dy`)."""
    first, last = 0.0, inf
    for min_offset, max_offset, step in (
        (fixed.left - moving.right + 1, fixed.right - moving.left - 1, dx),
        (fixed.top - moving.bottom + 1, fixed.bottom - moving.top - 1, dy),
    ):
        if step:
            enters, leaves = sorted((min_offset / step, max_offset / step))
            first, last = max(first, ceil(enters)), min(last, floor(leaves))
        elif not min_offset <= 0 <= max_offset:
            return False
    return first <= last


def count_by_apgcode(objects: Iterable[PeriodicObject], rule: Rule) -> dict[str, int]:
    """Count still lifes, oscillators and spaceships by apgcode (Catagolue name), commonest first.

    Each object is first split into pieces that behave the same alone, so that two blocks side by
    side count as two.
    """
    codes = (code for each in objects for code in apgcodes_of_pieces(each, rule))
    return dict(Counter(sorted(codes)).most_common())


def apgcodes_of_pieces(whole: PeriodicObject, rule: Rule) -> tuple[str, ...]:
    """Split an object into pieces that behave the same alone, and return their Catagolue names.

    The split has as many pieces as possible. Two blocks side by side, for example, give two names.
    """
    canonical_phase = min(map(moved_to_origin, whole.phases), key=sorted)
    return _split(canonical_phase, whole.period, rule)


@lru_cache(4096)
def _split(shape: Shape, period: int, rule: Rule) -> tuple[str, ...]:
    """Split a periodic shape into pieces that behave the same alone, and return their names.

    The names are apgcodes, as on Catagolue, and are sorted. The split has as many pieces as
    possible. Ties are broken by apgcode, so that rotating the shape does not change the result.
    """
    whole = recognise_shape(shape, rule, period)
    assert whole, "every phase of a periodic object is periodic"
    island_of, gaps = _find_islands(whole, rule)

    def apgcodes(piece_of: dict[int, int]) -> tuple[str, ...]:
        pieces = defaultdict(set)
        for cell, island in island_of.items():
            pieces[piece_of.get(island, island)].add(cell)
        found = (recognise(cells, rule, period) for cells in pieces.values())
        return tuple(sorted(piece.apgcode() for piece in found if piece))

    splits = _valid_groupings({island: island for gap in gaps for island in gap}, gaps, rule)
    return max(map(apgcodes, splits), key=lambda codes: (len(codes), codes))


@cache
def glue_table(rule: Rule) -> tuple[int, ...]:
    """Return, for each 3x3 neighbourhood, whether its live cells may belong to a single object.

    The table has 512 entries, indexed like `rule.table` by the nine cells as bits. An entry is 1 if
    the centre is live, or if some subset of its live neighbours would give birth to it. The centre
    then acts as glue between those neighbours.
    """
    table: list[int] = []
    for index, lives in enumerate(rule.table):
        subsets = (index ^ 1 << bit for bit in range(9) if index >> bit & 1)
        table.append(int(lives or index & CENTRE > 0 or any(table[each] for each in subsets)))
    return tuple(table)


def _find_islands(whole: PeriodicObject, rule: Rule) -> tuple[dict[Cell, int], list[Neighbourhood]]:
    """Divide an object's cells into islands: groups that stay connected throughout its period.

    A live cell is connected to its live neighbours, in the same generation and in the one before.

    Returns:
        The island number of each cell in the object's first generation, and a list of gaps. A gap
        is a dead cell between islands that stays dead only because it has too many neighbours. It
        is given as a bit mask of those neighbours for each island number.
    """
    cell_numbers, count = [], 0
    for cells in whole.phases:
        cell_numbers.append({cell: count + index for index, cell in enumerate(sorted(cells))})
        count += len(cells)
    first_phase = cell_numbers[0]
    cell_numbers.append({(x + whole.dx, y + whole.dy): n for (x, y), n in first_phase.items()})
    islands, gaps, is_glue = DisjointSets(count), [], glue_table(rule)
    for now, later in pairwise(cell_numbers):
        for cell, masks in neighbourhoods(now).items():
            if cell in later:
                islands.union({later[cell], *masks})
            elif cell in now:
                islands.union(masks)
            elif is_glue[sum(masks.values())]:
                gaps.append(masks)
    island_of = {cell: islands.find(number) for cell, number in first_phase.items()}
    return island_of, _merge_groups(gaps, islands.find)


def _merge_groups(
    gaps: list[Neighbourhood], new_group: Callable[[int], int]
) -> list[Neighbourhood]:
    """Renumber groups of live cells, and return the `gaps` that still lie between several groups.

    A gap is a dead cell, given as a dictionary from a group's number to a bit mask of the cell's
    live neighbours in that group. `new_group` maps each old number to a new number, and the masks
    of groups that get the same number are combined.
    """
    merged: list[Neighbourhood] = [defaultdict(int) for _ in gaps]
    for gap, masks in zip(gaps, merged, strict=True):
        for group, mask in gap.items():
            masks[new_group(group)] |= mask
    return [dict(masks) for masks in merged if len(masks) > 1]


def _valid_groupings(
    piece_of: dict[int, int],
    gaps: list[Neighbourhood],
    rule: Rule,
    depth_left: int = MAX_BRANCHING_DEPTH,
) -> list[dict[int, int]]:
    """Return ways to group an object's islands into pieces that each behave the same alone.

    An island is a group of touching cells. A piece does not behave the same alone if it would then
    give birth to a cell that the other pieces keep dead by overcrowding. Such a piece is merged
    with a neighbouring piece. Each result has the same form as `piece_of`.

    Args:
        piece_of: For each island's number, the number of the piece that it belongs to so far.
        gaps: The dead cells that overcrowding keeps dead. Each is given as a bit mask of its live
            neighbours for each island number.
        rule: The rule that decides on births.
        depth_left: How many more times the search may try every choice of neighbouring piece. After
            that, it takes only the first choice.
    """
    while unstable := [
        (piece, sorted(gap.keys() - {piece}))
        for gap in _merge_groups(gaps, piece_of.__getitem__)
        for piece, mask in gap.items()
        if rule.table[mask]
    ]:
        piece, partners = min(unstable, key=lambda entry: len(entry[1]))
        options = [
            {island: piece if old == partner else old for island, old in piece_of.items()}
            for partner in partners
        ]
        if len(options) > 1 and depth_left:
            return [
                grouping
                for option in options
                for grouping in _valid_groupings(option, gaps, rule, depth_left - 1)
            ]
        piece_of = options[0]
    return [piece_of]
