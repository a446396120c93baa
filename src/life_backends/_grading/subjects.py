"""What a command line names, backends and submissions alike, and checking them all."""

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from .._backends.registry import resolve_auto, resolve_names
from .._backends.spec import BackendSpec
from .._conformance.check import DEFAULT_OPTIONS, CheckOptions, check_in_child
from .._conformance.verdict import Verdict
from .._core.game import Boundary
from .._system.errors import LifeError, checked_list, short_repr
from .._system.files import PathLike, checked_path, with_partial_files
from .assignment import read_assignment
from .check import check_submission, with_student
from .collecting import Request, collect_submissions
from .submission import Submission

Subject = BackendSpec | Submission
"""A backend that says how it works, or code of which that must be found out."""


class CheckInterrupted(KeyboardInterrupt):
    """Ctrl-C, with a verdict for each subject. Those that were not reached are unchecked."""

    def __init__(self, verdicts: list[Verdict]) -> None:
        self.verdicts = verdicts


def request_for(
    paths: Sequence[PathLike],
    assignment: PathLike | None,
    single: bool,
    ignore: Collection[PathLike],
) -> Request:
    if assignment is not None and not paths:
        raise LifeError("an assignment needs submissions; name a file, a folder or a zip too")
    return Request(
        [*map(str, paths)],
        None if assignment is None else read_assignment(checked_path(assignment)),
        single,
        [
            file
            for path in checked_list(ignore, "ignore")
            for file in with_partial_files(checked_path(path))
        ],
    )


@contextmanager
def open_subjects(
    request: Request, names: Sequence[str], boundary: Boundary | None, lists: bool
) -> Iterator[list[Subject]]:
    """With neither paths nor names, every backend."""
    if not all(isinstance(name, str) for name in checked_list(names, "backends")):
        raise LifeError("each backend is checked in its own process, so give it by name")
    backends = resolve_names(names) if names or not request.paths else []
    with collect_submissions(request, taken_names=backends) as submissions:
        yield [*submissions, *(BackendSpec(name, boundary, lists) for name in backends)]


def find_baseline_name(subjects: Sequence[Subject], baseline: str) -> str:
    """A submission in a folder may be named by its path too."""
    by_path = {Path(s.origin).absolute(): s.name for s in subjects if isinstance(s, Submission)}
    for name in (baseline, str(resolve_auto(baseline))):
        if name in (subject.name for subject in subjects):
            return name
    if Path(baseline).absolute() in by_path:
        return by_path[Path(baseline).absolute()]
    raise LifeError(
        f"the baseline {short_repr(baseline)} is not being timed; add it with -b, or as a PATH"
    )


def check(
    subject: Subject, boundary: Boundary | None, options: CheckOptions = DEFAULT_OPTIONS
) -> Verdict:
    if isinstance(subject, Submission):
        return check_submission(subject, boundary, options)
    return check_in_child(subject, options)


def check_all(
    subjects: Sequence[Subject],
    boundary: Boundary | None,
    options: CheckOptions,
    jobs: int,
    show_progress: Callable[[str, int, int], None],
) -> list[Verdict]:
    """The verdicts, in the order of the subjects. Ctrl-C raises Unfinished."""
    options = options._replace(cancelled=(cancelled := Event()))
    with ThreadPoolExecutor(jobs) as threads:  # threads will do, since workers do the work
        checks = [threads.submit(check, subject, boundary, options) for subject in subjects]
        try:
            for subject, pending in zip(subjects, checks, strict=True):
                while not pending.done():
                    done = len([other for other in checks if other.done()])
                    show_progress(f"Checking {subject.name}", done, len(subjects))
                    wait([pending], 0.1)
            return [finished.result() for finished in checks]
        except KeyboardInterrupt:
            raise CheckInterrupted([*map(_verdict_so_far, subjects, checks)]) from None
        finally:
            cancelled.set()
            threads.shutdown(cancel_futures=True)


def _verdict_so_far(subject: Subject, pending: Future[Verdict]) -> Verdict:
    if pending.done():
        return pending.result()
    student = subject.student if isinstance(subject, Submission) else None
    reason = "The check was interrupted. Run it again."
    return with_student(Verdict(subject.name, "unchecked", reason), student)
