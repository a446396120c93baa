"""A report as CSV: one row for each backend and workload."""

import csv
import io

from .report import Report

HEADINGS = (
    "backend", "workload", "status", "cells_per_second", "seconds_per_generation", "spread",
    "speed_up", "rounds", "load_seconds", "peak_bytes", "width", "height", "generations", "rule",
    "boundary", "machine", "reason",
)  # fmt: skip


def rows(report: Report) -> str:
    writer = csv.DictWriter(output := io.StringIO(), HEADINGS, extrasaction="ignore")
    writer.writeheader()
    for section in report.sections:
        for workload in section.results.workloads:
            for result in section.results.on(workload):
                row = workload._asdict() | {"workload": workload.name, "machine": section.label}
                row |= {"backend": result.backend, "status": result.status, "reason": result.reason}
                if timing := result.timing:
                    ratio = section.speed_up(result)
                    row |= timing._asdict() | {"cells_per_second": round(result.rate)}
                    row["seconds_per_generation"] = timing.seconds / workload.generations
                    row["speed_up"] = ratio and ratio.value
                writer.writerow({key: _as_text(value) for key, value in row.items()})
    return output.getvalue()


def _as_text(value: object) -> object:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
