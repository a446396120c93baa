"""A report as CSV: one row for each backend and workload."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence

from .._benchmark.reports import scaling
from .contents import Contents

HEADINGS = (
    "backend", "workload", "status", "cells_per_second", "seconds_per_generation", "spread",
    "speed_up", "rounds", "load_seconds", "peak_bytes", "width", "height", "generations", "rule",
    "boundary", "machine", "reason", "seconds", "edges", "activity",
    "threads", "scaling", "efficiency", "complete",
)  # fmt: skip


def rows(report: Contents) -> str:
    return csv_of(HEADINGS, _rows(report))


def csv_of(headings: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    writer = csv.DictWriter(output := io.StringIO(), headings, extrasaction="ignore")
    writer.writeheader()
    writer.writerows({key: _as_text(value) for key, value in row.items()} for row in rows)
    return output.getvalue()


def _rows(report: Contents) -> Iterator[dict[str, object]]:
    for section in report.sections:
        at_each_count = scaling.by_work(section.results)
        for workload in section.results.workloads:
            for result in section.results.on(workload):
                row = workload._asdict() | {"workload": workload.work, "machine": section.label}
                row |= {"backend": result.backend, "status": result.status, "reason": result.reason}
                row["complete"] = section.results.complete
                if timing := result.timing:
                    ratio = section.speed_up(result)
                    row |= timing._asdict() | {"edges": result.boundary}
                    row["cells_per_second"] = round(result.rate) if result.rate else None
                    row["seconds_per_generation"] = timing.seconds / workload.generations
                    row["speed_up"] = ratio and ratio.value
                if result.timing and workload.threads:
                    own = at_each_count[workload.work][result.backend]
                    found = scaling.scalings(own)[workload.threads]
                    row |= {"scaling": found.speed_up.value, "efficiency": found.efficiency}
                yield row


def _as_text(value: object) -> object:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
