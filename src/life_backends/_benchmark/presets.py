"""Which workloads are timed, and for how long."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from .._core.game import Boundary, Game, Rule
from .._core.grid import Size, size_of
from .._core.plane import PlaneGrid
from .._formats.catalogue import built_in_patterns
from .._formats.reading import read_built_in
from .workloads import (
    LONG_RUN,
    SHORT_RUN,
    Answer,
    Workload,
    acorn,
    fresh_soup,
    from_pattern,
    many_soups,
    settled_soup,
)

SMALL = Size(32, 32)  # even a slow cell-by-cell function in plain Python finishes this
OWN_WORKLOAD_BUDGET = 8  # times the preset's: there are few of them, and each was asked for
# Times the preset's rounds. A gate must tell a tenth from a quarter, and the rounds of a single
# workload must outlast a slow spell.
MORE_ROUNDS = 3
MAX_FOR_MORE_ROUNDS = 10  # subjects times counts; the turns of more outlast a slow spell anyway


class Preset(NamedTuple):
    """The sizes of the usual workloads, and the effort that goes into each."""

    soup_sides: tuple[int, ...]
    large_side: int
    rounds: int
    budget: float
    """The seconds of stepping that one subject may spend on one workload."""

    def grid_workloads(self) -> list[Workload]:
        runs = {SMALL: SHORT_RUN, Size(self.large_side, self.large_side): LONG_RUN}
        return [
            *(fresh_soup(Size(side, side)) for side in self.soup_sides),
            *(settled_soup(size, generations) for size, generations in runs.items()),
            *(acorn(size, generations) for size, generations in runs.items()),
            *(fresh_soup(size, Game(boundary="torus")) for size in runs),
            *(fresh_soup(size, Game(Rule("B36/S23"))) for size in runs),
            many_soups(128, SMALL, 16),
        ]

    def workloads(self, only_sizes: Sequence[Size] = ()) -> list[Workload]:
        """Code that has only one size gets a soup of that size."""
        usual = [*self.grid_workloads(), *plane_workloads()]
        soups = {soup.name: soup for soup in map(fresh_soup, only_sizes)}
        names = {workload.name for workload in usual}
        return [*usual, *(soup for name, soup in soups.items() if name not in names)]

    def adjusted(self, budget: float | None, has_own_workloads: bool, is_close: bool) -> "Preset":
        """`is_close` says whether small differences matter, and so are worth more rounds."""
        usual = self.budget * OWN_WORKLOAD_BUDGET if has_own_workloads else self.budget
        rounds = self.rounds * MORE_ROUNDS if is_close else self.rounds
        return self._replace(rounds=rounds, budget=budget or usual)


PRESETS = {
    "quick": Preset((32, 64, 256, 1024, 4096), 1024, rounds=5, budget=3),
    "full": Preset((32, 64, 256, 1024, 4096, 16384), 2048, rounds=9, budget=20),
}


def own_workloads(
    sizes: Sequence[Size], pattern: str | None, boundary: Boundary | None
) -> list[Workload]:
    """What `--size` and `--pattern` ask for, if anything."""
    sizes = list(dict.fromkeys(sizes))
    if pattern is None:
        return [fresh_soup(size, Game(boundary=boundary or "dead")) for size in sizes]
    if sizes:
        return [from_pattern(pattern, size, boundary) for size in sizes]
    return [from_pattern(pattern, None, boundary)]


class Work(NamedTuple):
    """What is asked for beside the preset."""

    own: Sequence[Workload] = ()
    generations: int | None = None
    threads: Sequence[int] = ()

    def workloads(self, preset: Preset, only_sizes: Sequence[Size]) -> list[Workload]:
        """Those on the plane have fixed answers, so they cannot be given other generations."""
        workloads = list(self.own or preset.workloads(only_sizes))
        if self.generations:
            workloads = [
                replace(w, generations=self.generations) for w in workloads if not w.future
            ]
        return [w.on_threads(count) for w in workloads for count in self.threads] or workloads


class Future(NamedTuple):
    """What `bgolly -a HashLife` makes of a built-in pattern. The tests ask it again."""

    pattern: str
    generations: int
    digest: str
    corner: tuple[int, int]


FUTURES = {
    "acorn to 100": Future("acorn", 100, "6d5ce8e589a7d8fe", (-33, -16)),
    "acorn to 5206": Future("acorn", 5206, "581dc19f31738ebd", (-1123, -1247)),
    "gun to 100": Future("gosper-gun", 100, "39a68f4fadde3a5e", (0, 0)),
    "gun to 1e4": Future("gosper-gun", 10**4, "605fd7a3d149b0eb", (0, 0)),
    "gun to 1e9": Future("gosper-gun", 10**9, "f8d0e09f8be642c0", (0, 0)),
    "breeder to 100": Future("riley-breeder", 100, "e72a15c3f1e26667", (50, -21)),
    "breeder to 1e4": Future("riley-breeder", 10**4, "56767bd232112c32", (-555, -26)),
    "breeder to 1e6": Future("riley-breeder", 10**6, "2eb415ee0aa0e70d", (-83057, -26)),
}


def plane_workloads() -> list[Workload]:
    return [_workload(name, future) for name, future in FUTURES.items()]


def _workload(name: str, future: Future) -> Workload:
    start = PlaneGrid(read_built_in(future.pattern).quadtree)
    return Workload(
        name,
        f"a {built_in_patterns()[future.pattern].kind} on the plane",
        size_of(start),
        Game(boundary="plane"),
        future.generations,
        lambda: start,
        future=Answer(future.digest, future.corner),
    )
