"""Plays the soups a batch at a time, and keeps only their sums."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._play.stacks import Ends, StackPlayer
from .._spec.grid import Size
from .._spec.quadtree import Integers
from .._spec.soup import Soup, stack_of_soups
from .._system.errors import counted
from .._system.resources import require_memory, usable_cores

REASONS = ("extinct", "stable", "cycle", "limit")
HEADINGS = (
    "density", "soups", *REASONS, "generation", "generation_error", "final_density",
    "final_density_error",
)  # fmt: skip
FIRST_BATCH, BATCH_CELLS_A_THREAD, MOST_BATCH_CELLS = 16, 1 << 22, 1 << 27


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

    def mean_and_error(self, scale: int = 1) -> tuple[float, float | None]:
        """One value says nothing of the error."""
        count, spread = self.count, self.count * self.squares - self.total**2
        error = math.sqrt(spread / (count**2 * (count - 1))) / scale if count > 1 else None
        return self.total / (count * scale), error


@dataclass(frozen=True)
class Fates:
    """Those of the soups at one density."""

    reasons: Counter[str] = field(default_factory=Counter)
    generations: Sums = Sums()
    populations: Sums = Sums()

    def with_more(self, ends: Ends) -> "Fates":
        return Fates(
            self.reasons + Counter(ends.reason.tolist()),
            self.generations.with_more(ends.generation),
            self.populations.with_more(ends.population),
        )


@dataclass
class Sweep:
    """The same seeds at each density, each played until it cycles."""

    player: StackPlayer
    size: Size
    densities: Sequence[float]
    soups: int
    seed: int
    generations: int
    fates: dict[float, Fates] = field(default_factory=dict)

    def play(self, progress: Callable[[str, int, int], None]) -> None:
        """The densities take turns, so one that is cut short still has something of each."""
        cells = BATCH_CELLS_A_THREAD * (self.player.threads or usable_cores())
        most = max(min(cells, MOST_BATCH_CELLS) // math.prod(self.size), 1)
        require_memory(2 * most * math.prod(self.size), "a soup", "choose a smaller size")
        done, total = 0, self.soups * len(self.densities)
        while count := min(max(done, FIRST_BATCH), most, self.soups - done):
            for density in self.densities:
                progress(f"Soups at density {density:g}", self.played, total)
                grids = stack_of_soups(
                    Soup(self.size, density, self.seed), range(done, done + count)
                )
                ends = self.player.run(grids, self.generations, "cycle")
                self.fates[density] = self.fates.get(density, Fates()).with_more(ends)
            done += count

    @property
    def played(self) -> int:
        return sum(fates.generations.count for fates in self.fates.values())

    @property
    def complete(self) -> bool:
        return self.played == self.soups * len(self.densities)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One for each density, with the columns of the CSV."""
        return [self._row(density, fates) for density, fates in self.fates.items()]

    def _row(self, density: float, fates: Fates) -> dict[str, Any]:
        values = [density, fates.generations.count, *(fates.reasons[name] for name in REASONS)]
        means = (
            *fates.generations.mean_and_error(),
            *fates.populations.mean_and_error(math.prod(self.size)),
        )
        return dict(zip(HEADINGS, [*values, *means], strict=True))

    @property
    def title(self) -> str:
        rule, boundary = self.player.game
        edges = "a torus" if boundary == "torus" else "a grid"
        return (
            f"{rule} on {edges} of {self.size}, for up to {counted(self.generations, 'generation')}"
        )

    def to_dict(self) -> dict[str, Any]:
        """As `life sweep --json` gives it."""
        settings = {"seed": self.seed, "generations": self.generations, "complete": self.complete}
        return {**self.size._asdict(), **self.player.game._asdict(), **settings, "rows": self.rows}
