"""What is timed. Every backend plays the same generations of the same start, or has no figure."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._backends.spec import choose
from .._formats.reading import read_pattern
from .._spec.game import Boundary, Game
from .._spec.grid import Grid, PackedGrid, Size, digest
from .._spec.oracle import ExpectedGrid
from .._spec.rule import Rule
from .._spec.snapshot import Snapshot
from .._spec.soup import Soup
from .._system.resources import require_memory

DENSITY, SEED = 0.5, 1
SETTLING_GENERATIONS = 6000
FRESH = "fresh soup"


class Prepared(NamedTuple):
    start: Snapshot
    generations: int
    expected: str
    """The digest of the right result, from code that no backend shares."""
    fingerprint: str
    """The same for two workloads only if they are the same work."""


@dataclass(frozen=True)
class Workload:
    name: str
    kind: str
    make: Callable[[], Snapshot]
    generations: int | None = None

    def prepare(self) -> Prepared:
        start = self.make()
        require_memory(
            start.grid.width * start.grid.height // 2, self.name, "choose a smaller size"
        )
        start = replace(start, grid=_in_memory(start.grid))
        # Short, so that soup stays fresh; shorter on huge grids, so that slow backends take part.
        generations = self.generations or (
            48 if start.grid.width * start.grid.height <= 4096**2 else 12
        )
        expected = digest(ExpectedGrid(start.grid, generations, start.game))
        work = f"{digest(start.grid)} {start.game.rule} {start.game.boundary} {generations}"
        return Prepared(
            start, generations, expected, hashlib.sha256(work.encode()).hexdigest()[:16]
        )


def fresh_soup(size: Size, boundary: Boundary = "dead", rule: str = "B3/S23") -> Workload:
    def make() -> Snapshot:
        return Snapshot(Soup(size, DENSITY, SEED), Game(Rule(rule), boundary))

    label = "torus" if boundary == "torus" else "soup" if rule == "B3/S23" else rule
    return Workload(f"{label} {size}", FRESH if label == "soup" else label, make)


def settled_soup(size: Size) -> Workload:
    def make() -> Snapshot:
        start = Snapshot(Soup(size, DENSITY, SEED))
        colony = choose("auto").load(start.grid, start.game)
        colony.advance(SETTLING_GENERATIONS)
        return Snapshot(colony)

    return Workload(f"settled {size}", "settled soup", make, generations=240)


def from_pattern(pattern: str, size: Size | None, boundary: Boundary | None = None) -> Workload:
    start = read_pattern(pattern, size)
    start = replace(start, game=Game(start.game.rule, boundary or start.game.boundary))
    name = f"{Path(pattern).name} {Size(start.grid.width, start.grid.height)}"
    generations = 240 if start.grid.width * start.grid.height <= 2048**2 else None
    return Workload(name, "pattern", lambda: start, generations)


def _in_memory(grid: Grid) -> PackedGrid:
    """So that loading times do not include making the start, and a child can be sent it."""
    return PackedGrid(np.concatenate([band for _, band in grid.bands()]), grid.width)


class Preset(NamedTuple):
    soup_sides: tuple[int, ...]
    other_side: int
    rounds: int
    budget: float
    """The seconds of stepping that one backend may spend on one workload."""

    def workloads(self) -> list[Workload]:
        size = Size(self.other_side, self.other_side)
        return [
            *(fresh_soup(Size(side, side)) for side in self.soup_sides),
            settled_soup(size),
            from_pattern("acorn", size),
            fresh_soup(size, boundary="torus"),
            fresh_soup(size, rule="B36/S23"),
        ]


PRESETS = {
    "quick": Preset((64, 256, 1024, 4096), 1024, rounds=5, budget=3),
    "full": Preset((64, 256, 1024, 4096, 16384), 2048, rounds=9, budget=20),
}
