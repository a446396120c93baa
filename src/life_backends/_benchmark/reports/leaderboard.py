"""How the subjects of a run rank."""

from collections import Counter, defaultdict
from itertools import takewhile

from ..._conformance.coverage import ANY, EDGES
from ..._report.contents import MANY, Section, Table
from ..._system.errors import join_words
from ..results import FAULTS, UNDECIDED, BackendInfo, Results, Timing, WorkloadInfo
from .figures import Ratio

BRIEF = 28  # characters


def common_workloads(results: Results) -> list[WorkloadInfo]:
    """All that were finished by the largest field. Code with only one size does not narrow it."""
    fields = {workload: set(results.timings(workload)) for workload in results.workloads}
    flexible = {info.name for info in results.backends if not info.sizes.startswith("only")}
    fields_to_match = [field & flexible for field in fields.values()]
    if not any(fields_to_match):
        fields_to_match = list(fields.values())
    largest = max(fields_to_match, key=len, default=set())
    return [workload for workload, field in fields.items() if largest and largest <= field]


def _common_timings(results: Results) -> list[dict[str, Timing]]:
    return [results.timings(workload) for workload in common_workloads(results)]


def standings(section: Section) -> dict[str, Ratio]:
    """Fastest first, each against the baseline or, if that is not among them, the slowest."""
    fields = _common_timings(section.results)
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
    fields = _common_timings(results)
    places: dict[str, int] = {}
    leader = ""
    for place, name in enumerate(fastest_first, 1):
        if not leader or not _mean_ratio(fields, name, leader).is_tie:
            leader = name
        places[name] = places.get(leader, place)
    return places


def in_order(section: Section) -> list[str]:
    """Every backend that passed its check: those that are ranked, and then the rest."""
    return list(dict.fromkeys([*standings(section), *section.results.passed]))


def leaderboard(section: Section, is_brief: bool = False) -> Table:
    results, ranked = section.results, standings(section)
    infos = {info.name: info for info in results.backends if info.conformance != "unavailable"}
    wins = Counter(name for w in results.workloads for name in winners(results.timings(w)))
    timed = Counter(result.backend for result in results.timed)
    base = section.baseline if section.baseline in ranked else next(reversed(ranked), "")
    places = _places(results, list(ranked))
    manners = {name: _manner(info, is_brief) for name, info in infos.items()}
    usual = _usual_manner(manners)
    rows = [
        [
            str(places.get(name, "")),
            name,
            "baseline" if name == base else _standing(infos[name], ranked.get(name)),
            f"{wins[name]} of {timed[name]}" if timed[name] else "",
            "" if manners[name] == usual else manners[name],
        ]
        for name in dict.fromkeys([*ranked, *infos])
        if name in infos
    ]
    headings = ["", "backend", "speed", "fastest on", "how it plays"]
    notes = [f"How the others play: {usual}."] if usual else []
    return Table("Leaderboard", headings, rows, (0, 2, 3), (*_notes(results, rows), *notes))


def _usual_manner(manners: dict[str, str]) -> str:
    """A class mostly plays in one way, which need be said only once."""
    counts = Counter(filter(None, manners.values()))
    return next((manner for manner, count in counts.most_common(1) if count > MANY), "")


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
    if common := common_workloads(results):
        counts = dict.fromkeys(str(workload.threads) for workload in common if workload.threads)
        threads = f", with the threads at {join_words(counts)}" if counts else ""
        notes.append(
            "Speed is the geometric mean over the workloads that all who are ranked have finished: "
            f"{join_words(dict.fromkeys(workload.work for workload in common))}{threads}."
        )
        if any("not ranked" in row for row in rows):
            notes.append("One that is not ranked lacks a figure on some of those.")
    timed = {result.backend for result in results.timed}
    firsts = {result.backend: result for result in reversed(results.results)}
    notes += [
        f"{name} has no figure. On {first.workload.name}: {first.reason}"
        for name, first in firsts.items()
        if name in results.passed and name not in timed and first.status not in FAULTS
    ]
    undecided = {i.name: i.conformance for i in results.backends if i.conformance in UNDECIDED}
    blamed: defaultdict[str, list[str]] = defaultdict(list)
    for result in results.results:
        if result.status in FAULTS or result.backend in undecided:
            why = f"{undecided.get(result.backend, result.status)}: {result.reason}"
            blamed[why].append(result.backend)
    notes += [f"{join_words(dict.fromkeys(names))}, {why}" for why, names in blamed.items()]
    if missing := results.unavailable():
        notes.append(f"Unavailable on this machine: {', '.join(missing)}.")
    return notes


def winners(timings: dict[str, Timing]) -> list[str]:
    """The fastest, and the next ones for as long as they tie with it."""
    names = list(timings)
    return list(takewhile(lambda name: Ratio.of(timings[name], timings[names[0]]).is_tie, names))
