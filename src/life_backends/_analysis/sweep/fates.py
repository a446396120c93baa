"""Plays the soups a batch at a time, and keeps only their sums."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..._core.grid import Size
from ..._core.quadtree import Integers
from ..._core.soup import Soup, stack_of_soups
from ..._simulation.stack_runner import Ends, StackRunner
from ..._system.messages import advice, note
from ..._system.resources import require_memory, usable_cores

REASONS = ("extinct", "stable", "cycle", "limit")
HEADINGS = (
    "density", "soups", *REASONS, "generation", "generation_error", "final_density",
    "final_density_error", "soups_averaged",
)  # fmt: skip
FIRST_BATCH, BATCH_CELLS_A_THREAD, MAX_BATCH_CELLS = 16, 1 << 22, 1 << 27
LONG_SWEEP_GENERATIONS = 10**8  # summed over the soups; at least several seconds on any backend


@dataclass(frozen=True)
class Sums:
    """Whole numbers, so that a mean does not depend on how the soups were cut into batches."""

    count: int = 0
    total: int = 0
    squares: int = 0

    def with_more(self, values: Integers) -> "Sums":
        numbers = values.tolist()
        squares = sum(number * number for number in numbers)
        return Sums(self.count + len(numbers), self.total + sum(numbers), self.squares + squares)

    def mean_and_error(self, scale: int = 1) -> tuple[float | None, float | None]:
        """Return the mean, which needs one value, and its standard error, which needs two."""
        count, spread = self.count, self.count * self.squares - self.total**2
        error = math.sqrt(spread / (count**2 * (count - 1))) / scale if count > 1 else None
        return self.total / (count * scale) if count else None, error


@dataclass(frozen=True)
class Fates:
    """How the soups at one density ended. The sums leave out soups that reached the limit."""

    reasons: Counter[str] = field(default_factory=Counter)
    generations: Sums = Sums()
    populations: Sums = Sums()

    def with_more(self, ends: Ends) -> "Fates":
        has_ended = ends.reason != "limit"
        return Fates(
            self.reasons + Counter(ends.reason.tolist()),
            self.generations.with_more(ends.generation[has_ended]),
            self.populations.with_more(ends.population[has_ended]),
        )


@dataclass
class Sweep:
    """The first soups of one seed's stack at each density, each run until it cycles."""

    player: StackRunner
    size: Size
    densities: Sequence[float]
    soups: int
    seed: int
    generations: int
    fates: dict[float, Fates] = field(default_factory=dict)

    def play(self, progress: Callable[[str, int, int], None]) -> None:
        """The densities take turns, so one that is cut short still has something of each."""
        cells = BATCH_CELLS_A_THREAD * (self.player.threads or usable_cores())
        most = max(min(cells, MAX_BATCH_CELLS) // math.prod(self.size), 1)
        require_memory(2 * most * math.prod(self.size), "a soup", "choose a smaller size")
        done, total = 0, self.soups * len(self.densities)
        has_warned = False
        while count := min(max(done, FIRST_BATCH), most, self.soups - done):
            for density in self.densities:
                progress(f"Soups at density {density:g}", self.played, total)
                grids = stack_of_soups(
                    Soup(self.size, density, self.seed), range(done, done + count)
                )
                ends = self.player.run(grids, self.generations, "cycle")
                self.fates[density] = self.fates.get(density, Fates()).with_more(ends)
                has_warned = has_warned or self._warn_if_endless(density)
            done += count

    def _warn_if_endless(self, density: float) -> bool:
        """Warn of a long wait if no soup at this density has ended, and return whether it did."""
        fates = self.fates[density]
        remaining = self.soups * len(self.densities) - self.played
        if fates.generations.count or remaining * self.generations < LONG_SWEEP_GENERATIONS:
            return False
        note(
            f"no soup at density {density:g} has ended within {self.generations:,} generations "
            f"so far, so this sweep may take long; {advice('-g', '`generations`')} sets a lower "
            "limit, and Ctrl-C keeps the results so far"
        )
        return True

    @property
    def played(self) -> int:
        return sum(fates.reasons.total() for fates in self.fates.values())

    @property
    def complete(self) -> bool:
        return self.played == self.soups * len(self.densities)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One for each density, with the keys in HEADINGS."""
        return [self._row(density, fates) for density, fates in self.fates.items()]

    def _row(self, density: float, fates: Fates) -> dict[str, Any]:
        values = [density, fates.reasons.total(), *(fates.reasons[name] for name in REASONS)]
        means = (
            *fates.generations.mean_and_error(),
            *fates.populations.mean_and_error(math.prod(self.size)),
        )
        return dict(zip(HEADINGS, [*values, *means, fates.generations.count], strict=True))

    @property
    def title(self) -> str:
        rule, boundary = self.player.game
        edges = "a torus" if boundary == "torus" else "a grid"
        limit = "1 generation" if self.generations == 1 else f"{self.generations:,} generations"
        return f"{rule} on {edges} of {self.size}, for up to {limit}, with seed {self.seed}"

    @property
    def settings(self) -> dict[str, Any]:
        """What is needed to repeat the sweep, and whether it is complete."""
        run = {"seed": self.seed, "generations": self.generations, "complete": self.complete}
        return {**self.size._asdict(), **self.player.game._asdict(), **run}

    def to_dict(self) -> dict[str, Any]:
        """As `life sweep --json` gives it."""
        return {**self.settings, "rows": self.rows}
