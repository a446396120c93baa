"""Which workloads are timed, and for how long."""

from collections.abc import Sequence
from typing import NamedTuple

from .._spec.game import Boundary, Game, Rule
from .._spec.grid import Size
from .plane_workloads import plane_workloads
from .workloads import LONG_RUN, SHORT_RUN, Workload, acorn, fresh_soup, from_pattern, settled_soup

SMALL = Size(32, 32)  # even a slow cell-by-cell function in plain Python finishes this
OWN_WORKLOAD_BUDGET = 8  # times the preset's: there are few of them, and each was asked for
# Times the preset's rounds. A gate must tell a tenth from a quarter, and the rounds of a single
# workload must outlast a slow spell.
MORE_ROUNDS = 3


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
        ]

    def workloads(self, only_sizes: Sequence[Size] = ()) -> list[Workload]:
        """Code that has only one size gets a soup of that size."""
        usual = [*self.grid_workloads(), *plane_workloads()]
        soups = {soup.name: soup for soup in map(fresh_soup, only_sizes)}
        names = {workload.name for workload in usual}
        return [*usual, *(soup for name, soup in soups.items() if name not in names)]

    def adjusted(self, budget: float | None, has_own_workloads: bool, is_gate: bool) -> "Preset":
        rounds = self.rounds * MORE_ROUNDS if is_gate or has_own_workloads else self.rounds
        usual = self.budget * OWN_WORKLOAD_BUDGET if has_own_workloads else self.budget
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
