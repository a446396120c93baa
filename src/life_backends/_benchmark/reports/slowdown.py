"""How much longer one time is than another, and how much of that noise alone could make.

bench/gate.py measures the rates of false alarms and of misses that these constants give.
"""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..results import IQR_PER_DEVIATION, Round, Timing
from .figures import Ratio

STANDARD_ERRORS = 3
MEDIAN_ERROR = 1.25  # a median's standard error, over a mean's
# All the rounds of a run share one process and its layout in memory, which no spread can show.
MIN_NOISE_BETWEEN_RUNS, MIN_NOISE_IN_ONE_RUN = 0.25, 0.14
MIN_NOISE_OVERALL = 0.07
DOUBT_OF_DRIFT = 0.3  # no two pieces of code are slowed by quite the same share
MAX_NOISE = math.log(1.5)  # so that no noise can hide a doubling
MANY_PAIRS, MAX_NOISE_OF_MANY = 12, 0.17  # the median of so many shrugs off a few wild ones
SEVERAL_CORES = 1.2


class Slowdown(NamedTuple):
    """How many times as long something takes. `noise` is a logarithm."""

    factor: float
    noise: float

    @property
    def is_beyond_noise(self) -> bool:
        return abs(math.log(self.factor)) > min(self.noise, MAX_NOISE)

    def exceeds(self, percent: float) -> bool:
        return self.is_beyond_noise and self.factor > 1 + percent / 100

    def __str__(self) -> str:
        return Ratio(1 / self.factor, 0).in_brief


def overall(slowdowns: Sequence[Slowdown]) -> Slowdown:
    """The geometric mean over several workloads, which shows less than any one of them can."""
    noise = math.hypot(*(slowdown.noise for slowdown in slowdowns)) / len(slowdowns)
    factor = statistics.geometric_mean(slowdown.factor for slowdown in slowdowns)
    return Slowdown(factor, max(noise, MIN_NOISE_OVERALL))


def between_runs(before: Timing, after: Timing) -> Slowdown:
    """Each round counts in units of the reference job, which takes out the machine's drift."""
    if not (before.each_round and after.each_round):
        ratio = Ratio.of(before, after)
        return Slowdown(ratio.value, ratio.noise)
    drift = _reference(after) / _reference(before)
    factor = after.seconds / before.seconds / drift
    if factor > 1:  # a true slowdown shows in the best round too, which a slow spell may spare
        best = max(_best(after) / _best(before), _best_in_units(after) / _best_in_units(before))
        factor = max(min(factor, best) * _for_cores_lost(before, after), 1)
    errors = [_error(_in_units(timing)) for timing in (before, after)]
    noise = max(STANDARD_ERRORS * math.hypot(*errors), MIN_NOISE_BETWEEN_RUNS)
    return Slowdown(factor, noise + DOUBT_OF_DRIFT * abs(math.log(drift)))


def in_one_run(baseline: Timing, other: Timing) -> Slowdown:
    """Rounds that were taken in turn are compared in pairs."""
    pairs = zip(baseline.each_round, other.each_round, strict=False)
    factors = [theirs.seconds / ours.seconds for ours, theirs in pairs]
    noise = max(STANDARD_ERRORS * _error(factors), MIN_NOISE_IN_ONE_RUN)
    is_settled = len(factors) >= MANY_PAIRS
    return Slowdown(
        statistics.median(factors), min(noise, MAX_NOISE_OF_MANY) if is_settled else noise
    )


def past_the_budget(before: Timing, seconds: float) -> Slowdown:
    """For one that was too slow to be timed, so that there is only a single rough time."""
    return Slowdown(max(seconds / before.seconds, 1), MAX_NOISE)


def _in_units(timing: Timing) -> list[float]:
    return [r.seconds / r.reference_seconds for r in timing.each_round]


def _reference(timing: Timing) -> float:
    """The reference job's seconds at the speed at which the machine played the median round."""
    seconds = statistics.median(r.seconds for r in timing.each_round)
    return seconds / statistics.median(_in_units(timing))


def _best(timing: Timing) -> float:
    return timing.seconds * _least_over_median([r.seconds for r in timing.each_round])


def _best_in_units(timing: Timing) -> float:
    return timing.seconds / _reference(timing) * _least_over_median(_in_units(timing))


def _least_over_median(values: Sequence[float]) -> float:
    return min(values) / statistics.median(values)


def _for_cores_lost(before: Timing, after: Timing) -> float:
    """Code with threads gets fewer cores on a busy machine, which the reference cannot show."""
    if max(r.cores for r in (*before.each_round, *after.each_round)) < SEVERAL_CORES:
        return 1
    return min(_cores(after.each_round) / _cores(before.each_round), 1)


def _cores(rounds: Sequence[Round]) -> float:
    return max(statistics.median(r.cores for r in rounds), 0.5)


def _error(values: Sequence[float]) -> float:
    """The standard error of their median, as a logarithm."""
    low, high = np.quantile(np.log(values), [0.25, 0.75])
    return float(MEDIAN_ERROR * (high - low) / IQR_PER_DEVIATION / math.sqrt(len(values)))
