"""Turns the paths on a command line into submissions, each with a unique name.

A path may be one submission, or a class: a folder or a zip with an entry for each student.
"""

from __future__ import annotations

import itertools
import os
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from .._discovery.project import is_python
from .._system.errors import LifeError
from .._system.process_group import ProcessGroup
from .._system.scratch import Workspace, leads_outside
from .code_files import is_clutter, is_source, is_support_code, list_code
from .layout import arrange
from .students import Student, find_canvas_lookalikes, group_by_student, parse_export_name
from .uploads import Unpacker, Upload, is_zip, open_zip, uploads_in_zip, uploads_on_disk

if TYPE_CHECKING:
    from .assignment import Assignment

MAX_SUBMISSIONS = 5000
LINK_IN_A_CLASS = "it is a link; to follow the link, name it on the command line, with --single"


@dataclass(frozen=True)
class Submission:
    """One author's work, in any language: a file, a folder, or an `exec:` command."""

    name: str
    origin: str
    """Where the work came from, written as on a command line."""
    path: Path | None = None
    """The file or folder that holds the code, or None for an `exec:` command."""
    step_name: str | None = None
    """The function or class to check, if the user or the assignment named one as FILE:NAME."""
    assignment: Assignment | None = None
    student: Student | None = None
    """The author. This is set only if the work was copied to a temporary folder."""
    copy_root: Path | None = None
    """The temporary folder that the work was copied to, if any. `path` may be a subfolder."""
    is_in_a_class: bool = False
    """Whether the work is in a class's folder, so that the files beside it are other students'."""
    error: str = ""
    """Why the work cannot be checked, such as "it has over 5,000 files"; "" if it can be."""
    zip_errors: tuple[str, ...] = ()
    """An error message for each damaged zip that was left out of the work."""
    outside_links: tuple[str, ...] = ()
    """The symbolic links that were left out because they lead outside the submission."""

    @property
    def folder(self) -> Path:
        """The folder in which the submission's code runs."""
        assert self.path
        return self.path if self.path.is_dir() else self.path.parent

    @property
    def workspace(self) -> Workspace:
        """The folder to copy to a temporary place, so that the submission's code runs on a copy."""
        return Workspace(self.folder, private_root=self.copy_root)

    def list_files(self) -> list[Path]:
        """Return the submission's files, relative to `folder`.

        Hidden files are left out, and so are folders of tests, libraries and build output.
        """
        assert self.path
        if not self.path.is_dir():
            return [Path(self.path.name)] if self.path.is_file() else []
        paths = []
        for folder, subfolders, names in os.walk(self.path):
            subfolders[:] = [
                name for name in subfolders if not (is_clutter(name) or is_support_code(name))
            ]
            paths += [Path(folder, name) for name in names if not is_clutter(name)]
        files = (path for path in paths if not leads_outside(path, self.path) and path.is_file())
        return sorted(file.relative_to(self.path) for file in files)


@dataclass(frozen=True)
class Sources:
    """Where to collect submissions from, as the user gave it to `life verify` or `life bench`."""

    paths: Sequence[str]
    assignment: Assignment | None = None
    single: bool = False
    """Whether a folder or a zip is one submission, and not a whole class."""
    outputs: Collection[Path] = ()
    """The command's output files, which are skipped if they lie among the submissions."""


@contextmanager
def collect_submissions(
    sources: Sources, taken_names: Collection[str] = ()
) -> Iterator[list[Submission]]:
    """Find the submissions at the given paths, and name them uniquely, avoiding `taken_names`.

    Work that must be unpacked or rearranged is copied to a temporary folder, which is deleted when
    the `with` block ends.
    """
    folder = Path(tempfile.mkdtemp(prefix="life-")).resolve()
    with closing(ProcessGroup(str(folder))):  # deletes the folder even if this process is killed
        collector = _Collector(sources, folder)
        found = [submission for path in sources.paths for submission in collector.collect(path)]
        yield _make_names_unique(found, taken_names)


