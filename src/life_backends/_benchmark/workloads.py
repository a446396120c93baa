"""What is timed, and what it must give by code that no backend shares.

Every backend plays the same generations of the same start, or has no figure.
"""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from .._backends.choice import choose
from .._formats.reading import read_built_in, read_pattern
from .._play.start import resolve_start
from .._spec.game import LIFE, Boundary, Game
from .._spec.grid import Grid, PackedGrid, Size, count_live, digest, in_memory, size_of
from .._spec.oracle import ExpectedGrid, expected_on_plane
from .._spec.soup import Soup
from .._system.resources import require_memory

Activity = Literal["", "dies out", "sleeps", "mostly idle"]

DIGITS = 16
USUAL_PERIODS = 6  # a multiple of 1, 2 and 3
IDLE_SHARE = 0.01

DENSITY, SEED = 0.5, 1
SETTLING_GENERATIONS = 6000
SHORT_RUN, LONG_RUN = 48, 240
FRESH = "fresh soup"


class Answer(NamedTuple):
    """The right result of a workload."""

    digest: str
    """Its first digits."""
    corner: tuple[int, int] | None = None
    """On the plane, the left and top of its live cells."""
    activity: Activity = ""


def answer_of(start: Grid, generations: int, game: Game) -> Answer:
    if game.boundary == "plane":
        tree = expected_on_plane(start.to_array(), (0, 0), generations, game.rule)
        if not tree.box:
            return Answer(tree.digest[:DIGITS], activity="dies out")
        is_asleep = not _share_awake(start, game._replace(boundary="dead"))
        corner = tree.box.left, tree.box.top
        return Answer(tree.digest[:DIGITS], corner, "sleeps" if is_asleep else "")
    end = in_memory(ExpectedGrid(start, generations, game))
    return Answer(digest(end)[:DIGITS], activity=_activity(start, end, game))


def _activity(start: Grid, end: Grid, game: Game) -> Activity:
    if not end.population() and 0 not in game.rule.birth:
        return "dies out"
    awake = _share_awake(start, game)
    if not awake:
        return "sleeps"
    return "mostly idle" if awake < IDLE_SHARE and _share_awake(end, game) < IDLE_SHARE else ""


def _share_awake(grid: Grid, game: Game) -> float:
    """The share of the cells that are neither still nor in a short cycle."""
    later = ExpectedGrid(grid, USUAL_PERIODS, game)
    bands = zip(grid.bands(), later.bands(), strict=True)
    changed = sum(count_live(np.bitwise_xor(before, after)) for (_, before), (_, after) in bands)
    return changed / (grid.width * grid.height)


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
