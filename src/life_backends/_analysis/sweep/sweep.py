"""`life.sweep`: all that `life sweep` does."""

from collections.abc import Iterable
from contextlib import suppress

from ..._backends.registry import BackendLike
from ..._core.arguments import Progress, callback_or_noop, checked_generations, checked_soups
from ..._core.grid import size_from
from ..._report import text
from ..._simulation.slowness import warn_if_slow
from ..._simulation.stacks import player_for
from ..._system.errors import LifeError, checked_float, checked_int, checked_list
from ..._system.files import PathLike, checked_path, export
from . import report as sweeps
from .fates import Sweep

USUAL_DENSITIES = tuple(number / 20 for number in range(1, 20))
MAX_DENSITIES = 10_001
DEFAULT_LIMIT = 100_000  # generations


class SweepResult(Sweep):
    """Printing it gives the table, and a notebook shows the chart."""

    def save(self, path: PathLike) -> None:
        """Write the table as .csv, or the chart as .png or .svg.

        An interrupted sweep never replaces a file: if fates.csv exists, it goes to
        fates.partial.csv, and a warning is logged.
        """
        sweep: Sweep = self
        export(sweep, checked_path(path), sweeps.EXPORTERS, partial=not self.complete)

    def __str__(self) -> str:
        return text.terminal_table(sweeps.table(self))

    def _repr_png_(self) -> bytes:
        return sweeps.chart(self, "png")


def sweep(
    size: tuple[int, int] = (64, 64),
    densities: Iterable[float] = USUAL_DENSITIES,
    soups: int = 1000,
    *,
    seed: int = 1,
    generations: int = DEFAULT_LIMIT,
    rule: str | None = None,
    boundary: str | None = None,
    backend: BackendLike = "auto",
    threads: int | None = None,
    progress: Progress | None = None,
) -> SweepResult:
    """Run soups at each density, until each one cycles or reaches `generations`.

    The soups at a density are those of `life.soups(soups, width, height, density, seed)`, so
    sweeps with different seeds are independent. A soup that reaches the limit is counted under
    "limit", and is left out of the means. After Ctrl-C, the result has the soups that were run,
    and its `complete` is False.
    """
    densities = {
        checked_float(one, "a density", 0, 1) for one in checked_list(densities, "densities")
    }
    if not 0 < len(densities) <= MAX_DENSITIES:
        raise LifeError(f"a sweep needs from 1 to {MAX_DENSITIES:,} densities")
    soups, size = checked_soups(soups), size_from(size)
    result = SweepResult(
        player_for(size, rule, boundary, backend, threads),
        size,
        sorted(densities),
        soups,
        checked_int(seed, "the seed", 0, 2**64 - 1),
        checked_generations(generations),
    )
    with suppress(KeyboardInterrupt), warn_if_slow(result.player.spec.was_auto):
        result.play(callback_or_noop(progress))
    return result
