"""Timing code from Python: all that `life bench`, `life report` and `life compare` do."""

import json
import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from .._benchmark import results
from .._benchmark.presets import PRESETS, own_workloads
from .._benchmark.results import Results
from .._conformance.subjects import name_among, subjects_of
from .._report import html, spreadsheet, text
from .._report.contents import Contents, Table
from .._report.gate import changes, pairs_of, slower_than_baseline, slower_than_before
from .._spec.game import parse_boundary
from .._spec.grid import checked_size
from .._system.errors import LifeError, listed, quoted
from .._system.files import Exporter, FileKind, checked_path, export
from .._system.messages import advice

PathLike = str | os.PathLike[str]


def _results_file(contents: Contents) -> str:
    if len(contents.sections) > 1:
        raise LifeError("a results file holds one run, and this report has several")
    return json.dumps(contents.sections[0].results.document, indent=1)


EXPORTERS: dict[str, Exporter[Contents]] = {
    ".html": Exporter(html.page, FileKind("a report", f"<title>{text.TITLE}<".encode())),
    ".md": Exporter(text.markdown, FileKind("a report", rf"\A# {text.TITLE}\s".encode())),
    ".csv": Exporter(spreadsheet.rows, FileKind("a report", rb"\Abackend,workload,status,")),
    ".svg": Exporter(html.chart, FileKind("a report's chart", rb'\A<svg .*<g id="figure_1">')),
    ".json": Exporter(_results_file, results.KIND),
}


class Report:
    """What was measured, in one run or several. Printing it gives the tables."""

    def __init__(self, runs: list[Results], baseline: str | None, fail_over: float | None) -> None:
        self.runs, self._baseline, self._fail_over = runs, baseline, fail_over
        self._contents = Contents(runs, baseline)

    @property
    def failures(self) -> list[str]:
        """A sentence for each subject that is slower than `fail_over` allows."""
        if self._fail_over is None or not self._baseline or not self.runs[0].complete:
            return []
        return slower_than_baseline(self.runs[0], self._baseline, self._fail_over)

    def save(self, path: PathLike, extension: str | None = None) -> None:
        """Write .html, .md, .csv, the chart as .svg, or the results themselves as .json."""
        export(self._contents, checked_path(path), EXPORTERS, extension)

    def __str__(self) -> str:
        parts = [text.terminal(self._contents)]
        if self._fail_over is not None and self.runs[0].complete:
            limit = f"{self._fail_over:g}% slower than {self._baseline}"
            passed = f"Passed: none is over {limit}, beyond noise."
            parts += ["", *map(text.paragraph, self.failures or [passed])]
        return "\n".join(parts)


@dataclass(frozen=True)
class Comparison:
    """What changed between two runs. Printing it gives the table."""

    _changes: Table
    failures: list[str]
    """A sentence for each subject that has broken, or is slower than `fail_over` allows."""

    def __str__(self) -> str:
        table = self._changes
        parts = [text.terminal_table(table)] if table.rows else map(text.paragraph, table.notes)
        return "\n".join([*parts, *map(text.paragraph, self.failures)])


def bench(
    *paths: PathLike,
    backends: Sequence[str] = (),
    preset: str = "quick",
    sizes: Sequence[tuple[int, int]] = (),
    pattern: str | None = None,
    boundary: str | None = None,
    budget: float | None = None,
    lists: bool = False,
    baseline: str | None = None,
    fail_over: float | None = None,
    ignore: Collection[PathLike] = (),
    progress: Callable[[str, int, int], None] = lambda text, done, total: None,
) -> Report:
    """Check submissions and backends, and time the ones that are right, as `life bench` does.

    Ctrl-C ends it early, with what has been measured. `ignore` is as for `verify_all`.
    """
    from .._benchmark.session import measure  # it brings in pytest, which a report can do without

    edges = None if boundary is None else parse_boundary(boundary)
    subjects = subjects_of([*map(str, paths)], backends, edges, lists, [*map(Path, ignore)])
    if preset not in PRESETS:
        raise LifeError(f"there is no preset {quoted(preset)}; choose {listed(PRESETS, 'or')}")
    if baseline is not None:
        baseline = results.as_saved(name_among(subjects, baseline))
    elif fail_over is not None:
        flag, cure = advice("--fail-over", "fail_over"), advice("--baseline NAME", "a baseline")
        raise LifeError(f"{flag} needs {cure}; for two saved files, use `life compare`")
    if fail_over is not None and len(subjects) < 2:
        raise LifeError("a gate needs something to time beside the baseline")
    own = own_workloads([checked_size(*size) for size in sizes], pattern, edges)
    settings = PRESETS[preset].adjusted(budget, bool(own), is_gate=fail_over is not None)
    measured = results.parse(measure(subjects, edges, own, settings, progress))
    return Report([measured], baseline, fail_over)


def report(*files: PathLike, baseline: str | None = None) -> Report:
    """Saved results, side by side if there are several."""
    if not files:
        raise LifeError("a report needs a results file; name one")
    return Report([results.read(checked_path(file)) for file in files], baseline, None)


def compare(old: PathLike, new: PathLike, *, fail_over: float | None = None) -> Comparison:
    """What changed, beyond noise, between two results files. `fail_over` is a percentage."""
    before, after = results.read(checked_path(old)), results.read(checked_path(new))
    failures = [] if fail_over is None else slower_than_before(pairs_of(before, after), fail_over)
    return Comparison(changes(before, after), failures)
