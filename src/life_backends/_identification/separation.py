"""Splits live cells into parts that play just as they would if each were alone."""

from collections import Counter, defaultdict
from collections.abc import Callable

from .._backends.sparse import Cell, around
from .._spec.game import Rule


class Parts:
    """Live cells, each with the number of its part. At first, cells that touch share one."""

    def __init__(
        self, cells: set[Cell], rule: Rule, neighbours: Callable[[Cell], list[Cell]] = around
    ) -> None:
        self._rule, self._neighbours = rule, neighbours
        self._part_of = {cell: number for number, cell in enumerate(cells)}
        self._joined_to = list(range(len(cells)))
        for cell, part in self._part_of.items():
            self._join({part, *(self._part_of.get(other, part) for other in neighbours(cell))})

    def as_sets(self) -> list[set[Cell]]:
        parts = defaultdict(set)
        for cell, part in self._part_of.items():
            parts[self._leader(part)].add(cell)
        return list(parts.values())

    def play(self, generations: int) -> bool:
        """Joins any parts that affect each other, and returns whether there were none."""
        were_apart = [self._step() for _ in range(generations)]
        return all(were_apart)

    def _step(self) -> bool:
        part_of = {cell: self._leader(part) for cell, part in self._part_of.items()}
        neighbours: defaultdict[Cell, list[int]] = defaultdict(list, {cell: [] for cell in part_of})
        for cell, part in part_of.items():
            for other in self._neighbours(cell):
                neighbours[other].append(part)
        self._part_of, are_apart = {}, True
        for cell, near in neighbours.items():
            own = part_of.get(cell)
            lives = self._rule.lives(own is not None, len(near))
            owners = present = set(near) if own is None else {own, *near}
            if len(present) > 1:
                counts = Counter(near)
                owners = {part for part in present if self._rule.lives(part == own, counts[part])}
                if len(owners) != (1 if lives else 0):
                    self._join(present)
                    owners, are_apart = present, False
            if lives:
                self._part_of[cell] = min(owners)
        return are_apart

    def _join(self, parts: set[int]) -> None:
        leader, *others = {self._leader(part) for part in parts}
        for other in others:
            self._joined_to[other] = leader

    def _leader(self, part: int) -> int:
        joined_to = self._joined_to
        while joined_to[part] != part:
            joined_to[part] = joined_to[joined_to[part]]  # shortens the way for next time
            part = joined_to[part]
        return part
