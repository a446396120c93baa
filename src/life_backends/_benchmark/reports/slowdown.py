"""Estimate how much slower one timing is than another, and how much of that could be noise.

Each round of a benchmark also times a fixed reference job. A round's relative time is its own time
divided by the reference job's time, which cancels any change in the speed of the machine.

bench/gate.py measures how many false alarms and missed slowdowns the constants here give.
"""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..results import IQR_PER_DEVIATION, Round, Timing
from .ratios import Ratio

# Every amount of noise in this module is the logarithm of a ratio of times.
STANDARD_ERRORS = 3  # the noise is this many standard errors
MEDIAN_ERROR_FACTOR = 1.25  # the standard error of a median, divided by that of a mean
# All rounds of a run share one process and one memory layout. The spread between rounds cannot show
# the noise that those cause, so the noise has a minimum.
MIN_NOISE_BETWEEN_RUNS, MIN_NOISE_IN_ONE_RUN, MIN_NOISE_OF_MEAN = 0.25, 0.14, 0.07
MAX_NOISE = math.log(1.5)  # so that noise can never hide a doubling
# The median of this many pairs of rounds is hardly affected by outliers, so its noise is capped.
MANY_PAIRS, MAX_NOISE_OF_MANY_PAIRS = 12, 0.17
# A slower machine does not slow all code equally, so this share of the correction counts as noise.
DRIFT_UNCERTAINTY = 0.3
MIN_MULTITHREADED_CORES = 1.2


class Slowdown(NamedTuple):
    """How many times longer some code takes than other code, with the noise in that number."""

    factor: float
    """The best estimate of the slowdown, after correcting for changes in the machine's speed."""
    noise: float
    """The logarithm of the largest factor that noise alone could explain."""
    uncorrected: float
    """The ratio of the two times, as a report prints them."""

    @property
    def is_beyond_noise(self) -> bool:
        """Whether the change, in either direction, is too large to be explained by noise."""
        return abs(math.log(self.factor)) > min(self.noise, MAX_NOISE)

    def exceeds(self, percent: float) -> bool:
        """Return whether the slowdown is larger than both `percent` and the noise."""
        return self.is_beyond_noise and self.factor > 1 + percent / 100

    def format_corrected(self) -> str:
        """Format `factor`, such as "2.3× slower"."""
        return Ratio(1 / self.factor, 0).format_short()

    def format_uncorrected(self) -> str:
        """Format the ratio of the two printed times, such as "2.7× slower"."""
        return Ratio(1 / self.uncorrected, 0).format_short()


def geometric_mean(slowdowns: Sequence[Slowdown]) -> Slowdown:
    """Average the slowdowns on several workloads. The mean has less noise than each of them."""
    noise = math.hypot(*(slowdown.noise for slowdown in slowdowns)) / len(slowdowns)
    factor = statistics.geometric_mean(slowdown.factor for slowdown in slowdowns)
    uncorrected = statistics.geometric_mean(slowdown.uncorrected for slowdown in slowdowns)
    return Slowdown(factor, max(noise, MIN_NOISE_OF_MEAN), uncorrected)


def between_runs(before: Timing, after: Timing) -> Slowdown:
    """Compare timings from two separate runs, correcting for a change in the machine's speed.

    If either run did not time the reference job, the medians are compared without a correction.
    """
    ratio = Ratio.of(before, after)
    if not (before.each_round and after.each_round):
        return Slowdown(ratio.value, ratio.noise, ratio.value)
    drift = _reference_seconds(after) / _reference_seconds(before)
    factor = ratio.value / drift
    if factor > 1:
        # A real slowdown also affects the best round, which a busy period of the machine may not.
        best_round_factor = max(
            _best_seconds(after) / _best_seconds(before),
            _best_relative_time(after) / _best_relative_time(before),
        )
        factor = max(min(factor, best_round_factor) * _share_of_cores_kept(before, after), 1)
    errors = [_median_error(_relative_times(timing)) for timing in (before, after)]
    noise = max(STANDARD_ERRORS * math.hypot(*errors), MIN_NOISE_BETWEEN_RUNS)
    return Slowdown(factor, noise + DRIFT_UNCERTAINTY * abs(math.log(drift)), ratio.value)


def in_one_run(baseline: Timing, other: Timing) -> Slowdown:
    """Compare two backends that took turns in one run, by comparing their rounds in pairs."""
    pairs = zip(baseline.each_round, other.each_round, strict=False)
    factors = [second.seconds / first.seconds for first, second in pairs]
    noise = max(STANDARD_ERRORS * _median_error(factors), MIN_NOISE_IN_ONE_RUN)
    if len(factors) >= MANY_PAIRS:
        noise = min(noise, MAX_NOISE_OF_MANY_PAIRS)
    return Slowdown(statistics.median(factors), noise, other.seconds / baseline.seconds)


def from_estimate(before: Timing, estimated_seconds: float) -> Slowdown:
    """Compare a timing with the rough time of a backend that was too slow to be timed properly."""
    factor = max(estimated_seconds / before.seconds, 1)
    return Slowdown(factor, MAX_NOISE, factor)


def _relative_times(timing: Timing) -> list[float]:
    """Return each round's time, divided by the time of the fixed reference job in that round."""
    return [each.seconds / each.reference_seconds for each in timing.each_round]


def _reference_seconds(timing: Timing) -> float:
    """Return the fixed reference job's time, at the machine's speed in the median round."""
    seconds = statistics.median(each.seconds for each in timing.each_round)
    return seconds / statistics.median(_relative_times(timing))


def _best_seconds(timing: Timing) -> float:
    """Return the time of the fastest round, on the same scale as `timing.seconds`."""
    return timing.seconds * _min_over_median([each.seconds for each in timing.each_round])


def _best_relative_time(timing: Timing) -> float:
    """Return the time of the best round, as a multiple of the fixed reference job's time."""
    return timing.seconds / _reference_seconds(timing) * _min_over_median(_relative_times(timing))


def _min_over_median(values: Sequence[float]) -> float:
    return min(values) / statistics.median(values)


def _share_of_cores_kept(before: Timing, after: Timing) -> float:
    """Return the cores that multithreaded code got in the later run, as a share of the earlier.

    On a busy machine such code gets fewer cores, which the single-threaded reference job cannot
    detect. The result is at most 1, and is 1 for single-threaded code.
    """
    rounds = (*before.each_round, *after.each_round)
    if max(each.cores for each in rounds) < MIN_MULTITHREADED_CORES:
        return 1
    return min(_median_cores(after.each_round) / _median_cores(before.each_round), 1)


def _median_cores(rounds: Sequence[Round]) -> float:
    """Return the median number of busy cores in the rounds, but no less than half a core."""
    return max(statistics.median(each.cores for each in rounds), 0.5)


def _median_error(values: Sequence[float]) -> float:
    """Return the standard error of the median of the values' logarithms."""
    low, high = np.quantile(np.log(values), [0.25, 0.75])
    return float(MEDIAN_ERROR_FACTOR * (high - low) / IQR_PER_DEVIATION / math.sqrt(len(values)))
