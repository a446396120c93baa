"""A report's tables: the one of workloads by backends, and the details that only files have."""

from collections.abc import Iterator
from typing import NamedTuple

from ..._report.contents import MANY, Contents, Section, Table
from ..._system.errors import join_words
from ..._system.resources import format_bytes
from ..results import Result, WorkloadInfo
from . import figures
from .figures import Ratio
from .leaderboard import in_order

NOISY_SPREAD = 0.15
NOISY, QUIET, NOT_PLAYED = "~", "*", "–"


class Entry(NamedTuple):
    """One backend on one workload: its time or its status, and how that compares."""

    time: str
    against_baseline: Ratio | None = None


class Matrix:
    """A row for each workload that anybody plays; for a class, a row for each subject."""

    def __init__(self, section: Section) -> None:
        self._section = section
        backends = in_order(section)
        self._workloads, entries = [], []
        for workload in section.results.workloads:
            row = [self._entry(section.results.find(name, workload)) for name in backends]
            if any(entry.time != NOT_PLAYED for entry in row):
                self._workloads.append(workload)
                entries.append(row)
        names = [section.short_names[name] for name in backends]
        labels = [_label(workload) for workload in self._workloads]
        if len(names) > MANY and entries:
            columns = [list(column) for column in zip(*entries, strict=True)]
            self.corner, self.headings = "backend", labels
            self.rows = list(zip(names, columns, strict=True))
        else:
            self.corner, self.headings = "workload", names
            self.rows = list(zip(labels, entries, strict=True))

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
        return Table(title, [self.corner, *self.headings], rows, numeric, self.notes())

    def notes(self) -> tuple[str, ...]:
        times = [entry.time for _, row in self.rows for entry in row]
        notes = []
        if quiet := [_activity(workload) for workload in self._workloads if workload.activity]:
            notes.append(f"{QUIET} {join_words(quiet)}. A backend may skip most of such work.")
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


def workload_tables(section: Section) -> Iterator[Table]:
    passed = section.results.passed
    headings = ["backend", "time", "spread", "cells/s", "edges", "against the baseline"]
    for workload in section.results.workloads:
        results = [result for result in section.results.on(workload) if result.backend in passed]
        if results:
            rows = [_row(section, result) for result in results]
            yield Table(_title(workload), headings, rows, numeric=(1, 2, 3))


def _title(workload: WorkloadInfo) -> str:
    parts = [workload.name, f"{workload.generations:,} generations", workload.activity]
    return ", ".join(filter(None, parts))


def _row(section: Section, result: Result) -> list[str]:
    if not result.timing:
        return [result.backend, "", "", "", "", f"{result.status}: {result.reason}"]
    is_baseline = result.backend == section.baseline
    return [
        result.backend,
        figures.duration(result.timing.seconds),
        f"± {result.timing.spread:.0%}",
        figures.rate(result.rate) if result.rate else "",
        result.boundary,
        "baseline" if is_baseline else str(section.speed_up(result) or ""),
    ]


def start_up(section: Section) -> Table:
    rows = [
        [
            info.name,
            info.conformance,
            str(info.threads or ""),
            figures.duration(info.import_seconds),
            figures.duration(info.first_call_seconds),
            "; ".join(info.not_covered),
        ]
        for info in section.results.backends
    ]
    headings = ["backend", "conformance", "threads", "import", "first call", "not checked on"]
    return Table("Backends and their start-up", headings, rows, numeric=(2, 3, 4))


def memory(section: Section) -> Table:
    rows = []
    for info in section.results.backends:
        timed = [result for result in section.results.timed if result.backend == info.name]
        largest = max(timed, key=lambda r: r.workload.width * r.workload.height, default=None)
        if largest and (timing := largest.timing):
            peak = format_bytes(timing.peak_bytes) if timing.peak_bytes else ""
            loading = figures.duration(timing.load_seconds)
            rows.append([info.name, largest.workload.name, loading, peak])
    headings = ["backend", "its largest workload", "loading", "peak memory"]
    return Table("Loading and memory", headings, rows, numeric=(2, 3))


def side_by_side(report: Contents) -> Table | None:
    """Only the same work shares a row."""
    if len(report.sections) == 1:
        return None
    files = [section.results for section in report.sections]
    workloads = {workload.fingerprint: workload for file in files for workload in file.workloads}
    rows = []
    for workload in workloads.values():
        for backend in report.backends:
            found = [file.find(backend, workload) for file in files]
            if any(result and result.timing for result in found):
                rows.append([workload.name, backend, *map(time_or_status, found)])
    headings = ["workload", "backend", *(section.label for section in report.sections)]
    return Table("Time, by machine", headings, rows, tuple(range(2, len(headings))))


def time_or_status(result: Result | None) -> str:
    if not result:
        return ""
    return figures.duration(result.timing.seconds) if result.timing else result.status
