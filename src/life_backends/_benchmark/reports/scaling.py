"""How much faster each subject gets with more threads."""

from collections import defaultdict
from typing import NamedTuple

from ..._report.contents import Section, Table
from ..._system.errors import join_words, pluralize
from ..results import Result, Results
from .figures import Ratio
from .tables import NOISY, NOISY_SPREAD, time_or_status


class Scaling(NamedTuple):
    """One subject at one count, against itself at the least count at which it has a figure."""

    threads: int
    least_threads: int
    speed_up: Ratio

    @property
    def efficiency(self) -> float:
        return self.speed_up.value * self.least_threads / self.threads


def by_work(results: Results) -> dict[str, dict[str, dict[int, Result]]]:
    """For each piece of work and each subject, its result at each count, from the least up."""
    found: defaultdict[str, defaultdict[str, dict[int, Result]]]
    found = defaultdict(lambda: defaultdict(dict))
    for result in sorted(results.results, key=lambda result: result.workload.threads or 0):
        if threads := result.workload.threads:
            found[result.workload.work][result.backend][threads] = result
    works = dict.fromkeys(workload.work for workload in results.workloads)
    return {work: dict(found[work]) for work in works if work in found}


def scalings(at_each_count: dict[int, Result]) -> dict[int, Scaling]:
    timings = {count: result.timing for count, result in at_each_count.items() if result.timing}
    least = min(timings, default=0)
    return {
        count: Scaling(
            count, least, Ratio.of(timing, timings[least]) if count > least else Ratio(1, 0)
        )
        for count, timing in timings.items()
    }


def best_first(section: Section) -> dict[str, dict[str, dict[int, Result]]]:
    """As `by_work`, with only those that have a figure. A single count shows no scaling."""

    def best(pair: tuple[str, dict[int, Result]]) -> float:
        return max((scaling.speed_up.value for scaling in scalings(pair[1]).values()), default=0)

    works = by_work(section.results) if len(section.results.thread_counts) > 1 else {}
    ranked = {
        work: dict(sorted(filter(best, subjects.items()), key=best, reverse=True))
        for work, subjects in works.items()
    }
    return {work: subjects for work, subjects in ranked.items() if subjects}


def tables(section: Section) -> list[Table]:
    counts, made = section.results.thread_counts, []
    headings = ["backend", *(pluralize(count, "thread") for count in counts)]
    for work, subjects in best_first(section).items():
        rows = [[section.short_names[name], *_cells(own, counts)] for name, own in subjects.items()]
        numeric, notes = tuple(range(1, len(headings))), _notes(section.results, rows)
        made.append(Table(f"Scaling on {work}", headings, rows, numeric, notes))
    return made


def _cells(at_each_count: dict[int, Result], counts: list[int]) -> list[str]:
    found = scalings(at_each_count)
    return [_cell(at_each_count.get(count), found.get(count)) for count in counts]


def _cell(result: Result | None, scaling: Scaling | None) -> str:
    if not scaling or scaling.threads == scaling.least_threads:
        return time_or_status(result)
    mark = NOISY if scaling.speed_up.spread > NOISY_SPREAD else ""
    return f"{mark}{scaling.speed_up.value:.2f}× ({scaling.efficiency:.0%})"


def _notes(results: Results, rows: list[list[str]]) -> tuple[str, ...]:
    notes = [
        "Each row begins with a time. Then come its speed-ups over that, each with its efficiency, "
        "which is its share of the ideal."
    ]
    if any(cell.startswith(NOISY) for _, *cells in rows for cell in cells):
        notes.append(f"{NOISY} Its rounds vary by over {NOISY_SPREAD:.0%}.")
    return (*notes, *beyond_the_cores(results))


def beyond_the_cores(results: Results) -> list[str]:
    """A sentence, if any count is."""
    counts = [str(count) for count in results.thread_counts if count > results.cores]
    cores = pluralize(results.cores, "core")
    sentence = f"threads are more than this machine's {cores}, so they cannot all run at once."
    return [f"{join_words(counts)} {sentence}"] if counts else []
