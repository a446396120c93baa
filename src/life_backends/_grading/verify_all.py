"""Checking code from Python: all that `life verify` and `life backends` do."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from .._conformance.case_runner import CASE_SECONDS
from .._conformance.check import CheckOptions
from .._conformance.verdict import Verdict
from .._core.arguments import Progress, callback_or_noop
from .._core.game import parse_boundary
from .._core.grid import size_from
from .._system.errors import checked_float, checked_int
from .._system.files import PathLike, checked_path, export
from .reports.files import EXPORTERS, write_feedback
from .subjects import CheckInterrupted, check_all, open_subjects, request_for

MAX_JOBS = 256
TIMEOUTS = (0.1, 86400)  # seconds


def verify_all(
    *paths: PathLike,
    backends: Sequence[str] = (),
    assignment: PathLike | None = None,
    single: bool = False,
    boundary: str | None = None,
    strict: bool = False,
    size: tuple[int, int] | None = None,
    lists: bool = False,
    jobs: int = 1,
    timeout: float = CASE_SECONDS,
    ignore: Collection[PathLike] = (),
    progress: Progress | None = None,
) -> list[Verdict]:
    """Check submissions and backends, each in its own process, as `life verify` does.

    After Ctrl-C, every verdict has `partial` set, and the checks that had not finished are
    unchecked. `ignore` lists outputs that lie among the submissions. They are skipped, and so
    are their `.partial` files.
    """
    edges, request = parse_boundary(boundary), request_for(paths, assignment, single, ignore)
    options = CheckOptions(
        checked_float(timeout, "timeout", *TIMEOUTS), strict, size and size_from(size)
    )
    jobs = checked_int(jobs, "jobs", 1, MAX_JOBS)
    if request.assignment:
        edges = request.assignment.demanded(edges, filter(None, [options.size]))
    with open_subjects(request, backends, edges, lists) as subjects:
        try:
            return check_all(subjects, edges, options, jobs, callback_or_noop(progress))
        except CheckInterrupted as unfinished:
            return [replace(verdict, partial=True) for verdict in unfinished.verdicts]


def save_verdicts(verdicts: Sequence[Verdict], path: PathLike) -> None:
    """Write verdicts as .csv, .md, .html, JUnit's .xml or, for one verdict, Gradescope's .json.

    Verdicts of an interrupted run never replace a file: if grades.csv exists, they go to
    grades.partial.csv, and a warning is logged.
    """
    verdicts = list(verdicts)
    export(verdicts, checked_path(path), EXPORTERS, partial=any(v.partial for v in verdicts))


def save_feedback(verdicts: Sequence[Verdict], folder: PathLike) -> None:
    """Write a page for each student, which names no other.

    Verdicts of an interrupted run never replace a page: if ada.html exists, the new page is
    ada.partial.html, and a warning is logged.
    """
    write_feedback(list(verdicts), checked_path(folder))
