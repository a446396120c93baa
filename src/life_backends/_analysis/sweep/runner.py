"""Run the soups of a density sweep in batches, and keep only running totals of how they end."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..._core.arguments import Progress
from ..._core.grid import Size
from ..._core.quadtree import Integers
from ..._core.soup import Soup, stack_of_soups
from ..._simulation.stack_runner import Ends, StackRunner
from ..._system.messages import advice, note
from ..._system.resources import require_memory, usable_cores

REASONS = ("extinct", "stable", "cycle", "limit")
COLUMNS = (
    "density", "soups", *REASONS, "generation", "generation_error", "final_density",
    "final_density_error", "soups_averaged",
)  # fmt: skip
FIRST_BATCH_SOUPS = 16
BATCH_CELLS_PER_THREAD, MAX_BATCH_CELLS = 1 << 22, 1 << 27
# A sweep with this many generations left, summed over its soups, takes seconds on any backend.
LONG_SWEEP_GENERATIONS = 10**8


@dataclass(frozen=True)
class Sums:
    """The count, sum and sum of squares of some integers, which give their mean and its error.

    The sums are exact, so the mean does not depend on how the values were divided into batches.
    """

    count: int = 0
    total: int = 0
    squares: int = 0

    def including(self, values: Integers) -> "Sums":
        """Return new sums that also include `values`."""
        numbers = values.tolist()
        squares = sum(number * number for number in numbers)
        return Sums(self.count + len(numbers), self.total + sum(numbers), self.squares + squares)

    def mean_and_error(self, divisor: int = 1) -> tuple[float | None, float | None]:
        """Return the mean and its standard error, both divided by `divisor`.

        The mean is None if there are no values, and the error is None if there are fewer than two.
        """
        count, deviations = self.count, self.count * self.squares - self.total**2
        error = math.sqrt(deviations / (count**2 * (count - 1))) / divisor if count > 1 else None
        return self.total / (count * divisor) if count else None, error


@dataclass(frozen=True)
class DensityTotals:
    """Totals of how the soups (random grids) with one starting density ended.

    `generations` and `populations` sum the soups' final generations and numbers of live cells. They
    leave out the soups that were still running at the generation limit.
    """

    reasons: Counter[str] = field(default_factory=Counter)
    """The number of soups that stopped for each reason, such as "extinct" or "limit"."""
    generations: Sums = Sums()
    populations: Sums = Sums()

    def including(self, ends: Ends) -> "DensityTotals":
        """Return new totals that also include the outcomes of another batch of soups."""
        has_ended = ends.reason != "limit"
        return DensityTotals(
            self.reasons + Counter(ends.reason.tolist()),
            self.generations.including(ends.generation[has_ended]),
            self.populations.including(ends.population[has_ended]),
        )


@dataclass
class Sweep:
    """The settings of a density sweep, and the totals for the soups (random grids) run so far."""

    runner: StackRunner
    size: Size
    densities: Sequence[float]
    soups: int
    """The number of soups to run at each density."""
    seed: int
    generations: int
    """The generation at which a soup that has not ended is stopped."""
    totals: dict[float, DensityTotals] = field(default_factory=dict)
    """The totals at each density for which some soups have been run."""

    def run(self, progress: Progress) -> None:
        """Run every soup until it repeats or reaches the limit, and add its outcome to `totals`.

        The densities take turns, in batches that grow, so that an interrupted sweep has results for
        every density.
        """
        area = math.prod(self.size)
        batch_cells = BATCH_CELLS_PER_THREAD * (self.runner.threads or usable_cores())
        max_batch = max(min(batch_cells, MAX_BATCH_CELLS) // area, 1)
        require_memory(2 * max_batch * area, "a soup", "choose a smaller size")
        done, has_warned = 0, False
        while count := min(max(done, FIRST_BATCH_SOUPS), max_batch, self.soups - done):
            for density in self.densities:
                progress(f"Soups at density {density:g}", self.soups_run, self._soups_wanted)
                soup = Soup(self.size, density, self.seed)
                grids = stack_of_soups(soup, range(done, done + count))
                ends = self.runner.run(grids, self.generations, "cycle")
                self.totals[density] = self.totals.get(density, DensityTotals()).including(ends)
                has_warned = has_warned or self._warn_if_endless(density)
            done += count

    def _warn_if_endless(self, density: float) -> bool:
        """Warn that the sweep may take long, and return whether the warning was given.

        It is given if every soup (random grid) at this starting density has so far run to the
        generation limit, and much work remains.
        """
        generations_left = (self._soups_wanted - self.soups_run) * self.generations
        if self.totals[density].generations.count or generations_left < LONG_SWEEP_GENERATIONS:
            return False
        note(
            f"no soup at density {density:g} has ended within {self.generations:,} generations "
            f"so far, so this sweep may take long; {advice('-g', '`generations`')} sets a lower "
            "limit, and Ctrl-C keeps the results so far"
        )
        return True

    @property
    def _soups_wanted(self) -> int:
        return self.soups * len(self.densities)

    @property
    def soups_run(self) -> int:
        """The number of soups that have been run, at all densities together."""
        return sum(totals.reasons.total() for totals in self.totals.values())

    @property
    def complete(self) -> bool:
        """Whether every soup was run. This is False if the sweep was interrupted."""
        return self.soups_run == self._soups_wanted

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The results, as a dictionary for each density, from the lowest density to the highest.

        "density" is the starting density, and "soups" is the number of soups run. "extinct",
        "stable", "cycle" and "limit" count the soups that stopped for each reason. "generation" and
        "final_density" are means over the "soups_averaged" soups that ended before the limit, and
        "generation_error" and "final_density_error" are their standard errors. A mean or an error
        is None if too few soups ended.
        """
        return [self._row(density, totals) for density, totals in self.totals.items()]

    def _row(self, density: float, totals: DensityTotals) -> dict[str, Any]:
        values = [
            density,
            totals.reasons.total(),
            *(totals.reasons[reason] for reason in REASONS),
            *totals.generations.mean_and_error(),
            *totals.populations.mean_and_error(divisor=math.prod(self.size)),
            totals.generations.count,
        ]
        return dict(zip(COLUMNS, values, strict=True))

    @property
    def settings(self) -> dict[str, Any]:
        """A dictionary of the sweep's settings, and of whether it finished.

        The keys are "width", "height", "rule", "boundary", "seed", "generations" (the limit for one
        random grid) and "complete" (False if the sweep was interrupted).
        """
        options = {"seed": self.seed, "generations": self.generations, "complete": self.complete}
        return {**self.size._asdict(), **self.runner.game._asdict(), **options}

    def to_dict(self) -> dict[str, Any]:
        """Convert the sweep to the dictionary that `life sweep --json` prints.

        Returns:
            The items of `settings`, and the key "rows" with the value of `rows`.
        """
        return {**self.settings, "rows": self.rows}
