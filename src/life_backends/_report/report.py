"""What a report says, before it takes any one form."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .._benchmark.results import FAULTS, Result, Results, WorkloadInfo
from .._system.errors import LifeError, quoted
from .._system.resources import in_bytes
from . import figures
from .figures import Ratio

NOISY_SPREAD = 0.15
METHOD = (
    "Each backend ran in its own process, passed the conformance suite, and then played the same "
    "generations of the same start, loaded afresh for every round. Backends took turns. "
    "pytest-benchmark timed the stepping alone, less a call for no generations, and every timed "
    "result was checked against an independent one. Figures are medians; ± is the spread between "
    "rounds, and a difference within it is a tie. A rate counts every cell of the grid, including "
    "those that a backend was able to skip."
)


class Table(NamedTuple):
    """Rows of text. `numeric` lists the columns that are aligned to the right."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    numeric: tuple[int, ...] = ()


@dataclass(frozen=True)
class Section:
    """One machine's results."""

    label: str
    results: Results
    baseline: str

    def speed_up(self, result: Result) -> Ratio | None:
        baseline = self.results.find(self.baseline, result.workload)
        if not (result.timing and baseline and baseline.timing):
            return None
        return Ratio.of(result.timing, baseline.timing)

    def workload_tables(self) -> Iterator[Table]:
        passed = {info.name for info in self.results.backends if info.conformance == "pass"}
        for workload in self.results.workloads:
            rows = [
                self._row(result)
                for result in self.results.on(workload)
                if result.backend in passed
            ]
            headings = ["backend", "cells/s", "spread", "generation", "against the baseline"]
            if rows:
                yield Table(_title(workload), headings, rows, numeric=(1, 2, 3))

    def _row(self, result: Result) -> list[str]:
        if not result.timing:
            return [result.backend, "", "", "", result.status]
        per_generation = figures.duration(result.timing.seconds / result.workload.generations)
        against = (
            "baseline" if result.backend == self.baseline else str(self.speed_up(result) or "")
        )
        spread = f"± {result.timing.spread:.0%}"
        return [result.backend, figures.rate(result.rate), spread, per_generation, against]

    def backends(self) -> Table:
        rows = [
            [
                info.name,
                f"{info.conformance}, in part" if info.not_covered else info.conformance,
                str(info.threads or ""),
                figures.duration(info.import_seconds),
                figures.duration(info.first_call_seconds),
                info.description,
            ]
            for info in self.results.backends
        ]
        headings = ["backend", "conformance", "threads", "import", "first call", "runs on"]
        return Table("Backends and their start-up", headings, rows, numeric=(2, 3, 4))

    def memory(self) -> Table:
        rows = []
        for info in self.results.backends:
            timed = [r for r in self.results.results if r.backend == info.name and r.timing]
            largest = max(timed, key=lambda r: r.workload.width * r.workload.height, default=None)
            if largest and (timing := largest.timing):
                peak = in_bytes(timing.peak_bytes) if timing.peak_bytes else ""
                rows.append(
                    [info.name, largest.workload.name, figures.duration(timing.load_seconds), peak]
                )
        headings = ["backend", "its largest workload", "loading", "peak memory"]
        return Table("Loading and memory", headings, rows, numeric=(2, 3))

    def best(self) -> Table:
        rows = []
        for workload in self.results.workloads:
            timings = [(r.backend, r.timing) for r in self.results.on(workload) if r.timing]
            best = [name for name, timing in timings if Ratio.of(timing, timings[0][1]).is_tie]
            names = " = ".join(best) or "none"
            rows.append([workload.name, f"{names} (a tie)" if len(best) > 1 else names])
        return Table("The best backend for each workload", ["workload", "backend"], rows)

    def notes(self) -> list[str]:
        results = self.results.results
        faults = (f"{r.backend}, {r.status}: {r.reason}" for r in results if r.status in FAULTS)
        notes = list(dict.fromkeys(faults))
        if missing := self.results.unavailable():
            notes.append(f"Unavailable on this machine: {', '.join(missing)}.")
        if any(result.status == "too-slow" for result in results):
            notes.append("too-slow: it would overrun the time budget; --preset full allows more.")
        notes += [
            f"{info.name} was not checked on: {'; '.join(info.not_covered)}."
            for info in self.results.backends
            if info.not_covered
        ]
        timings = [result.timing for result in results if result.timing]
        if noisy := [timing for timing in timings if timing.spread > NOISY_SPREAD]:
            notes.append(
                f"The machine was noisy: {len(noisy)} of {len(timings)} figures vary by over "
                f"{NOISY_SPREAD:.0%}. Close other programs, or use --preset full for more rounds."
            )
        if not self.results.complete:
            notes.append(
                "The run was interrupted, so some figures are missing or rest on few rounds."
            )
        return notes


class Report:
    """One or more results files, each with its baseline."""

    def __init__(self, files: list[Results], baseline: str | None = None) -> None:
        names = list(dict.fromkeys(info.name for file in files for info in file.backends))
        if baseline is not None and baseline not in names:
            raise LifeError(f"there is no backend {quoted(baseline)}; choose {', '.join(names)}")
        self.backends = names
        self.sections = [
            Section(
                f"[{number}] {file.machine}" if len(files) > 1 else file.machine,
                file,
                baseline or _usual_baseline(file),
            )
            for number, file in enumerate(files, 1)
        ]

    def method(self) -> str:
        return " ".join(
            dict.fromkeys(section.results.method or METHOD for section in self.sections)
        )

    def side_by_side(self) -> Table | None:
        """Only the same work shares a row."""
        if len(self.sections) == 1:
            return None
        files = [section.results for section in self.sections]
        workloads = {
            workload.fingerprint: workload for file in files for workload in file.workloads
        }
        rows = []
        for workload in workloads.values():
            for backend in self.backends:
                found = [file.find(backend, workload) for file in files]
                if any(result and result.timing for result in found):
                    cells = [
                        (figures.rate(r.rate) if r.timing else r.status) if r else "" for r in found
                    ]
                    rows.append([workload.name, backend, *cells])
        headings = ["workload", "backend", *(section.label for section in self.sections)]
        return Table(
            "Cell updates a second, by machine", headings, rows, tuple(range(2, len(headings)))
        )


def _title(workload: WorkloadInfo) -> str:
    return f"{workload.name}, {workload.generations} generations"


def _usual_baseline(results: Results) -> str:
    """NumPy, or else the slowest of the backends that have the most figures."""
    timed = sorted((result for result in results.results if result.timing), key=lambda r: r.rate)
    counts = Counter(result.backend for result in timed)
    return "numpy" if "numpy" in counts else max(counts, key=counts.__getitem__, default="none")
