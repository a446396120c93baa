"""The top of a report: which backend to use for which work, and how they rank."""

from collections import Counter, defaultdict

from .._benchmark.results import FAULTS, UNDECIDED, BackendInfo, Results, Timing, WorkloadInfo
from .._conformance.coverage import ANY, EDGES
from .._system.errors import listed
from .contents import Section, Table
from .figures import Ratio

BRIEF = 28  # characters

MOST_NAMED = 2
INTERRUPTED = "The run was interrupted, so some figures are missing or rest on few rounds."


def common_workloads(results: Results) -> list[WorkloadInfo]:
    """All that were finished by the largest field. Code with only one size does not narrow it."""
    fields = {workload: set(results.timings(workload)) for workload in results.workloads}
    flexible = {info.name for info in results.backends if not info.sizes.startswith("only")}
    fields_to_match = [field & flexible for field in fields.values()]
    if not any(fields_to_match):
        fields_to_match = list(fields.values())
    largest = max(fields_to_match, key=len, default=set())
    return [workload for workload, field in fields.items() if largest and largest <= field]


def standings(section: Section) -> dict[str, Ratio]:
    """Fastest first, each against the baseline or, if that is not among them, the slowest."""
    fields = [section.results.timings(workload) for workload in common_workloads(section.results)]
    names = [name for name in section.short_names if all(name in field for field in fields)]
    if not fields or not names:
        return {}

    def against(other: str) -> dict[str, Ratio]:
        ratios = {name: _mean_ratio(fields, name, other) for name in names}
        return dict(sorted(ratios.items(), key=lambda pair: -pair[1].value))

    slowest = list(against(names[0]))[-1]
    return against(section.baseline if section.baseline in names else slowest)


def _mean_ratio(fields: list[dict[str, Timing]], name: str, other: str) -> Ratio:
    return Ratio.mean_of([Ratio.of(field[name], field[other]) for field in fields])


def _places(results: Results, fastest_first: list[str]) -> dict[str, int]:
    """Each shares the place of the first that it ties with, as in 1, 1, 3."""
    fields = [results.timings(workload) for workload in common_workloads(results)]
    places: dict[str, int] = {}
    leader = ""
    for place, name in enumerate(fastest_first, 1):
        if not leader or not _mean_ratio(fields, name, leader).is_tie:
            leader = name
        places[name] = places.get(leader, place)
    return places


def in_order(section: Section) -> list[str]:
    """Every backend that passed its check: those that are ranked, and then the rest."""
    passed = [info.name for info in section.results.backends if info.conformance == "pass"]
    return list(dict.fromkeys([*standings(section), *passed]))


def leaderboard(section: Section, is_brief: bool = False) -> Table:
    results, ranked = section.results, standings(section)
    infos = {info.name: info for info in results.backends if info.conformance != "unavailable"}
    wins = Counter(name for w in results.workloads for name in winners(results.timings(w)))
    timed = Counter(result.backend for result in results.results if result.timing)
    base = section.baseline if section.baseline in ranked else next(reversed(ranked), "")
    places = _places(results, list(ranked))
    rows = [
        [
            str(places.get(name, "")),
            name,
            "baseline" if name == base else _standing(infos[name], ranked.get(name)),
            f"{wins[name]} of {timed[name]}" if timed[name] else "",
            _manner(infos[name], is_brief),
        ]
        for name in dict.fromkeys([*ranked, *infos])
        if name in infos
    ]
    headings = ["", "backend", "speed", "fastest on", "how it plays"]
    return Table("Leaderboard", headings, rows, (0, 2, 3), tuple(_notes(results, rows)))


def _standing(info: BackendInfo, ratio: Ratio | None) -> str:
    if ratio:
        return ratio.in_brief
    return "not ranked" if info.conformance == "pass" else info.conformance


def _manner(info: BackendInfo, is_brief: bool) -> str:
    if info.conformance != "pass":
        return ""
    edges = EDGES.get(info.edges, info.edges) if info.edges != "dead" else ""
    sizes = f"sizes: {info.sizes}" if info.sizes not in ("", ANY) else ""
    description = "" if is_brief and len(info.description) > BRIEF else info.description
    return "; ".join(filter(None, [edges, sizes, description]))


def _notes(results: Results, rows: list[list[str]]) -> list[str]:
    notes = []
    if common := [workload.name for workload in common_workloads(results)]:
        notes.append(
            "Speed is the geometric mean over the workloads that all who are ranked have finished: "
            f"{listed(common)}."
        )
        if any("not ranked" in row for row in rows):
            notes.append("One that is not ranked lacks a figure on some of those.")
    timed = {result.backend for result in results.results if result.timing}
    passed = {info.name for info in results.backends if info.conformance == "pass"}
    firsts = {result.backend: result for result in reversed(results.results)}
    notes += [
        f"{name} has no figure. On {first.workload.name}: {first.reason}"
        for name, first in firsts.items()
        if name in passed - timed and first.status not in FAULTS
    ]
    undecided = {i.name: i.conformance for i in results.backends if i.conformance in UNDECIDED}
    notes += dict.fromkeys(
        f"{result.backend}, {undecided.get(result.backend, result.status)}: {result.reason}"
        for result in results.results
        if result.status in FAULTS or result.backend in undecided
    )
    if missing := results.unavailable():
        notes.append(f"Unavailable on this machine: {', '.join(missing)}.")
    return notes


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
