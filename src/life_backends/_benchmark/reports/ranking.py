"""Rank the backends of a benchmark run against a baseline, and build the leaderboard."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from ..._conformance.coverage import BOUNDARY_PHRASES
from ..._conformance.sizes import ANY_SIZE
from ..._report.document import Section, Table, shorten_paths
from ..._system.caching import cached_property
from ..._system.errors import LifeError, join_words, short_repr
from ..results import FAILURE_STATUSES, UNDECIDED, Result, Results, Timing
from ..schema import BackendInfo, WorkloadInfo
from .ratios import Ratio

MAX_SMALL_REPORT = 12  # with more backends than this, tables are laid out for a whole class
MAX_BRIEF_DESCRIPTION = 28  # characters
NOT_RANKED = "not ranked"


@dataclass(frozen=True)
class Run:
    """The results of one benchmark run, with the label and the baseline that a report uses."""

    label: str
    """The machine's description, preceded by a number if the report covers several runs."""
    results: Results
    baseline: str
    """The name of the backend that the other backends are compared with."""

    @cached_property
    def short_names(self) -> dict[str, str]:
        """Map each backend's full name to a label without folders."""
        return shorten_paths([info.name for info in self.results.backends])

    @cached_property
    def ranked_workloads(self) -> list[WorkloadInfo]:
        """Return the workloads that decide the ranking.

        These are all the workloads that the largest group of backends finished. Backends that
        support only one grid size are left out of that group, unless no other has a timing.
        """
        results = self.results
        finishers = {workload: set(results.timings(workload)) for workload in results.workloads}
        flexible = {info.name for info in results.backends if not info.sizes.startswith("only")}
        groups = [names & flexible for names in finishers.values()]
        largest = max(groups if any(groups) else finishers.values(), key=len, default=set())
        return [workload for workload, names in finishers.items() if largest and largest <= names]

    @cached_property
    def standings(self) -> dict[str, Ratio]:
        """Return the mean speed of each backend that finished all ranked workloads, best first.

        Speeds are relative to the baseline, or to the slowest backend if the baseline is unranked.
        """
        timings = self._ranked_timings
        names = [name for name in self.short_names if all(name in each for each in timings)]
        if not timings or not names:
            return {}

        def relative_to(other: str) -> dict[str, Ratio]:
            ratios = {name: self.mean_speed_up(name, other) for name in names}
            return dict(sorted(ratios.items(), key=lambda item: -item[1].value))

        slowest = list(relative_to(names[0]))[-1]
        return relative_to(self.baseline if self.baseline in names else slowest)

    @property
    def backends_by_rank(self) -> list[str]:
        """The backends that passed their check: the ranked ones, fastest first, then the rest."""
        return list(dict.fromkeys([*self.standings, *self.results.passed]))

    def speed_up(self, result: Result) -> Ratio | None:
        """Compare a result with the baseline on the same workload, if both have a timing."""
        baseline = self.results.find(self.baseline, result.workload)
        if not (result.timing and baseline and baseline.timing):
            return None
        return Ratio.of(result.timing, baseline.timing)

    def mean_speed_up(self, backend: str, other: str) -> Ratio:
        """Return how many times faster `backend` is than `other`, over the ranked workloads."""
        ratios = [Ratio.of(timings[backend], timings[other]) for timings in self._ranked_timings]
        return Ratio.geometric_mean(ratios)

    @cached_property
    def _ranked_timings(self) -> list[dict[str, Timing]]:
        return [self.results.timings(workload) for workload in self.ranked_workloads]


def label_runs(files: Sequence[Results], baseline: str | None) -> list[Run]:
    """Give each set of results a label and a baseline. If `baseline` is None, choose one for each.

    Raises:
        LifeError: None of the results include a backend with the name `baseline`.
    """
    names = backend_names(files)
    if baseline is not None and baseline not in names:
        raise LifeError(f"there is no backend {short_repr(baseline)}; choose {', '.join(names)}")
    return [
        Run(
            f"[{number}] {results.machine}" if len(files) > 1 else results.machine,
            results,
            baseline or _default_baseline(results),
        )
        for number, results in enumerate(files, 1)
    ]


def backend_names(files: Iterable[Results]) -> list[str]:
    """Return the name of every backend in the given results, in order and without repeats."""
    return list(dict.fromkeys(info.name for results in files for info in results.backends))


def _default_baseline(results: Results) -> str:
    """Choose "numpy" if it was timed, or else the slowest of the backends with the most timings."""
    slowest_first = sorted(results.timed, key=lambda result: -result.seconds)
    counts = Counter(result.backend for result in slowest_first)
    return "numpy" if "numpy" in counts else max(counts, key=counts.__getitem__, default="none")


def winners(timings: dict[str, Timing]) -> list[str]:
    """Return the fastest backend and the backends that tie with it.

    `timings` must be sorted fastest first. The list ends at the first backend that does not tie.
    """
    names = list(timings)
    return list(takewhile(lambda name: Ratio.of(timings[name], timings[names[0]]).is_tie, names))


