"""Build a benchmark report's tables of times, start-up costs and memory use."""

import math
from collections.abc import Collection, Sequence

from ..._report.document import Cell, Section, Table
from ..._system.errors import join_words
from ..._system.resources import format_bytes
from ..results import Result
from ..schema import WorkloadInfo
from .ranking import MAX_SMALL_REPORT, Run, backend_names
from .ratios import NOISY_SPREAD, NOISY_SYMBOL, format_duration, format_rate, format_result

INACTIVE_SYMBOL, UNSUPPORTED_SYMBOL = "*", "–"
DARKEST_SHADE_RATIO = 1000
# How a report words the values of `activity` in a results file.
ACTIVITY_PHRASES = {"sleeps": "is mostly inactive", "mostly idle": "is mostly idle"}


def time_matrix(run: Run) -> Section | None:
    """Build the table of every backend's time on every workload, or None if it would be empty.

    Each workload gets a row, and each backend a column. With many backends, the two are swapped.
    """
    backends, workloads, cells = run.backends_by_rank, [], []
    for workload in run.results.workloads:
        row = [_time_cell(run, run.results.find(name, workload)) for name in backends]
        if any(cell.text != UNSUPPORTED_SYMBOL for cell in row):
            workloads.append(workload)
            cells.append(row)
    if not cells:
        return None
    names = [run.short_names[name] for name in backends]
    labels = [f"{w.name} {INACTIVE_SYMBOL}" if w.activity else w.name for w in workloads]
    rows: list[tuple[str | Cell, ...]]
    if len(names) > MAX_SMALL_REPORT:
        headings, rows = ["backend", *labels], list(zip(names, *cells, strict=True))
    else:
        headings = ["workload", *names]
        rows = [(label, *row) for label, row in zip(labels, cells, strict=True)]
    has_ratios = any(cell.detail for row in cells for cell in row)
    table = Table(
        headings,
        rows,
        numeric=range(1, len(headings)),
        notes=_matrix_notes(workloads, {str(cell.text) for row in cells for cell in row}),
        layout="matrix",
        detail_note=f"Ratios are relative to {run.short_names[run.baseline]}."
        if has_ratios
        else "",
    )
    return Section("Time for each workload", [table])


def _time_cell(run: Run, result: Result | None) -> Cell:
    """Build a table cell with a result's time or status, shaded by its speed-up."""
    if not result or result.status == "unsupported":
        return Cell(UNSUPPORTED_SYMBOL)
    is_noisy = result.timing and result.timing.spread > NOISY_SPREAD
    text = (NOISY_SYMBOL if is_noisy else "") + format_result(result)
    if result.backend == run.baseline or not (ratio := run.speed_up(result)):
        return Cell(text)
    shade = 0 if ratio.is_tie else math.log(ratio.value, DARKEST_SHADE_RATIO)
    return Cell(text, ratio.format_short(), max(-1, min(shade, 1)))


def _matrix_notes(workloads: Sequence[WorkloadInfo], cell_texts: Collection[str]) -> list[str]:
    """Explain each symbol that appears in the table of times."""
    notes = []
    if inactive := [f"{w.name} {_describe_activity(w)}" for w in workloads if w.activity]:
        notes.append(
            f"{INACTIVE_SYMBOL} {join_words(inactive)}. A backend may skip most of such work."
        )
    if any(text.startswith(NOISY_SYMBOL) for text in cell_texts):
        notes.append(
            f"{NOISY_SYMBOL} The machine was noisy: the rounds vary by over {NOISY_SPREAD:.0%}. "
            "Close other programs, or use --preset full for more rounds."
        )
    if "too-slow" in cell_texts:
        notes.append("too-slow: three rounds would exceed the time budget; --budget raises it.")
    if UNSUPPORTED_SYMBOL in cell_texts:
        notes.append(
            f"{UNSUPPORTED_SYMBOL} The backend does not support this rule, boundary or size."
        )
    return notes


def _describe_activity(workload: WorkloadInfo) -> str:
    """Return a phrase such as "dies out" for a workload in which few cells change, or else ""."""
    return ACTIVITY_PHRASES.get(workload.activity, workload.activity)


def workload_tables(run: Run) -> list[Section]:
    """Build a collapsed table for each workload, with each backend's time, spread and rate."""
    headings = ["backend", "time", "spread", "cells/s", "edges", "against the baseline"]
    sections = []
    for workload in run.results.workloads:
        results = [r for r in run.results.on(workload) if r.backend in run.results.passed]
        if rows := [_workload_row(run, result) for result in results]:
            title = f"{workload.name}, {workload.generations:,} generations"
            if workload.activity:
                title += f", {_describe_activity(workload).removeprefix('is ')}"
            sections.append(Section(title, [Table(headings, rows, (1, 2, 3))], collapsed=True))
    return sections


def _workload_row(run: Run, result: Result) -> list[str]:
    if not result.timing:
        return [result.backend, "", "", "", "", f"{result.status}: {result.reason}"]
    ratio = run.speed_up(result)
    comparison = ratio.format_long() if ratio else ""
    return [
        result.backend,
        format_duration(result.timing.seconds),
        f"± {result.timing.spread:.0%}",
        format_rate(result.rate) if result.rate else "",
        result.boundary,
        "baseline" if result.backend == run.baseline else comparison,
    ]


def start_up_table(run: Run) -> Section:
    """Build a collapsed table of each backend's verdict, import time and first call's time."""
    headings = ["backend", "conformance", "threads", "import", "first call", "not checked on"]
    rows = [
        [
            info.name,
            info.conformance,
            str(info.threads or ""),
            format_duration(info.import_seconds),
            format_duration(info.first_call_seconds),
            "; ".join(info.not_covered),
        ]
        for info in run.results.backends
    ]
    return Section("Start-up times", [Table(headings, rows, (2, 3, 4))], collapsed=True)


def memory_table(run: Run) -> Section:
    """Build a collapsed table of each backend's loading time and memory on its largest grid."""
    headings = ["backend", "largest workload", "loading", "peak memory"]
    rows = []
    for info in run.results.backends:
        timed = [result for result in run.results.timed if result.backend == info.name]
        largest = max(timed, key=lambda r: r.workload.width * r.workload.height, default=None)
        if largest and (timing := largest.timing):
            peak = format_bytes(timing.peak_bytes) if timing.peak_bytes else ""
            loading = format_duration(timing.load_seconds)
            rows.append([info.name, largest.workload.name, loading, peak])
    return Section("Loading and memory", [Table(headings, rows, (2, 3))], collapsed=True)


def machines_table(runs: Sequence[Run]) -> Section:
    """Build a table with a column of times for each run. Only identical workloads share a row."""
    files = [run.results for run in runs]
    workloads = {workload.fingerprint: workload for file in files for workload in file.workloads}
    rows = []
    for workload in workloads.values():
        for backend in backend_names(files):
            found = [file.find(backend, workload) for file in files]
            if any(result and result.timing for result in found):
                rows.append([workload.name, backend, *map(format_result, found)])
    headings = ["workload", "backend", *(run.label for run in runs)]
    return Section("Time, by machine", [Table(headings, rows, range(2, len(headings)))])
