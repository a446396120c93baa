"""Numbers as a reader wants them, and when two of them really differ."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from ..results import Timing

# With five rounds each, this many spreads is a little over two standard errors of the ratio.
SPREADS_APART = 1.25
SMALLEST_DIFFERENCE = 0.03
WIDEST_TIE = math.log(3)
WILD_SPREAD = 0.6  # beyond this, ± would suggest that a time could be negative


class Ratio(NamedTuple):
    """How many times faster one timing is than another."""

    value: float
    spread: float

    @classmethod
    def of(cls, timing: Timing, baseline: Timing) -> "Ratio":
        return cls(baseline.seconds / timing.seconds, math.hypot(timing.spread, baseline.spread))

    @property
    def noise(self) -> float:
        return min(max(SPREADS_APART * self.spread, SMALLEST_DIFFERENCE), WIDEST_TIE)

    @property
    def is_tie(self) -> bool:
        return abs(math.log(self.value)) <= self.noise

    @classmethod
    def mean_of(cls, ratios: Sequence["Ratio"]) -> "Ratio":
        """The geometric mean."""
        spread = math.hypot(*(ratio.spread for ratio in ratios)) / len(ratios)
        return cls(statistics.geometric_mean(ratio.value for ratio in ratios), spread)

    @property
    def factor(self) -> str:
        """Such as "170×", whichever way it goes."""
        times = max(self.value, 1 / self.value)
        if times < 1.3:
            return f"{times:.2f}×"
        return f"{times:.1f}×" if times < 9.95 else f"{float(f'{times:.2g}'):,.0f}×"

    @property
    def in_brief(self) -> str:
        return "a tie" if self.is_tie else f"{self.factor} {self._direction}"

    @property
    def _direction(self) -> str:
        return "faster" if self.value > 1 else "slower"

    def __str__(self) -> str:
        if self.is_tie:
            return "a tie"
        times = max(self.value, 1 / self.value)
        places = 0 if times >= 100 else 1 if times >= 10 else 2
        if self.spread > WILD_SPREAD:
            return f"roughly {times:,.{max(places - 1, 0)}f} times {self._direction}"
        return f"{times:,.{places}f} ± {times * self.spread:,.{places}f} times {self._direction}"


def rate(per_second: float) -> str:
    return _scaled(per_second, [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"), (1, "")])


def duration(seconds: float | None) -> str:
    units = [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")]
    return "" if seconds is None else _scaled(seconds, units)


def _scaled(value: float, units: list[tuple[float, str]]) -> str:
    value = float(f"{value:.3g}")
    size, unit = next(((size, unit) for size, unit in units if value >= size), units[-1])
    return f"{value / size:,.4g} {unit}".strip()
