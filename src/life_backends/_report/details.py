"""The long form of a report, which only the files have."""

from collections.abc import Iterator

from .._benchmark.measurements import Result, WorkloadInfo
from .._system.resources import in_bytes
from . import figures
from .contents import Contents, Section, Table


def workload_tables(section: Section) -> Iterator[Table]:
    passed = {info.name for info in section.results.backends if info.conformance == "pass"}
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
        timed = [r for r in section.results.results if r.backend == info.name and r.timing]
        largest = max(timed, key=lambda r: r.workload.width * r.workload.height, default=None)
        if largest and (timing := largest.timing):
            peak = in_bytes(timing.peak_bytes) if timing.peak_bytes else ""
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
