"""`life.bench`, `life.report` and `life.compare`: time implementations, and show the results."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from .._core.arguments import Progress, callback_or_noop
from .._core.game import parse_boundary
from .._core.grid import Size, size_from
from .._report import terminal
from .._report.document import Block, Document, Paragraph
from .._system.errors import (
    LifeError,
    checked_float,
    checked_int,
    checked_list,
    join_words,
    short_repr,
)
from .._system.files import PathLike, checked_path, export
from .._system.messages import advice
from . import results
from .reports.document import EXPORTERS, build_document
from .reports.gate import describe_changes, failures_against_baseline, failures_between_runs
from .reports.ranking import Run, label_runs
from .results import Results

MIN_BUDGET, MAX_BUDGET = 0.001, 86400  # seconds
MAX_GENERATIONS, MAX_THREADS = 10**6, 1024


class Report:
    """The results of one or more benchmark runs, as returned by `bench` and `report`.

    Print a report to see its advice, leaderboard and times. Call `save` for the full details.

    Attributes:
        runs: The measurements of each run.
    """

    def __init__(
        self,
        runs: list[Results],
        baseline: str | None,
        fail_over: float | None,
        *,
        interrupted: bool = False,
    ) -> None:
        self.runs = runs
        self._labelled_runs = label_runs(runs, baseline)
        self._baseline, self._fail_over = baseline, fail_over
        # Only `bench` sets this. A report on a saved partial run may replace files as usual.
        self._interrupted = interrupted

    @property
    def failures(self) -> list[str]:
        """A sentence for each backend that is slower than the `fail_over` of `bench` allows.

        An interrupted run also counts as a failure. The list is empty if `fail_over` was not given.
        """
        if self._fail_over is None or not self._baseline:
            return []
        return failures_against_baseline(self.runs[0], self._baseline, self._fail_over)

    def save(self, path: PathLike, extension: str | None = None) -> None:
        """Save the report, or the measurements that it is based on.

        The report of an interrupted `bench` never replaces a file. If times.csv exists, the report
        goes to times.partial.csv, and a warning is logged.

        Args:
            path: The file to write. Use .html, .md or .csv for the report, .svg for its main chart,
                or .json for a results file that `report` and `compare` can read.
            extension: One of those extensions, to choose the format whatever the file is called.

        Raises:
            LifeError: The extension is unknown, the format cannot hold these results, the file
                cannot be written, or a file of another kind already has that name.
        """
        runs: Sequence[Run] = self._labelled_runs
        export(runs, checked_path(path), EXPORTERS, extension, partial=self._interrupted)

    def __str__(self) -> str:
        document = build_document(self._labelled_runs, brief=True)
        outcome = self.failures
        if self._fail_over is not None and not outcome:
            limit = f"{self._fail_over:g}% slower than {self._baseline}"
            outcome = [f"Passed: no backend is over {limit}, beyond noise."]
        blocks = [*document.blocks, *map(Paragraph, outcome)]
        return terminal.render(Document(document.title, blocks))


@dataclass(frozen=True)
class Comparison:
    """The differences between two benchmark runs, as returned by `compare`.

    Print a comparison to see a table of the changes that are larger than the noise.

    Attributes:
        failures: A sentence for each backend that has stopped working, or has slowed by more than
            the `fail_over` of `compare` allows. The list is empty if `fail_over` was not given.
    """

    _changes: list[Block]
    failures: list[str]

    def __str__(self) -> str:
        blocks = [*self._changes, *map(Paragraph, self.failures)]
        return terminal.render(Document("Comparison of two runs", blocks))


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
    """Check implementations of Life and time the correct ones, as `life bench` does.

    With neither `paths` nor `backends`, every backend that can run is timed. Ctrl-C ends the run
    early, and the report then has the measurements so far. This runs the code, and is no sandbox.

    Args:
        *paths: Files, folders or zip files of code to time, as for `verify_all`.
        backends: The names of backends to time, such as "numpy" or "mine.py:step".
        assignment: A TOML file that says how to call, or how to build and run, the code in `paths`.
        single: Treat a folder or a zip file as one submission, not as a whole class.
        preset: "quick" or "full", which sets the workloads, the rounds and the time budget.
        sizes: The (width, height) of random grids to time, in place of the preset's workloads.
        pattern: The name or file of a pattern to time, in place of the preset's workloads. It is
            placed in a grid of each of `sizes`, if any are given.
        generations: The number of generations in each timed round. By default it depends on the
            workload.
        threads: The thread counts at which to time each implementation, to see how it scales.
        boundary: The boundary that the code must have, such as "dead" or "torus". It also applies
            to `sizes` and `pattern`.
        budget: The seconds that each implementation may spend stepping on each workload.
        lists: Pass the cells to a function in `backends` as nested lists, not as an array.
        baseline: The implementation that the others are compared with. The default is "numpy" if
            that was timed.
        fail_over: A percentage. Implementations that are slower than `baseline` by more than this,
            and by more than noise, are listed in the report's `failures`.
        ignore: Output files or folders that lie among the submissions, and must be skipped.
        progress: A function that is called with a description, the steps done and the total steps.

    Returns:
        A report. Print it, read its `failures`, or `save` it as .json, .html, .md, .csv or .svg.

    Raises:
        LifeError: An argument is invalid, or `fail_over` is given without a baseline and something
            to compare with it.

    Example:
        >>> import life_backends as life
        >>> report = life.bench(backends=["numpy"], sizes=[(16, 16)], budget=0.05)
        >>> "Leaderboard" in str(report)
        True
        >>> report.save("results.json")
    """
    # These modules import pytest, the checker and the backends, which `report` does not need.
    from .._grading.subjects import find_baseline_name, make_sources, open_subjects
    from .presets import MAX_SUBJECTS_FOR_EXTRA_ROUNDS, PRESETS, WorkloadOptions, custom_workloads
    from .session import measure

    edges, fail_over = parse_boundary(boundary), _checked_percentage(fail_over)
    request = make_sources(paths, assignment, single, ignore)
    if preset not in PRESETS:
        raise LifeError(
            f"there is no preset {short_repr(preset)}; choose {join_words(PRESETS, 'or')}"
        )
    if fail_over is not None and baseline is None:
        given, needed = advice("--fail-over", "fail_over"), advice("--baseline NAME", "a baseline")
        raise LifeError(f"{given} needs {needed}; for two saved files, use `life compare`")
    if budget is not None:
        budget = checked_float(budget, "budget", MIN_BUDGET, MAX_BUDGET)
    if generations is not None:
        generations = checked_int(generations, "generations", 1, MAX_GENERATIONS)
    counts = {checked_int(n, "threads", 1, MAX_THREADS) for n in checked_list(threads, "threads")}
    grid_sizes = [*map(size_from, checked_list(sizes, "sizes"))]
    if request.assignment:
        edges = request.assignment.resolve_boundary(edges, grid_sizes)
    if counts and not grid_sizes and pattern is None:
        side = PRESETS[preset].large_side
        grid_sizes = [
            request.assignment.sizes.nearest_to(side) if request.assignment else Size(side, side)
        ]
    work = WorkloadOptions(
        custom_workloads(grid_sizes, pattern, edges), generations, sorted(counts)
    )

    with open_subjects(request, backends, lists) as subjects:
        if baseline is not None:
            baseline = results.as_saved(find_baseline_name(subjects, baseline))
        if fail_over is not None and len(subjects) < 2:
            raise LifeError(
                "there is nothing to compare with the baseline; name something else too"
            )
        is_small_run = len(subjects) * max(len(counts), 1) <= MAX_SUBJECTS_FOR_EXTRA_ROUNDS
        use_more_rounds = fail_over is not None or (is_small_run and bool(work.custom))
        settings = PRESETS[preset].adjusted(budget, bool(work.custom), use_more_rounds)
        measured = results.parse(
            measure(subjects, edges, work, settings, callback_or_noop(progress))
        )
    return Report([measured], baseline, fail_over, interrupted=not measured.complete)


def report(*files: PathLike, baseline: str | None = None) -> Report:
    """Make a report from saved benchmark results, as `life report` does.

    Args:
        *files: One or more results files (.json). Several files are shown side by side.
        baseline: The backend that the others are compared with. The default is "numpy" if that was
            timed.

    Returns:
        A report. Print it, or `save` it as .html, .md, .csv or .svg.

    Raises:
        LifeError: No file is given, a file is unreadable or damaged, or no file has the baseline.

    Example:
        >>> import life_backends as life
        >>> life.bench(backends=["numpy"], sizes=[(16, 16)], budget=0.05).save("results.json")
        >>> life.report("results.json").save("report.md")
    """
    if not files:
        raise LifeError("a report needs a results file; name one")
    return Report([results.read(checked_path(file)) for file in files], baseline, None)


def compare(old: PathLike, new: PathLike, *, fail_over: float | None = None) -> Comparison:
    """Find what changed between two saved benchmark runs, as `life compare` does.

    Args:
        old: The results file (.json) of the earlier run.
        new: The results file of the later run.
        fail_over: A percentage. Backends that have slowed by more than this, and by more than
            noise, or that have stopped working, are listed in the comparison's `failures`.

    Returns:
        A comparison. Print it to see the changes, or read its `failures`.

    Raises:
        LifeError: A file is unreadable or damaged, the runs have no backend and workload in common,
            or `fail_over` is negative.

    Example:
        >>> import life_backends as life
        >>> life.bench(backends=["numpy"], sizes=[(16, 16)], budget=0.05).save("results.json")
        >>> life.compare("results.json", "results.json", fail_over=10).failures
        []
    """
    fail_over = _checked_percentage(fail_over)
    before, after = results.read(checked_path(old)), results.read(checked_path(new))
    failures = [] if fail_over is None else failures_between_runs(before, after, fail_over)
    return Comparison(describe_changes(before, after), failures)


def _checked_percentage(fail_over: float | None) -> float | None:
    """Return `fail_over` as a float or None, and raise LifeError unless it is zero or more."""
    return None if fail_over is None else checked_float(fail_over, "fail_over", 0, math.inf)
