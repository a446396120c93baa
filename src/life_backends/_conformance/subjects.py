"""What a command line names, backends and submissions alike, and checking them all."""

from collections.abc import Callable, Collection, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path

from .._backends.registry import names_meant
from .._backends.spec import BackendSpec
from .._discovery.submissions import Submission, submissions_at
from .._spec.game import Boundary
from .check import USUAL, Options, check_in_child
from .record import CheckRecord
from .submission_check import check_submission

Subject = BackendSpec | Submission
"""A backend that says how it works, or code of which that must be found out."""


def subjects_of(
    paths: Sequence[str],
    names: Sequence[str],
    boundary: Boundary | None,
    lists: bool,
    outputs: Collection[Path] = (),
) -> list[Subject]:
    """With neither paths nor names, every backend."""
    backends = names_meant(names) if names or not paths else []
    submissions = submissions_at(paths, outputs, taken_names=backends)
    return [*submissions, *(BackendSpec(name, boundary, lists) for name in backends)]


def check(subject: Subject, boundary: Boundary | None, options: Options = USUAL) -> CheckRecord:
    if isinstance(subject, Submission):
        return check_submission(subject, boundary, options)
    return check_in_child(subject, options)


def check_all(
    subjects: Sequence[Subject],
    boundary: Boundary | None,
    options: Options,
    jobs: int,
    show_progress: Callable[[str, int, int], None],
) -> list[CheckRecord]:
    """The records are in the order of the subjects. Threads will do, since workers do the work."""
    records = []
    with ThreadPool(min(jobs, len(subjects))) as threads:
        pending = [threads.apply_async(check, (subject, boundary, options)) for subject in subjects]
        for subject, result in zip(subjects, pending, strict=True):
            while not result.ready():
                done = len([other for other in pending if other.ready()])
                show_progress(f"Checking {subject.name}", done, len(subjects))
                result.wait(0.1)
            records.append(result.get())
    return records
