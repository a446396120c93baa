"""What is timed, and what it must give.

Every backend plays the same generations of the same starts, or has no figure. No start is played
twice, so a workload is a numbered series of them.
"""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from .._backends.spec import BackendSpec, choose_backend
from .._core.backend import Colony, PlaneColony
from .._core.game import LIFE, Boundary, Game
from .._core.grid import (
    Grid,
    Packed,
    PackedGrid,
    Size,
    count_live,
    digest,
    grid_from,
    in_memory,
    pack,
    size_of,
)
from .._core.oracle import ExpectedGrid, expected_after, expected_on_plane
from .._core.quadtree import Quadtree
from .._core.quadtree_builder import quadtree_of_grid
from .._core.soup import Soup
from .._formats.reading import read_built_in, read_pattern
from .._simulation.placement import resolve_start
from .._simulation.stack_runner import StackRunner
from .._system.caching import cached_property
from .._system.errors import pluralize
from .._system.resources import require_memory
from .variation import Moved, Rearranged

Activity = Literal["", "dies out", "sleeps", "mostly idle"]

DIGITS = 16
USUAL_PERIODS = 6  # a multiple of 1, 2 and 3
IDLE_SHARE = 0.01

DENSITY, SEED = 0.5, 1
SETTLING_GENERATIONS = 6000
SHORT_RUN, LONG_RUN = 48, 240
FRESH, SETTLED, STACK = "fresh soup", "settled soup", "many grids at once"
MIN_LASTING_SIDE = 32  # a smaller soup often settles within a round
PLANE_MARGIN = 7  # room for sparks
MAX_DRAWS = 20
MAX_FOR_THE_ORACLE = 1 << 35  # cell updates, or about a minute

_owners: dict[int, str] = {}  # of the starts that have been given out, by their hashes


class Answer(NamedTuple):
    """The right result of a workload."""

    digest: str
    """Its first digits."""
    corner: tuple[int, int] | None = None
    """On the plane, the left and top of its live cells."""
    activity: Activity = ""


def _activity(start: Grid, end: Grid, game: Game) -> Activity:
    if not end.population() and not game.rule.has_b0:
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


class Stack(Grid):
    """Many grids, which go to the backend as an array and come back as one."""

    def __init__(self, start: Grid, rows_each: int, player: StackRunner) -> None:
        self.width, self.height, self._player = start.width, start.height, player
        self.grids = start.to_array().reshape(-1, rows_each, start.width)

    def advance(self, generations: int) -> None:
        if generations:  # the call for none is taken off the time, and these arrays are to count
            self.grids = self._player.step(self.grids, generations)

    def rows(self, top: int, bottom: int) -> Packed:
        return pack(self.grids.reshape(-1, self.width)[top:bottom])


Played = Colony | Stack


class Job(NamedTuple):
    """A workload as one subject plays it. It can be sent to a child process."""

    start: PackedGrid
    game: Game
    generations: int
    corner: tuple[int, int] = (0, 0)
    """On the plane, where the start's top left corner is."""
    may_repeat: bool = False
    """Whether its run may come to a grid that has been met before."""
    rows_each: int | None = None
    """If the start is a stack, its grids lie one below another, and have this many rows."""

    def load(self, spec: BackendSpec, threads: int | None = None) -> Played:
        if self.rows_each:
            return Stack(self.start, self.rows_each, StackRunner(spec, self.game, threads))
        if self.game.boundary == "plane":
            tree = quadtree_of_grid(self.start, *self.corner)
            return spec.load_on_plane(tree, self.game.rule, threads)
        return spec.load(self.start, self.game, threads)


