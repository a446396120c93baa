"""The first words of a report: which backend to use for which kind of work."""

from collections import Counter, defaultdict

from ..._report.contents import Section
from ..._system.errors import join_words
from ..results import Results, WorkloadInfo
from ..workloads import STACK
from .figures import Ratio
from .leaderboard import winners
from .scaling import beyond_the_cores

INTERRUPTED = (
    "This result is partial: the run was interrupted, so some figures are missing or rest on few "
    "rounds."
)
MAX_NAMED = 2  # backends in a sentence, and workloads that go by their own names
MIN_LARGE_CELLS, LONGEST_SHORT_RUN = 256**2, 1000


def advice(section: Section) -> list[str]:
    results = section.results
    with_figures = {result.backend for result in results.timed}
    if len(with_figures) < 2:
        only = "".join(with_figures)
        sentences = [f"Only {only} has figures." if only else "Nothing has a figure."]
    else:
        sentences = _by_kind_of_work(section)
    # With several counts of threads, the table of scaling says this.
    too_many = beyond_the_cores(results) if len(results.thread_counts) == 1 else []
    return [*([] if results.complete else [INTERRUPTED]), *sentences, *too_many]


def _by_kind_of_work(section: Section) -> list[str]:
    """A sentence for each backend that is most often the fastest at some kind."""
    results, kinds = section.results, _kinds_of_work(section.results)
    led: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for kind, workloads in kinds.items():
        led[_leaders(results, workloads)].append(kind)
    return [
        f"Use {_either([section.short_names[name] for name in names])} "
        f"for {'all of this work' if len(own) == len(kinds) > 1 else join_words(own)}: "
        f"{_margin(results, [w for kind in own for w in kinds[kind]], names)}."
        for names, own in led.items()
    ]


def _kinds_of_work(results: Results) -> dict[str, list[WorkloadInfo]]:
    """If threads were counted, it goes by the most that the machine has cores for."""
    timed = [workload for workload in results.workloads if results.timings(workload)]
    counts = sorted({workload.threads for workload in timed if workload.threads})
    count = max((n for n in counts if n <= results.cores), default=min(counts, default=None))
    timed = [workload for workload in timed if workload.threads == count]
    kinds = defaultdict(list)
    for workload in timed:
        kinds[workload.name if len(timed) <= MAX_NAMED else _kind(workload)].append(workload)
    return kinds


def _kind(workload: WorkloadInfo) -> str:
    if workload.kind == STACK:
        return STACK
    if workload.boundary == "plane":
        is_short = workload.generations <= LONGEST_SHORT_RUN
        return "short runs on the plane" if is_short else "long runs on the plane"
    return "small grids" if workload.width * workload.height < MIN_LARGE_CELLS else "large grids"


def _leaders(results: Results, workloads: list[WorkloadInfo]) -> tuple[str, ...]:
    """The one that wins the most of them, with any that win just the same ones."""
    fields = [winners(results.timings(workload)) for workload in workloads]
    [(first, _)] = Counter(name for field in fields for name in field).most_common(1)
    return tuple(sorted(set.intersection(*(set(field) for field in fields if first in field))))


def _either(names: list[str]) -> str:
    if len(names) > MAX_NAMED + 1:
        names = [*names[:MAX_NAMED], f"one of {len(names) - MAX_NAMED} others"]
    return join_words(names, "or")


def _margin(results: Results, workloads: list[WorkloadInfo], names: tuple[str, ...]) -> str:
    fields = [results.timings(workload) for workload in workloads]
    won = [field for field in fields if names[0] in winners(field)]
    rivals = [next((field[name] for name in field if name not in names), None) for field in won]
    leads = sorted(
        Ratio.of(f[names[0]], rival) for f, rival in zip(won, rivals, strict=True) if rival
    )
    parts = ["they tie"] if len(names) > 1 else []
    if clear := [lead.factor for lead in leads if not lead.is_tie and lead.value > 1]:
        factors = " to ".join(dict.fromkeys([clear[0], clear[-1]]))
        factors = factors if len(clear) == len(leads) else f"up to {clear[-1]}"
        parts.append(f"{factors} faster than the next best")
    elif leads or not parts:
        parts.append("as fast as any other" if leads else "no other has a figure")
    share = f", on {len(won)} of these {len(fields)} workloads" if len(won) < len(fields) else ""
    return ", and ".join(parts) + share