def _make_names_unique(
    submissions: list[Submission], taken_names: Collection[str]
) -> list[Submission]:
    """Return the submissions without duplicates, and with a different name for each.

    A submission whose name is shared, or is in `taken_names`, is named by its path instead.
    """
    by_origin = {submission.origin: submission for submission in submissions}
    counts = Counter([*taken_names, *(submission.name for submission in by_origin.values())])
    named = []
    for origin, submission in by_origin.items():
        path = f"{origin} (as a path)" if origin in taken_names else origin
        named.append(replace(submission, name=path) if counts[submission.name] > 1 else submission)
    return named


class _Collector:
    """Turns command-line paths into submissions, unpacking them in a temporary folder if needed."""

    def __init__(self, sources: Sources, temporary_folder: Path) -> None:
        self._assignment, self._is_single = sources.assignment, sources.single
        teacher_paths = self._assignment.teacher_paths() if self._assignment else []
        skipped = [*sources.outputs, *teacher_paths]
        self._skipped = {Path(os.path.realpath(path)) for path in skipped}
        self._copy_roots = (temporary_folder / str(number) / "work" for number in itertools.count())
        self._unpacker = Unpacker()

    def collect(self, argument: str) -> list[Submission]:
        """Return the submissions that one command-line argument names.

        The argument is a path, PATH:NAME to choose a function or class, or exec:COMMAND.
        """
        if argument.startswith("exec:"):
            return [Submission(argument, argument)]
        if argument and _absolute(argument).exists():
            return self._collect_path(argument)
        location, _, step_name = argument.rpartition(":")
        if not (location and step_name and _absolute(location).exists()):
            raise LifeError(
                f"there is no file or folder {argument}; a backend's name needs -b in front"
            )
        if self._assignment and (self._assignment.step or self._assignment.program):
            raise LifeError(f"the assignment says what to check, so leave out :{step_name}")
        return [
            replace(
                submission,
                name=argument if submission.name == location else submission.name,
                origin=f"{submission.origin}:{step_name}",
                step_name=step_name,
            )
            for submission in self._collect_path(location)
        ]

    def _collect_path(self, location: str) -> list[Submission]:
        """Return the submissions at an existing path: one for each student, or just one.

        A folder or zip holds the work of many students, unless the user passed --single.
        """
        path = _absolute(location)
        if path.is_dir() and not self._is_single:
            return self._collect_class_folder(location, path)
        if path.is_file() and is_zip(path) and not self._is_single:
            return self._collect_class_zip(location, path)
        if not (is_source(path) or path.is_dir() or is_zip(path) or self._assignment):
            raise LifeError(
                f"{location} is not source code or a zip; for a program, write exec:COMMAND"
            )
        return [self._collect_single(location, location, path)]

    def _collect_single(self, name: str, origin: str, path: Path) -> Submission:
        """Return the submission that consists of the file or folder at `path`.

        `origin` is the path as the user would type it. The files are copied to a temporary folder
        only if a teacher's assignment is in use, or a zip must be extracted.
        """
        entries = _list_entries(path) if path.is_dir() else [path]
        has_only_zips = any(map(is_zip, entries)) and not any(
            entry.is_dir() or is_python(entry) for entry in entries
        )
        if not (self._assignment or has_only_zips):
            uploads = uploads_on_disk(path, "", path)
            links = tuple(str(upload.name) for upload in uploads if upload.is_outside_link)
            return Submission(name, origin, path, outside_links=links)
        kept = [entry for entry in entries if entry == path or not self._is_skipped(entry)]
        uploads = (upload for entry in kept for upload in uploads_on_disk(entry, entry.name, path))
        return self._copy(Student(name), origin, uploads)

    def _collect_class_folder(self, location: str, folder: Path) -> list[Submission]:
        """Return a submission for each student whose work is in `folder`.

        Entries that Canvas or Moodle named are grouped by student. Every other file or subfolder is
        a submission by itself. `location` is the folder's path as the user typed it.
        """
        entries = [entry for entry in _list_entries(folder) if not self._is_skipped(entry)]
        _validate_class_size(location, len(entries))
        links = [entry for entry in entries if entry.is_symlink()]
        entries = [entry for entry in entries if not entry.is_symlink()]
        lookalikes = find_canvas_lookalikes([entry.name for entry in entries], in_zip=False)
        exported = [
            entry
            for entry in entries
            if parse_export_name(entry.name, entry.is_dir()) and entry.name not in lookalikes
        ]
        others = sorted(set(entries) - set(exported))
        uploads = [item for entry in exported for item in uploads_on_disk(entry, entry.name, entry)]
        work = group_by_student(uploads, taken_names=[entry.name for entry in others])

        submissions = self._copy_class(location, work)
        for entry in others:
            origin = str(Path(location, entry.name))
            submissions.append(self._collect_single(entry.name, origin, entry))
        for link in links:
            origin = str(Path(location, link.name))
            submissions.append(Submission(link.name, origin, link, error=LINK_IN_A_CLASS))
        return [replace(submission, is_in_a_class=True) for submission in submissions]

    def _collect_class_zip(self, location: str, path: Path) -> list[Submission]:
        """Extract a zip of many students' work, and return a submission for each student."""
        with open_zip(path, location) as archive:
            work = group_by_student(_strip_outer_folder(list(uploads_in_zip(archive))))
            _validate_class_size(location, len(work))
            return self._copy_class(location, work)

    def _copy_class(self, location: str, work: dict[Student, list[Upload]]) -> list[Submission]:
        """Copy each student's files to a separate temporary folder, and return the submissions."""
        return [
            self._copy(student, f"{location}/{student.name}", uploads)
            for student, uploads in work.items()
        ]

    def _copy(self, student: Student, origin: str, uploads: Iterable[Upload]) -> Submission:
        """Copy one student's files to a temporary folder, and return them as a submission.

        A failure is stored in the submission's `error`, so that other students are still checked.
        """
        assignment, root = self._assignment, next(self._copy_roots)
        step_name = assignment.step[1] if assignment and assignment.step else None
        submission = Submission(student.name, origin, root, step_name, assignment, student, root)
        try:
            uploads = list(uploads)
            links = tuple(str(upload.name) for upload in uploads if upload.is_outside_link)
            submission = replace(submission, outside_links=links)
            files = [upload for upload in uploads if not upload.is_outside_link]
            zip_errors = self._unpacker.unpack(files, root)
            if zip_errors and not list_code(root):
                return replace(submission, error=zip_errors[0])
            submission = replace(submission, zip_errors=tuple(zip_errors))
            return replace(submission, path=arrange(root, assignment))
        except (LifeError, OSError) as error:
            return replace(submission, error=getattr(error, "strerror", None) or str(error))

    def _is_skipped(self, entry: Path) -> bool:
        """Return whether a path is a teacher's file or a report being written, not student work."""
        return Path(os.path.realpath(entry)) in self._skipped


