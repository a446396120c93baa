"""What is timed. Every backend plays the same generations of the same start, or has no figure."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._backends.spec import choose
from .._formats.reading import read_pattern
from .._spec.game import LIFE, Boundary, Game
from .._spec.grid import Grid, PackedGrid, Size, digest, size_of
from .._spec.oracle import ExpectedGrid
from .._spec.rule import Rule
from .._spec.snapshot import Snapshot
from .._spec.soup import Soup
from .._system.resources import require_memory

DENSITY, SEED = 0.5, 1
SETTLING_GENERATIONS = 6000
FRESH = "fresh soup"
OWN_WORKLOAD_BUDGET = 8  # times the preset's: there are few of them, and each was asked for


@dataclass(frozen=True, eq=False)
class Workload:
    """A start and a number of generations. Nothing is computed until it is needed."""

    name: str
    kind: str
    size: Size
    game: Game
    generations: int
    make_grid: Callable[[], Grid]

    @property
    def start(self) -> Snapshot:
        return Snapshot(_in_memory(self), self.game)

    @cached_property
    def expected(self) -> str:
        """The digest of the right result, from code that no backend shares."""
        return digest(ExpectedGrid(self.start.grid, self.generations, self.game))

    @cached_property
    def fingerprint(self) -> str:
        """The same for two workloads only if they are the same work."""
        work = f"{digest(self.start.grid)} {self.game} {self.generations}"
        return hashlib.sha256(work.encode()).hexdigest()[:16]


@lru_cache(1)
def _in_memory(workload: Workload) -> PackedGrid:
    """So that loading times do not include making the start, and a child can be sent it."""
    require_memory(math.prod(workload.size) // 2, workload.name, "choose a smaller size")
    grid = workload.make_grid()
    return PackedGrid(np.concatenate([band for _, band in grid.bands()]), grid.width)


def _soup_generations(size: Size) -> int:
    """Few, so that soup stays fresh; fewer on huge grids, so that slow backends take part."""
    return 48 if math.prod(size) <= 4096**2 else 12


def fresh_soup(size: Size, game: Game = LIFE) -> Workload:
    if game == LIFE:
        label, kind = "soup", FRESH
    else:
        label = kind = game.rule if game.boundary == "dead" else game.boundary
    generations = _soup_generations(size)
    return Workload(
        f"{label} {size}", kind, size, game, generations, lambda: Soup(size, DENSITY, SEED)
    )


def settled_soup(size: Size) -> Workload:
    def settle() -> Grid:
        colony = choose("auto").load(Soup(size, DENSITY, SEED), LIFE)
        colony.advance(SETTLING_GENERATIONS)
        return colony

    return Workload(f"settled {size}", "settled soup", size, LIFE, 240, settle)


def from_pattern(pattern: str, size: Size | None, boundary: Boundary | None = None) -> Workload:
    start = read_pattern(pattern, size)
    boundary = boundary or ("torus" if start.game.boundary == "torus" else "dead")  # always a grid
    size, game = size_of(start.grid), Game(start.game.rule, boundary)
    generations = 240 if math.prod(size) <= 2048**2 else _soup_generations(size)
    name = f"{Path(pattern).name} {size}"
    return Workload(name, "pattern", size, game, generations, lambda: start.grid)


class Preset(NamedTuple):
    """Which workloads are timed, and for how long."""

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
            fresh_soup(size, Game(boundary="torus")),
            fresh_soup(size, Game(Rule("B36/S23"))),
        ]


PRESETS = {
    "quick": Preset((64, 256, 1024, 4096), 1024, rounds=5, budget=3),
    "full": Preset((64, 256, 1024, 4096, 16384), 2048, rounds=9, budget=20),
}


def choose_workloads(
    preset: Preset, sizes: Sequence[Size], pattern: str | None, boundary: Boundary | None
) -> tuple[list[Workload], Preset]:
    """The user's own workloads, with a larger budget; or, if there are none, the preset's."""
    sizes = list(dict.fromkeys(sizes))
    if pattern is None and not sizes:
        return preset.workloads(), preset
    if pattern is None:
        workloads = [fresh_soup(size, Game(boundary=boundary or "dead")) for size in sizes]
    elif sizes:
        workloads = [from_pattern(pattern, size, boundary) for size in sizes]
    else:
        workloads = [from_pattern(pattern, None, boundary)]
    return workloads, preset._replace(budget=preset.budget * OWN_WORKLOAD_BUDGET)
