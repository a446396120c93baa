"""What is timed. Every backend plays the same generations of the same start, or has no figure."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .._backends.choice import choose
from .._formats.reading import read_built_in, read_pattern
from .._play.start import resolve_start
from .._spec.game import LIFE, Boundary, Game
from .._spec.grid import Grid, PackedGrid, Size, digest, in_memory, size_of
from .._spec.soup import Soup
from .._system.resources import require_memory
from .answers import Answer, answer_of

DENSITY, SEED = 0.5, 1
SETTLING_GENERATIONS = 6000
SHORT_RUN, LONG_RUN = 48, 240
FRESH = "fresh soup"


class Job(NamedTuple):
    """A workload as one subject plays it. It can be sent to a child process."""

    start: PackedGrid
    game: Game
    generations: int


@dataclass(frozen=True, eq=False)
class Workload:
    """A start and a number of generations. Nothing is computed until it is needed."""

    name: str
    kind: str
    size: Size
    game: Game
    generations: int
    make_grid: Callable[[], Grid]
    answers: dict[Boundary, Answer] = field(default_factory=dict)
    """Those that are known so far."""

    @cached_property
    def start(self) -> PackedGrid:
        """It is kept, so that loading times do not include making it."""
        require_memory(math.prod(self.size) // 2, self.name, "choose a smaller size")
        return in_memory(self.make_grid())

    def job(self, boundary: Boundary) -> Job:
        return Job(self.start, self.game._replace(boundary=boundary), self.generations)

    def answer(self, boundary: Boundary) -> Answer:
        if boundary not in self.answers:
            game = self.game._replace(boundary=boundary)
            self.answers[boundary] = answer_of(self.start, self.generations, game)
        return self.answers[boundary]

    @cached_property
    def fingerprint(self) -> str:
        """The same for two workloads only if they are the same work."""
        work = f"{digest(self.start)} {self.game} {self.generations}"
        return hashlib.sha256(work.encode()).hexdigest()[:16]


def _soup_generations(size: Size) -> int:
    """Few, so that soup stays fresh; fewer on huge grids, so that slow backends take part."""
    return SHORT_RUN if math.prod(size) <= 4096**2 else 12


def fresh_soup(size: Size, game: Game = LIFE) -> Workload:
    if game == LIFE:
        label, kind = "soup", FRESH
    else:
        label = kind = game.rule if game.boundary == "dead" else game.boundary
    generations = _soup_generations(size)
    return Workload(
        f"{label} {size}", kind, size, game, generations, lambda: Soup(size, DENSITY, SEED)
    )


def settled_soup(size: Size, generations: int) -> Workload:
    def settle() -> Grid:
        colony = choose("auto").load(Soup(size, DENSITY, SEED), LIFE)
        colony.advance(SETTLING_GENERATIONS)
        return colony

    return Workload(f"settled {size}", "settled soup", size, LIFE, generations, settle)


def acorn(size: Size, generations: int) -> Workload:
    start = resolve_start(read_built_in("acorn"), size)
    return Workload(f"acorn {size}", "pattern", size, LIFE, generations, lambda: start.grid)


def from_pattern(pattern: str, size: Size | None, boundary: Boundary | None = None) -> Workload:
    """Every backend plays a grid, so a pattern that names none gets one with a margin."""
    found = read_pattern(pattern)
    start = resolve_start(found, size, boundary="torus" if found.boundary == "torus" else "dead")
    size, game = size_of(start.grid), Game(start.game.rule, boundary or start.game.boundary)
    generations = LONG_RUN if math.prod(size) <= 2048**2 else _soup_generations(size)
    name = f"{Path(pattern).name} {size}"
    return Workload(name, "pattern", size, game, generations, lambda: start.grid)
