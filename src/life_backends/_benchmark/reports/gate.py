"""What has changed, broken or slowed: since a saved run, or against a baseline in the same run."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from ..._report.contents import Table
from ..._system.errors import LifeError, pluralize
from ..results import FAULTS, Result, Results, Timing
from . import slowdown
from .slowdown import Slowdown
from .tables import time_or_status

Pair = tuple[Result, Result]
"""What is measured against, and what is measured."""
Measure = Callable[[Timing, Timing], Slowdown]


def slowdown_of(pair: Pair, measure: Measure) -> Slowdown | None:
    before, after = pair
    if before.timing and after.timing:
        return measure(before.timing, after.timing)
    if before.timing and after.least_seconds:
        return slowdown.past_the_budget(before.timing, after.least_seconds)
    return None


def slower_than_before(pairs: list[Pair], percent: float) -> list[str]:
    """A sentence for each backend that fails."""
    broken = {after.backend: after for before, after in pairs if _has_broken(before, after)}
    sentences = [
        f"Failed: {name} now has the boundary {result.boundary}."
        if result.timing
        else f"Failed: {name} is now {result.status}. {result.reason}"
        for name, result in broken.items()
    ]
    rest = [pair for pair in pairs if pair[1].backend not in broken]
    return sentences + _slow_ones(rest, slowdown.between_runs, percent, "than before")


def _has_broken(before: Result, after: Result) -> bool:
    if before.timing and after.timing:
        return before.boundary != after.boundary
    if after.timing or after.least_seconds or after.status == before.status:
        return False
    return after.status in FAULTS or bool(before.timing)


def slower_than_baseline(results: Results, baseline: str, percent: float) -> list[str]:
    """A sentence for each backend that fails."""
    pairs = [
        (ours, theirs)
        for workload in results.workloads
        if (ours := results.find(baseline, workload)) and ours.timing
        for theirs in results.on(workload)
        if theirs.backend != baseline and (theirs.timing or theirs.least_seconds)
    ]
    if not any(result.backend == baseline for result in results.timed):
        return [f"Failed: the baseline {baseline} has no figure."]
    compared = {baseline, *(theirs.backend for _, theirs in pairs)}
    sentences = [
        f"Failed: {info.name} has no figure to set beside those of {baseline}."
        for info in results.backends
        if info.name not in compared
    ]
    return sentences + _slow_ones(pairs, slowdown.in_one_run, percent, f"than {baseline}")


def _slow_ones(pairs: Iterable[Pair], measure: Measure, percent: float, than: str) -> list[str]:
    """A backend fails on any one workload, or on the mean of all that it finished."""
    each: defaultdict[str, dict[Result, Slowdown]] = defaultdict(dict)
    for before, after in pairs:
        if found := slowdown_of((before, after), measure):
            each[after.backend][after] = found
    sentences = []
    for name, slowdowns in each.items():
        timed = [found for result, found in slowdowns.items() if result.timing]
        over = [result for result, found in slowdowns.items() if found.exceeds(percent)]
        if len(timed) > 1 and (mean := slowdown.overall(timed)).exceeds(percent):
            where = f"in the geometric mean of {pluralize(len(timed), 'workload')}"
            sentences.append(f"Failed: {name} is {mean} {than}, {where}.")
        elif over:
            worst = max(over, key=lambda result: slowdowns[result].factor)
            sentences.append(
                f"Failed: {name} is {slowdowns[worst]} {than}, on {worst.workload.name}."
            )
    return sentences


def pairs_of(old: Results, new: Results) -> list[Pair]:
    """The same backend on the same work."""
    pairs = [(before, after) for before in old.results if (after := _match(before, new))]
    if not pairs:
        raise LifeError(
            "the files have no backend and workload in common; measure both with the same options"
        )
    return pairs


def _match(result: Result, others: Results) -> Result | None:
    return others.find(result.backend, result.workload)


def changes(old: Results, new: Results) -> Table:
    pairs = pairs_of(old, new)
    rows = [
        [before.workload.name, before.backend, *map(time_or_status, (before, after)), change]
        for before, after in pairs
        if (change := _change(before, after))
    ]
    notes = [f"{len(pairs) - len(rows)} of {len(pairs)} are unchanged."]
    if rows and old.has_reference and new.has_reference:
        notes.append("Each change allows for how fast the machine ran a fixed job at the time.")
    if old.machine != new.machine:
        notes.append(
            f"Warning: the machines differ ({old.machine}; {new.machine}), which may be the cause."
        )
    for label, results, other in (("old", old, new), ("new", new, old)):
        if not results.complete:
            notes.append(f"Warning: the {label} run was interrupted, and rests on few rounds.")
        if unlike := ", ".join(_unmatched(results, other)):
            notes.append(f"Not compared, with nothing alike outside the {label} file: {unlike}.")
    headings = ["workload", "backend", "old", "new", "change"]
    return Table("Changes beyond noise", headings, rows, (2, 3), tuple(notes))


def _change(before: Result, after: Result) -> str:
    if before.status != after.status:
        return f"now {after.status}"
    if before.boundary != after.boundary:
        return f"now with the boundary {after.boundary}"
    found = slowdown_of((before, after), slowdown.between_runs)
    return str(found) if found and found.is_beyond_noise else ""


def _unmatched(results: Results, other: Results) -> list[str]:
    """Workloads that the other file lacks, and backends that it lacks."""
    alone = [result for result in results.results if not _match(result, other)]
    names = (r.backend if other.on(r.workload) else r.workload.name for r in alone)
    return list(dict.fromkeys(names))
