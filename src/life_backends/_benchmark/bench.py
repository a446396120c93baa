"""Timing code from Python: all that `life bench`, `life report` and `life compare` do."""

import json
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from .._core.arguments import Progress, callback_or_noop
from .._core.game import parse_boundary
from .._core.grid import Size, size_from
from .._report import html, spreadsheet, text
from .._report.contents import Contents, Table
from .._system.errors import (
    LifeError,
    checked_float,
    checked_int,
    checked_list,
    join_words,
    short_repr,
)
from .._system.files import Exporter, FileKind, PathLike, checked_path, export
from .._system.messages import advice
from . import results
from .reports.gate import changes, pairs_of, slower_than_baseline, slower_than_before
from .results import Results

INTERRUPTED = "Failed: the run was interrupted before the gate could be judged."
BUDGETS = (0.001, 86400)  # seconds
MAX_GENERATIONS, MAX_THREADS = 10**6, 1024


def _results_file(contents: Contents) -> str:
    if len(contents.sections) > 1:
        raise LifeError("a results file holds one run, and this report has several")
    return json.dumps(contents.sections[0].results.document, indent=1)


REPORTS: dict[str, Exporter[Contents]] = {
    ".html": Exporter(html.page, FileKind("a report", f"<title>{text.TITLE}<".encode())),
    ".md": Exporter(text.markdown, FileKind("a report", rf"\A# {text.TITLE}\s".encode())),
    ".csv": Exporter(spreadsheet.rows, FileKind("a report", rb"\Abackend,workload,status,")),
    ".svg": Exporter(html.chart, FileKind("a report's chart", rb'\A<svg .*<g id="figure_1">')),
}
EXPORTERS = {**REPORTS, ".json": Exporter(_results_file, results.KIND)}


class Report:
    """What was measured, in one run or several. Printing it gives the tables."""

    def __init__(
        self,
        runs: list[Results],
        baseline: str | None,
        fail_over: float | None,
        *,
        interrupted: bool = False,
    ) -> None:
        self.runs, self._baseline, self._fail_over = runs, baseline, fail_over
        self._contents = Contents(runs, baseline)
        # False for a report of saved files, even partial ones: making it was not interrupted.
        self._interrupted = interrupted

    @property
    def failures(self) -> list[str]:
        """A sentence for each subject that is slower than `fail_over` allows."""
        if self._fail_over is None or not self._baseline:
            return []
        if not self.runs[0].complete:
            return [INTERRUPTED]
        return slower_than_baseline(self.runs[0], self._baseline, self._fail_over)

    def save(self, path: PathLike, extension: str | None = None) -> None:
        """Write .html, .md, .csv, the chart as .svg, or the results themselves as .json.

        The report of an interrupted `bench` never replaces a file: if times.csv exists, it goes
        to times.partial.csv, and a warning is logged.
        """
        export(self._contents, checked_path(path), EXPORTERS, extension, partial=self._interrupted)

    def __str__(self) -> str:
        parts = [text.terminal(self._contents)]
        if self._fail_over is not None:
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
    assignment: PathLike | None = None,
    single: bool = False,
    preset: str = "quick",
    sizes: Sequence[tuple[int, int]] = (),
    pattern: str | None = None,
    generations: int | None = None,
    threads: Sequence[int] = (),
    boundary: str | None = None,
    budget: float | None = None,
    lists: bool = False,
    baseline: str | None = None,
    fail_over: float | None = None,
    ignore: Collection[PathLike] = (),
    progress: Progress | None = None,
) -> Report:
    """Check submissions and backends, and time the ones that are right, as `life bench` does.

    Ctrl-C ends it early, with what has been measured. `ignore` is as for `verify_all`.
    """
    # These bring in pytest, the checker and the backends, which a report can do without.
    from .._grading.subjects import find_baseline_name, open_subjects, request_for
    from .presets import MAX_FOR_MORE_ROUNDS, PRESETS, Work, own_workloads
    from .session import measure

    edges, fail_over = parse_boundary(boundary), _percentage(fail_over)
    request = request_for(paths, assignment, single, ignore)
    if preset not in PRESETS:
        raise LifeError(
            f"there is no preset {short_repr(preset)}; choose {join_words(PRESETS, 'or')}"
        )
    if fail_over is not None and baseline is None:
        flag, cure = advice("--fail-over", "fail_over"), advice("--baseline NAME", "a baseline")
        raise LifeError(f"{flag} needs {cure}; for two saved files, use `life compare`")
    budget = None if budget is None else checked_float(budget, "budget", *BUDGETS)
    if generations is not None:
        generations = checked_int(generations, "generations", 1, MAX_GENERATIONS)
    counts = {checked_int(n, "threads", 1, MAX_THREADS) for n in checked_list(threads, "threads")}
    own_sizes = [*map(size_from, checked_list(sizes, "sizes"))]
    if set_by := request.assignment:
        edges = set_by.demanded(edges, own_sizes)
    if counts and not own_sizes and pattern is None:
        side = PRESETS[preset].large_side
        own_sizes = [set_by.sizes.nearest_to(side) if set_by else Size(side, side)]
    work = Work(own_workloads(own_sizes, pattern, edges), generations, sorted(counts))
    with open_subjects(request, backends, edges, lists) as subjects:
        if baseline is not None:
            baseline = results.as_saved(find_baseline_name(subjects, baseline))
        if fail_over is not None and len(subjects) < 2:
            raise LifeError("a gate needs something to time beside the baseline")
        are_few = len(subjects) * max(len(counts), 1) <= MAX_FOR_MORE_ROUNDS
        is_close = fail_over is not None or (are_few and bool(work.own))
        settings = PRESETS[preset].adjusted(budget, bool(work.own), is_close)
        measured = results.parse(
            measure(subjects, edges, work, settings, callback_or_noop(progress))
        )
    return Report([measured], baseline, fail_over, interrupted=not measured.complete)


def report(*files: PathLike, baseline: str | None = None) -> Report:
    """Saved results, side by side if there are several."""
    if not files:
        raise LifeError("a report needs a results file; name one")
    return Report([results.read(checked_path(file)) for file in files], baseline, None)


def compare(old: PathLike, new: PathLike, *, fail_over: float | None = None) -> Comparison:
    """What changed, beyond noise, between two results files. `fail_over` is a percentage."""
    fail_over = _percentage(fail_over)
    before, after = results.read(checked_path(old)), results.read(checked_path(new))
    failures = []
    if fail_over is not None:
        failures = slower_than_before(pairs_of(before, after), fail_over)
        failures += [] if after.complete else [INTERRUPTED]
    return Comparison(changes(before, after), failures)


def _percentage(fail_over: float | None) -> float | None:
    return None if fail_over is None else checked_float(fail_over, "fail_over", 0, math.inf)