def leaderboard(run: Run, brief: bool) -> Section:
    """Build the table that ranks a run's backends. With `brief`, leave out long descriptions."""
    results, standings = run.results, run.standings
    infos = {info.name: info for info in results.backends if info.conformance != "unavailable"}
    wins = Counter(name for work in results.workloads for name in winners(results.timings(work)))
    timed = Counter(result.backend for result in results.timed)
    baseline = run.baseline if run.baseline in standings else next(reversed(standings), "")
    places = _places(run)
    descriptions = {name: _describe_backend(info, brief) for name, info in infos.items()}
    shared = _shared_description(descriptions.values())
    rows = [
        [
            str(places.get(name, "")),
            name,
            "baseline" if name == baseline else _speed_or_status(infos[name], standings.get(name)),
            f"{wins[name]} of {timed[name]}" if timed[name] else "",
            "" if descriptions[name] == shared else descriptions[name],
        ]
        for name in dict.fromkeys([*standings, *infos])
        if name in infos
    ]
    notes = [*_ranking_notes(run), *_problem_notes(results)]
    if shared:
        notes.append(f"Implementation, where none is shown: {shared}.")
    headings = ["", "backend", "speed", "fastest on", "implementation"]
    return Section("Leaderboard", [Table(headings, rows, (0, 2, 3), notes, layout="ranking")])


def _places(run: Run) -> dict[str, int]:
    """Give each ranked backend its place. Backends that tie share a place, as in 1, 1, 3."""
    places: dict[str, int] = {}
    first_of_tie = ""
    for place, name in enumerate(run.standings, 1):
        if not first_of_tie or not run.mean_speed_up(name, first_of_tie).is_tie:
            first_of_tie = name
        places[name] = places.get(first_of_tie, place)
    return places


def _speed_or_status(info: BackendInfo, speed: Ratio | None) -> str:
    """Format a backend's mean speed, or say why the backend has no mean speed."""
    if speed:
        return speed.format_short()
    return NOT_RANKED if info.conformance == "pass" else info.conformance


def _describe_backend(info: BackendInfo, brief: bool) -> str:
    """Describe a correct backend's implementation, and any unusual edges or limits on its sizes."""
    if info.conformance != "pass":
        return ""
    edges = BOUNDARY_PHRASES.get(info.edges, info.edges) if info.edges != "dead" else ""
    sizes = f"sizes: {info.sizes}" if info.sizes not in ("", ANY_SIZE) else ""
    is_too_long = brief and len(info.description) > MAX_BRIEF_DESCRIPTION
    return "; ".join(filter(None, [edges, sizes, "" if is_too_long else info.description]))


def _shared_description(descriptions: Iterable[str]) -> str:
    """Return a description that many backends share, so that it can be shown once, or else ""."""
    most_common = Counter(filter(None, descriptions)).most_common(1)
    return next((text for text, count in most_common if count > MAX_SMALL_REPORT), "")


def _ranking_notes(run: Run) -> list[str]:
    """Return sentences that say which workloads the leaderboard is based on."""
    if not (workloads := run.ranked_workloads):
        return []
    counts = dict.fromkeys(str(workload.threads) for workload in workloads if workload.threads)
    threads = f", with the thread count at {join_words(counts)}" if counts else ""
    notes = [
        "Speed is the geometric mean over the workloads that every ranked backend finished: "
        f"{join_words(dict.fromkeys(workload.base_name for workload in workloads))}{threads}."
    ]
    if any(name not in run.standings for name in run.results.passed):
        notes.append(f"A backend is {NOT_RANKED} if it has no timing for one of those workloads.")
    return notes


def _problem_notes(results: Results) -> list[str]:
    """Return sentences about the backends that failed, have no timing, or could not run."""
    timed = {result.backend for result in results.timed}
    first_results = {result.backend: result for result in reversed(results.results)}
    notes = [
        f"{name} has no timing. On {first.workload.name}: {first.reason}"
        for name, first in first_results.items()
        if name in results.passed and name not in timed and first.status not in FAILURE_STATUSES
    ]
    undecided = {
        info.name: info.conformance for info in results.backends if info.conformance in UNDECIDED
    }
    names_by_problem: defaultdict[str, list[str]] = defaultdict(list)
    for result in results.results:
        if result.status in FAILURE_STATUSES or result.backend in undecided:
            problem = f"{undecided.get(result.backend, result.status)}: {result.reason}"
            names_by_problem[problem].append(result.backend)
    for problem, names in names_by_problem.items():
        notes.append(f"{join_words(dict.fromkeys(names))}, {problem}")
    if unavailable := results.unavailable():
        notes.append(f"Unavailable on this machine: {', '.join(unavailable)}.")
    return notes
