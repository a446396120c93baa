"""HashLife: what becomes of each square is worked out once. See docs/internals/hashlife.md."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from ..._core.backend import Backend, PlaneColony
from ..._core.capabilities import Capabilities, CapsMemory, DetectsClipping, SupportsPlane
from ..._core.game import FAMILIES, Rule
from ..._core.grid import Box, Grid, Packed
from ..._core.quadtree import ORIGIN_ROW, Quadtree
from ..._core.quadtree_builder import quadtree_of_grid
from ..._system.errors import TooLarge, Unsupported
from ..._system.messages import advice
from ..._system.resources import format_bytes, free_memory
from ._hashlife import Pattern, Universe
from .leaves import from_large_leaves, to_large_leaves

LEAF_GENERATIONS = 16


class HashLifePlane(PlaneColony):
    """A pattern in a universe, which its copies share. `walls` encloses a grid with dead edges."""

    def __init__(self, tree: Quadtree, rule: Rule, memory: int | None, walls: Box | None = None):
        self.rule, self._memory, self._walls = rule, memory or free_memory() // 2, walls
        with self._explaining():
            universe = Universe(rule.table, self._memory)
            pattern = universe.load(*to_large_leaves(tree))
            self.pattern = _walled(pattern, walls) if walls else pattern
        self._tree: Quadtree | None = tree

    def advance_some(self, generations: int) -> int:
        self.try_to_advance(generations, stop_at_walls=False)
        return generations

    def try_to_advance(self, generations: int, stop_at_walls: bool) -> bool:
        with self._explaining():
            later = self.pattern.later(generations, bool(self._walls), stop_at_walls)
        if later:
            self.pattern, self._tree = later, None
        return bool(later)

    def quadtree(self) -> Quadtree:
        self._tree = self._tree or from_large_leaves(*self.pattern.export())
        return self._tree

    def copy(self) -> Self:
        return copy.copy(self)  # a pattern never changes

    def population(self) -> int:
        return self.pattern.population()

    def is_still(self) -> bool:
        with self._explaining():
            return self.pattern.is_still()

    def equals(self, other: PlaneColony) -> bool:
        if isinstance(other, HashLifePlane):
            mine, theirs = self.pattern, other.pattern
            if mine.universe is theirs.universe:
                return mine.id == theirs.id
        return super().equals(other)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise TooLarge(
                f"hashlife cannot hold this pattern in {format_bytes(self._memory)}; "
                f"give it more with {advice('--memory', 'memory=')}, or choose auto"
            ) from None


def _walled(pattern: Pattern, grid: Box) -> Pattern:
    left, top, right, bottom = grid.moved(0, -ORIGIN_ROW)
    pattern = pattern.enlarged(max(-left, -top, right, bottom).bit_length() + 2)
    for position, is_row in ((left - 1, False), (right, False), (top - 1, True), (bottom, True)):
        pattern = pattern.with_wall(position, is_row)
    return pattern


class HashLifeBackend(Backend, SupportsPlane, CapsMemory, DetectsClipping, Capabilities):
    """A grid with dead edges: the plane, with walls round the grid."""

    boundaries, families = ("dead",), FAMILIES
    bytes_per_cell = 0  # the pattern decides, and not the size
    batch, call_seconds, threads_used = LEAF_GENERATIONS, 1, 1
    jumps = copies_are_free = True

    @classmethod
    def describe(cls) -> str:
        return "a quadtree that remembers"

    @classmethod
    def load_plane(cls, cells: Quadtree, rule: Rule) -> PlaneColony:
        return HashLifePlane(cells, rule, cls.memory)

    def load(self, start: Grid) -> None:
        if self.rule.has_b0:
            raise Unsupported(f"hashlife does not play {self.rule}, or any other rule with B0")
        walls = Box(0, 0, self.width, self.height)
        self._plane = HashLifePlane(quadtree_of_grid(start), self.rule, self.memory, walls)

    def advance(self, generations: int) -> None:
        self._plane.advance(generations)

    def advance_until_clipped(self, generations: int) -> int:
        """Bisects. What was worked out for a try that failed is remembered, so it costs little."""
        if self._plane.try_to_advance(generations, stop_at_walls=True):
            return generations
        played, too_many = 0, generations
        while too_many > 1:
            half = too_many // 2
            if self._plane.try_to_advance(half, stop_at_walls=True):
                played, too_many = played + half, too_many - half
            else:
                too_many = half
        return played

    def rows(self, top: int, bottom: int) -> Packed:
        return self._plane.quadtree().packed(Box(0, top, self.width, bottom))

    def copy(self) -> Self:
        twin: Self = copy.copy(self)
        twin._plane = self._plane.copy()
        return twin

    def population(self) -> int:
        return self._plane.population()

    def equals(self, other: Self) -> bool:
        return self._plane.equals(other._plane)

    def fingerprint(self) -> int:
        return self._plane.fingerprint()