def _strip_outer_folder(uploads: list[Upload]) -> list[Upload]:
    """Remove the top folder from the paths in a zip of students' work, if all paths share it.

    Zipping a folder by hand adds such a level. A folder that Moodle named for a student is kept.
    """
    tops = {
        upload.name.parts[0] if len(upload.name.parts) > 1 or upload.is_folder else ""
        for upload in uploads
    }
    if len(tops) != 1:
        return uploads
    [top] = tops
    if top in ("", "..", "/") or parse_export_name(top, is_folder=True):
        return uploads
    inner = [upload._replace(name=upload.name.relative_to(top)) for upload in uploads]
    return [
        upload
        for upload in inner
        if upload.name.parts and (not is_clutter(upload.name.parts[0]) or upload.has_unsafe_path)
    ]


def _validate_class_size(location: str, count: int) -> None:
    """Raise LifeError if `count`, the number of submissions at `location`, is 0 or too large."""
    if not count:
        raise LifeError(f"{location} has no submissions in it")
    if count > MAX_SUBMISSIONS:
        raise LifeError(f"{location} has {count:,} entries; the limit is {MAX_SUBMISSIONS:,}")


def _list_entries(folder: Path) -> list[Path]:
    """List a folder's entries, except hidden and system files. An unreadable folder gives []."""
    try:
        return sorted(entry for entry in folder.iterdir() if not is_clutter(entry.name))
    except OSError:
        return []


def _absolute(location: str) -> Path:
    """Expand ~ and make a path absolute, without following symbolic links."""
    return Path(os.path.abspath(os.path.expanduser(location)))  # noqa: PTH100, PTH111
