"""The one table of workloads by backends."""

from typing import NamedTuple

from .._benchmark.measurements import Result, WorkloadInfo
from .._system.errors import listed
from . import figures
from .contents import Section, Table
from .figures import Ratio
from .leaderboard import in_order

NOISY_SPREAD = 0.15
NOISY, QUIET, NOT_PLAYED = "~", "*", "–"


class Entry(NamedTuple):
    """One backend on one workload: its time or its status, and how that compares."""

    time: str
    against_baseline: Ratio | None = None


class Matrix:
    """Workloads that nobody plays are left out."""

    def __init__(self, section: Section) -> None:
        self._section, self._backends = section, in_order(section)
        self.headings = [section.short_names[name] for name in self._backends]
        rows = {
            workload: [self._entry(section.results.find(name, workload)) for name in self._backends]
            for workload in section.results.workloads
        }
        self._rows = {w: row for w, row in rows.items() if any(e.time != NOT_PLAYED for e in row)}
        self.rows = [(_label(workload), row) for workload, row in self._rows.items()]

    def _entry(self, result: Result | None) -> Entry:
        if not result or result.status == "unsupported":
            return Entry(NOT_PLAYED)
        if not result.timing:
            return Entry(result.status)
        time = figures.duration(result.timing.seconds)
        is_baseline = result.backend == self._section.baseline
        return Entry(
            NOISY + time if result.timing.spread > NOISY_SPREAD else time,
            None if is_baseline else self._section.speed_up(result),
        )

    def title(self, with_ratios: bool = True) -> str:
        baseline = self._section.short_names.get(self._section.baseline)
        has_ratios = any(entry.against_baseline for _, row in self.rows for entry in row)
        against = f", and against {baseline}" if with_ratios and has_ratios else ""
        return f"Time for each workload{against}"

    def table(self, with_ratios: bool = True) -> Table:
        def text(entry: Entry) -> str:
            ratio = entry.against_baseline
            return f"{entry.time}, {ratio.in_brief}" if ratio and with_ratios else entry.time

        rows = [[label, *map(text, row)] for label, row in self.rows]
        numeric = tuple(range(1, len(self.headings) + 1))
        title = self.title(with_ratios)
        return Table(title, ["workload", *self.headings], rows, numeric, self.notes())

    def notes(self) -> tuple[str, ...]:
        times = [entry.time for _, row in self.rows for entry in row]
        notes = []
        if quiet := [_activity(workload) for workload in self._rows if workload.activity]:
            notes.append(f"{QUIET} {listed(quiet)}. A backend may skip most of such work.")
        if any(time.startswith(NOISY) for time in times):
            notes.append(
                f"{NOISY} The machine was noisy: its rounds vary by over {NOISY_SPREAD:.0%}. "
                "Close other programs, or use --preset full for more rounds."
            )
        if "too-slow" in times:
            notes.append("too-slow: three rounds would overrun the budget; --budget allows more.")
        if NOT_PLAYED in times:
            notes.append(f"{NOT_PLAYED} It does not play this rule, boundary or size.")
        return tuple(notes)


def _label(workload: WorkloadInfo) -> str:
    return f"{workload.name} {QUIET}" if workload.activity else workload.name


def _activity(workload: WorkloadInfo) -> str:
    verb = "is " if workload.activity == "mostly idle" else ""
    return f"{workload.name} {verb}{workload.activity}"
