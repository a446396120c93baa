"""The answer at the top of a report: which backend to use for which work, and by how much."""

from collections import defaultdict

from .._benchmark.measurements import Results, Timing, WorkloadInfo
from .._system.errors import listed
from .contents import Section
from .figures import Ratio

MOST_NAMED = 2
INTERRUPTED = "The run was interrupted, so some figures are missing or rest on few rounds."


def advice(section: Section) -> list[str]:
    """A sentence for each backend that is the fastest at something."""
    results = section.results
    timed = [workload for workload in results.workloads if results.timings(workload)]
    won: defaultdict[tuple[str, ...], list[WorkloadInfo]] = defaultdict(list)
    for workload in timed:
        won[tuple(sorted(winners(results.timings(workload))))].append(workload)
    with_figures = {result.backend for result in results.results if result.timing}
    if len(with_figures) < 2:
        only = "".join(with_figures)
        sentences = [f"Only {only} has figures." if only else "Nothing has a figure."]
    else:
        sentences = [
            f"Use {_either([section.short_names[name] for name in names])} "
            f"for {_work(workloads, timed)}: {_margin(results, workloads, len(names))}."
            for names, workloads in sorted(won.items(), key=lambda pair: -len(pair[1]))
        ]
    return sentences if results.complete else [INTERRUPTED, *sentences]


def winners(timings: dict[str, Timing]) -> list[str]:
    """The fastest, and the next ones for as long as they tie with it."""
    names = list(timings)
    is_behind = [not Ratio.of(timings[name], timings[names[0]]).is_tie for name in names]
    return names[: is_behind.index(True)] if any(is_behind) else names


def _either(names: list[str]) -> str:
    if len(names) > MOST_NAMED + 1:
        names = [*names[:MOST_NAMED], f"one of {len(names) - MOST_NAMED} others"]
    return listed(names, "or")


def _work(won: list[WorkloadInfo], timed: list[WorkloadInfo]) -> str:
    """A kind of work stands for its workloads, where they were all won."""
    if len(won) == len(timed) > 1:
        return "all of this work"
    words = []
    for workload in won:
        alike = [other for other in timed if other.kind == workload.kind]
        is_whole = len(alike) > 1 and set(alike) <= set(won) and workload.kind != "pattern"
        words.append(workload.kind if is_whole else workload.name)
    return listed(dict.fromkeys(words))


def _margin(results: Results, won: list[WorkloadInfo], tied: int) -> str:
    fields = [list(results.timings(workload).values()) for workload in won]
    leads = sorted(Ratio.of(field[0], field[tied]) for field in fields if len(field) > tied)
    parts = ["they tie"] if tied > 1 else []
    if leads:
        factors = dict.fromkeys([leads[0].factor, leads[-1].factor])
        parts.append(f"{' to '.join(factors)} faster than the next best")
    if not leads and tied == 1:
        parts.append("no other has a figure")
    elif leads and len(leads) < len(won):
        parts.append(f"no other has a figure on {len(won) - len(leads)} of these workloads")
    return ", and ".join(parts)
