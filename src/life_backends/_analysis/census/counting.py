"""Counts what one batch of soups leaves: in C if that is sure of a soup, or else by `identify`."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..._backends.sparse import Cell
from ..._core.game import Game, Rule
from ..._core.grid import Cells, grid_from
from ..._core.plane import PlaneGrid, points_of
from ..._core.quadtree import Integers
from ..._core.quadtree_builder import quadtree_of_grid
from ..._core.snapshot import Snapshot
from ..._formats.named_soups import soups_named
from ..._simulation.objects import as_object
from ..identify.classify import DEFAULT_GENERATIONS, identify
from ..identify.identity import Identity
from ..identify.splitting import apgcodes_of, glue
from .tally import MAX_SAMPLES, MAX_SLOW, Tally

try:
    from ._soups import play_soups
except ImportError:  # it was installed without a compiler
    play_soups = None  # type: ignore[assignment]

SETTLED, UNSURE, OUTGROWN, EXPLODED = range(4)  # as in soup.h
# What spreads fast is dear to follow, so it gets this many times as long as it took to outgrow C.
WATCHED_LONGER = 4
TRIAL_SOUPS, TOO_MANY_EXPLODED, TOO_MANY_SPREADING = 32, 8, 24

Progress = Callable[[int], None]


class Soups(NamedTuple):
    """Soup n is named by the seed and then n."""

    seed: str
    symmetry: str
    rule: Rule

    def name(self, number: int) -> str:
        return f"{self.seed}{number}"

    def cells(self, numbers: Sequence[int]) -> Cells:
        return soups_named([self.name(number) for number in numbers], self.symmetry)

    def start(self, number: int) -> Snapshot:
        tree = quadtree_of_grid(grid_from(self.cells([number])[0]))
        return Snapshot(PlaneGrid(tree), Game(self.rule, "plane"))

    def identify(
        self, number: int, limit: int = DEFAULT_GENERATIONS, progress: Progress = lambda done: None
    ) -> Identity:
        return identify(self.start(number), limit, progress, finds_engine=False)


def count(soups: Soups, numbers: range, progress: Progress = lambda done: None) -> Tally:
    """`progress` is called now and then while a soup is slow, and may raise."""
    tally = Tally(len(numbers))
    outcomes, ends, shapes = _play_in_c(soups, numbers)
    for shape, places in shapes.items():
        progress(0)  # a new shape can be slow to name
        samples = [numbers[place] for place in islice(dict.fromkeys(places), MAX_SAMPLES)]
        for apgcode in _apgcodes_in(shape, soups.rule):
            tally.add_object(apgcode, len(places), samples)
    settled = np.flatnonzero(outcomes == SETTLED)
    slowest = settled[np.argsort(-ends[settled], kind="stable")[:MAX_SLOW]]
    tally.add_settled((int(ends[place]), numbers[place]) for place in slowest)
    for place in np.flatnonzero(outcomes != SETTLED):
        number, limit = numbers[place], DEFAULT_GENERATIONS
        if outcomes[place] == EXPLODED:
            tally.unsettled[number] = "explodes"
            continue
        if outcomes[place] == OUTGROWN:
            limit = min(WATCHED_LONGER * int(ends[place]), limit)
        _add_identified(tally, soups, number, soups.identify(number, limit, progress))
    return tally


def explosive_among(soups: Soups, wanted: int) -> list[int]:
    """The first few that spread without end, if there are too many for a census; or else none."""
    spreading, exploded = [], 0
    for number in range(min(wanted, TRIAL_SOUPS)):
        (outcome,), _, _ = _play_in_c(soups, range(number, number + 1))
        if outcome in (OUTGROWN, EXPLODED):
            spreading.append(number)
        exploded += outcome == EXPLODED
        if exploded == TOO_MANY_EXPLODED or len(spreading) == TOO_MANY_SPREADING:
            return spreading
    return []


def _play_in_c(soups: Soups, numbers: range) -> tuple[Integers, Integers, dict[bytes, list[int]]]:
    """Each soup's outcome and last generation; and for each shape left, its soups' places here."""
    if play_soups is None:
        return np.full(len(numbers), UNSURE), np.zeros(len(numbers), np.int64), {}
    rows = np.ascontiguousarray(np.packbits(soups.cells(numbers), axis=-1, bitorder="little"))
    return play_soups(rows, soups.rule.table, glue(soups.rule), DEFAULT_GENERATIONS)


@lru_cache(1 << 16)
def _apgcodes_in(shape: bytes, rule: Rule) -> tuple[str, ...]:
    """Each row is a word, with its left cell lowest."""
    rows = memoryview(shape).cast("Q")
    cells = {(x, y) for y, row in enumerate(rows) for x in range(row.bit_length()) if row >> x & 1}
    return _apgcodes_of_periodic(cells, rule)


def _apgcodes_of_periodic(cells: set[Cell], rule: Rule) -> tuple[str, ...]:
    found = as_object(cells, rule, DEFAULT_GENERATIONS)
    assert found, "it has been seen to repeat"
    return apgcodes_of(found, rule)


def _add_identified(tally: Tally, soups: Soups, number: int, found: Identity) -> None:
    if found.kind == "grows" or found.kind == "unknown":
        tally.unsettled[number] = found.kind
        return
    objects = found.objects or {}
    if found.lifespan is None:  # the soup itself is periodic
        cells = points_of(soups.start(number).quadtree())
        objects = Counter(_apgcodes_of_periodic(cells, soups.rule))
    for apgcode, copies in objects.items():
        tally.add_object(apgcode, copies, [number])
    tally.add_settled([(found.lifespan or 0, number)])