@dataclass(frozen=True, eq=False)
class Workload:
    """A start and a number of generations. Nothing is computed until it is needed."""

    name: str
    kind: str
    size: Size
    game: Game
    generations: int
    make_grid: Callable[[], Grid]
    is_soup: bool = False
    future: Answer | None = None
    """On the plane, the answer for every start of the series."""
    threads: int | None = None
    """What every subject is to play it on. Without a count, each does as it usually does."""
    rows_each: int | None = None
    """As in a job. `size` is then that of all the grids together."""
    answers: dict[tuple[Boundary, int], Answer] = field(default_factory=dict, init=False)
    """Those that are known so far."""

    @cached_property
    def start(self) -> PackedGrid:
        """The one that stands for the series. It is never played."""
        require_memory(math.prod(self.size) // 2, self.name, "choose a smaller size")
        return in_memory(self.make_grid())

    @property
    def grid_size(self) -> Size:
        return Size(self.size.width, self.rows_each or self.size.height)

    def on_threads(self, count: int) -> "Workload":
        return replace(self, name=f"{self.name}, {pluralize(count, 'thread')}", threads=count)

    def job(self, boundary: Boundary, index: int) -> Job:
        """Trial runs take theirs from below 0."""
        corner = (-PLANE_MARGIN, -PLANE_MARGIN) if self.future else (0, 0)
        side = min(self.size)
        lasts = side >= MIN_LASTING_SIDE and self.generations <= max(SHORT_RUN, side)
        may_repeat = not (self.is_soup and lasts)
        game = self.game._replace(boundary=boundary)
        start = self._start_number(index)
        return Job(start, game, self.generations, corner, may_repeat, self.rows_each)

    def _start_number(self, index: int) -> PackedGrid:
        """If chance gives one that is taken, it draws again. A tiny grid may run out of them."""
        owner = f"{self.fingerprint} {index}"
        for draw in range(MAX_DRAWS):
            seed = int.from_bytes(hashlib.sha256(f"{owner} {draw}".encode()).digest()[:8])
            if self.is_soup:
                start = in_memory(Soup(self.size, DENSITY, seed))
            else:
                start = self._variants.variant(index, seed)
            if _owners.setdefault(hash(start.rows(0, start.height).tobytes()), owner) == owner:
                break
        return start

    @cached_property
    def _variants(self) -> Moved | Rearranged:
        if self.kind == SETTLED:
            return Rearranged(self.start)
        if not self.future:
            return Moved(self.start, self.game.rule)
        with_room = grid_from(np.pad(self.start.to_array(), PLANE_MARGIN))
        return Moved(with_room, self.game.rule, keeps_its_future=True)

    def answer(self, job: Job, index: int) -> Answer:
        """The first is the oracle's. That is too slow for the others, which are the engine's."""
        key = job.game.boundary, index
        if key not in self.answers:
            is_small = math.prod(self.size) * self.generations <= MAX_FOR_THE_ORACLE
            ask = self._ask_oracle if index == 0 and is_small else _ask_engine
            self.answers[key] = self.future or ask(job)
        return self.answers[key]

    def _ask_oracle(self, job: Job) -> Answer:
        game = job.game
        if job.rows_each:
            grids = np.vsplit(job.start.to_array(), job.start.height // job.rows_each)
            ends = np.vstack([expected_after(cells, job.generations, game) for cells in grids])
            return Answer(digest(grid_from(ends))[:DIGITS])
        if game.boundary != "plane":
            end = in_memory(ExpectedGrid(job.start, job.generations, game))
            return Answer(digest(end)[:DIGITS], activity=_activity(self.start, end, game))
        tree = expected_on_plane(job.start.to_array(), job.corner, job.generations, game.rule)
        is_asleep = not _share_awake(self.start, game._replace(boundary="dead"))
        activity: Activity = "sleeps" if is_asleep else ""
        return _on_plane(tree)._replace(activity=activity if tree.box else "dies out")

    @cached_property
    def fingerprint(self) -> str:
        """The same for two workloads only if they are the same work."""
        work = f"{digest(self.start)} {self.game} {self.generations}"
        work += f" {self.threads}" if self.threads else ""
        return hashlib.sha256(work.encode()).hexdigest()[:16]


def _ask_engine(job: Job) -> Answer:
    colony = job.load(_engine(), threads=1)
    colony.advance(job.generations)
    if isinstance(colony, PlaneColony):
        return _on_plane(colony.quadtree())
    return Answer(digest(colony)[:DIGITS])


@cache
def _engine() -> BackendSpec:
    return choose_backend("auto")


def _on_plane(tree: Quadtree) -> Answer:
    return Answer(tree.digest[:DIGITS], tree.box and (tree.box.left, tree.box.top))


def _soup_generations(size: Size) -> int:
    """Few, so that soup stays fresh; fewer on huge grids, so that slow backends take part."""
    return SHORT_RUN if math.prod(size) <= 4096**2 else 12


def fresh_soup(size: Size, game: Game = LIFE) -> Workload:
    if game == LIFE:
        label, kind = "soup", FRESH
    else:
        label = kind = game.rule if game.boundary == "dead" else game.boundary
    generations, soup = _soup_generations(size), Soup(size, DENSITY, SEED)
    return Workload(f"{label} {size}", kind, size, game, generations, lambda: soup, is_soup=True)


def many_soups(count: int, each: Size, generations: int) -> Workload:
    whole = fresh_soup(Size(each.width, count * each.height))
    name = f"{count} soups {each}"
    return replace(whole, name=name, kind=STACK, generations=generations, rows_each=each.height)


def settled_soup(size: Size, generations: int) -> Workload:
    def settle() -> Grid:
        colony = _engine().load(Soup(size, DENSITY, SEED), LIFE)
        colony.advance(SETTLING_GENERATIONS)
        return colony

    return Workload(f"settled {size}", SETTLED, size, LIFE, generations, settle)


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
