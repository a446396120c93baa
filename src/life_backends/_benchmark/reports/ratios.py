"""Compare two timings, allowing for their noise, and format times and rates for readers."""

import math
from typing import NamedTuple, Protocol

from ..results import Result

# Two timings tie if they differ by less than this many times their combined spread. With five
# rounds each, that is a little over two standard errors of their ratio.
TIE_SPREADS = 1.25
MIN_TIE_MARGIN, MAX_TIE_MARGIN = 0.03, math.log(3)  # as logarithms of the ratio
MAX_PRINTED_SPREAD = 0.6  # a larger "±" would suggest that a time could be negative
NOISY_SPREAD = 0.15  # tables put NOISY_SYMBOL before a number with a larger spread
NOISY_SYMBOL = "~"


class Measured(Protocol):
    """A time in seconds, with its standard deviation as a fraction of that time."""

    @property
    def seconds(self) -> float: ...
    @property
    def spread(self) -> float: ...


class Ratio(NamedTuple):
    """How many times faster one timing is than another, with the uncertainty of that number."""

    value: float
    """The ratio of the speeds. A value below 1 means slower."""
    spread: float
    """The standard deviation of `value`, as a fraction of `value`."""

    @classmethod
    def of(cls, timing: Measured, baseline: Measured) -> "Ratio":
        """Return how many times faster `timing` is than `baseline`."""
        return cls(baseline.seconds / timing.seconds, math.hypot(timing.spread, baseline.spread))

    @property
    def noise(self) -> float:
        """The natural logarithm of the largest speed ratio that timing noise could explain."""
        return min(max(TIE_SPREADS * self.spread, MIN_TIE_MARGIN), MAX_TIE_MARGIN)

    @property
    def is_tie(self) -> bool:
        """Whether noise alone could explain the difference between the two timings."""
        return abs(math.log(self.value)) <= self.noise

    def format_factor(self) -> str:
        """Format a speed ratio as a factor such as "170×", without "faster" or "slower"."""
        times = max(self.value, 1 / self.value)
        if times < 1.3:
            return f"{times:.2f}×"
        return f"{times:.1f}×" if times < 9.95 else f"{float(f'{times:.2g}'):,.0f}×"

    def format_short(self) -> str:
        """Format the ratio without its uncertainty, such as "170× faster" or "a tie"."""
        return "a tie" if self.is_tie else f"{self.format_factor()} {self._direction}"

    def format_long(self) -> str:
        """Format the ratio with its uncertainty, such as "10.0 ± 0.3 times slower" or "a tie"."""
        if self.is_tie:
            return "a tie"
        times = max(self.value, 1 / self.value)
        places = 0 if times >= 100 else 1 if times >= 10 else 2
        if self.spread > MAX_PRINTED_SPREAD:
            return f"roughly {times:,.{max(places - 1, 0)}f} times {self._direction}"
        return f"{times:,.{places}f} ± {times * self.spread:,.{places}f} times {self._direction}"

    @property
    def _direction(self) -> str:
        return "faster" if self.value > 1 else "slower"


def format_rate(per_second: float) -> str:
    """Format a rate with an SI prefix, such as "197 k" or "3.2 G"."""
    return _format_with_unit(per_second, {"T": 1e12, "G": 1e9, "M": 1e6, "k": 1e3, "": 1})


def format_duration(seconds: float | None) -> str:
    """Format a time in a suitable unit, such as "99 ms". None gives an empty string."""
    if seconds is None:
        return ""
    return _format_with_unit(seconds, {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9})


def format_result(result: Result | None) -> str:
    """Format a benchmark result's time, or else its status such as "too-slow". None gives ""."""
    if not result:
        return ""
    return format_duration(result.timing.seconds) if result.timing else result.status


def _format_with_unit(value: float, units: dict[str, float]) -> str:
    """Format `value` to three significant digits, in the largest unit that does not exceed it.

    `units` maps each unit's symbol to its size, largest first, as in {"s": 1, "ms": 1e-3}.
    """
    value = float(f"{value:.3g}")
    smallest = min(units, key=units.__getitem__)
    unit = next((unit for unit, size in units.items() if value >= size), smallest)
    return f"{value / units[unit]:,.4g} {unit}".strip()
