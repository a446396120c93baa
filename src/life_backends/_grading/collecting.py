"""From the paths on a command line to submissions, each under a name that tells it apart."""

import itertools
import os
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .._discovery.project import is_python
from .._system.errors import LifeError
from .._system.process_group import ProcessGroup
from .assignment import Assignment
from .languages import is_source
from .layout import has_code, laid_out
from .students import Student, by_student, exported_as, only_look_exported
from .submission import Submission
from .uploads import Unpacker, Upload, could_be_work, is_zip, open_zip, uploads_at, uploads_in_zip

MAX_SUBMISSIONS = 5000
LINK_IN_A_CLASS = "it is a link; to follow the link, name it on the command line, with --single"


class Request(NamedTuple):
    """What is to be collected."""

    paths: Sequence[str]
    assignment: Assignment | None = None
    single: bool = False
    """Whether a folder or a zip is one submission, and not a class."""
    outputs: Collection[Path] = ()
    """Our own files, which are no submissions even if they lie among them."""


@contextmanager
def collect_submissions(
    request: Request, taken_names: Collection[str] = ()
) -> Iterator[list[Submission]]:
    """Those that had to be unpacked or arranged are copies, which last as long as this block."""
    folder = Path(tempfile.mkdtemp(prefix="life-")).resolve()
    with closing(ProcessGroup(str(folder))):  # which deletes it, even if we are killed
        collector = _Collector(request, folder)
        found = [one for given in request.paths for one in collector.submissions_at(given)]
        yield _named_apart(found, taken_names)


def _named_apart(submissions: list[Submission], taken_names: Collection[str]) -> list[Submission]:
    """Each only once. Those that share a name go by their paths."""
    by_origin = {submission.origin: submission for submission in submissions}
    counts = Counter([*taken_names, *(submission.name for submission in by_origin.values())])
    named = []
    for origin, submission in by_origin.items():
        path = f"{origin} (as a path)" if origin in taken_names else origin
        named.append(replace(submission, name=path) if counts[submission.name] > 1 else submission)
    return named


class _Collector:
    def __init__(self, request: Request, copies: Path) -> None:
        self._assignment, self._is_single = request.assignment, request.single
        ours = [*request.outputs, *(self._assignment.own_paths() if self._assignment else ())]
        self._ours = {Path(os.path.realpath(path)) for path in ours}
        self._folders = (copies / str(number) / "work" for number in itertools.count())
        self._unpacker = Unpacker()

    def submissions_at(self, given: str) -> list[Submission]:
        if given.startswith("exec:"):
            return [Submission(given, given)]
        if given and _absolute(given).exists():
            return self._at_path(given)
        place, _, chosen = given.rpartition(":")
        if not (place and chosen and _absolute(place).exists()):
            raise LifeError(
                f"there is no file or folder {given}; a backend's name needs -b in front"
            )
        if self._assignment and (self._assignment.step or self._assignment.program):
            raise LifeError(f"the assignment says what is checked, so leave out :{chosen}")
        return [
            replace(
                one,
                name=given if one.name == place else one.name,
                origin=f"{one.origin}:{chosen}",
                chosen=chosen,
            )
            for one in self._at_path(place)
        ]

    def _at_path(self, given: str) -> list[Submission]:
        path = _absolute(given)
        if path.is_dir() and not self._is_single:
            return self._class_in_folder(given, path)
        if path.is_file() and is_zip(path) and not self._is_single:
            return self._class_in_zip(given, path)
        if not (is_source(path) or path.is_dir() or is_zip(path) or self._assignment):
            raise LifeError(
                f"{given} is not source code or a zip; for a program, write exec:COMMAND"
            )
        return [self._one(given, given, path)]

    def _one(self, name: str, origin: str, path: Path) -> Submission:
        """Python is checked where it lies, unless something must be unpacked or added."""
        entries = _entries_of(path) if path.is_dir() else [path]
        has_only_zips = any(map(is_zip, entries)) and not any(
            entry.is_dir() or is_python(entry) for entry in entries
        )
        if not (self._assignment or has_only_zips):
            links = (u.name for u in uploads_at(path, "", path) if u.is_outside_link)
            return Submission(name, origin, path, outside_links=tuple(map(str, links)))
        ours = [entry for entry in entries if entry != path and self._is_ours(entry)]
        uploads = (uploads_at(entry, entry.name, path) for entry in entries if entry not in ours)
        return self._copy(Student(name), origin, itertools.chain.from_iterable(uploads))

    def _class_in_folder(self, given: str, folder: Path) -> list[Submission]:
        entries = [entry for entry in _entries_of(folder) if not self._is_ours(entry)]
        _require_a_class(given, len(entries))
        links = [entry for entry in entries if entry.is_symlink()]
        entries = [entry for entry in entries if not entry.is_symlink()]
        plain = only_look_exported([entry.name for entry in entries], is_a_zip=False)
        exported = [e for e in entries if exported_as(e.name, e.is_dir()) and e.name not in plain]
        others = sorted(set(entries) - set(exported))
        uploads = [upload for entry in exported for upload in uploads_at(entry, entry.name, entry)]
        work = by_student(uploads, taken_names=[entry.name for entry in others])
        submissions = self._copies(given, work)
        submissions += [self._one(e.name, str(Path(given, e.name)), e) for e in others]
        submissions += [
            Submission(link.name, str(Path(given, link.name)), link, refusal=LINK_IN_A_CLASS)
            for link in links
        ]
        return [replace(submission, is_in_a_class=True) for submission in submissions]

    def _class_in_zip(self, given: str, path: Path) -> list[Submission]:
        with open_zip(path, given) as archive:
            work = by_student(_without_wrapper(list(uploads_in_zip(archive))))
            _require_a_class(given, len(work))
            return self._copies(given, work)

    def _copies(self, given: str, work: dict[Student, list[Upload]]) -> list[Submission]:
        return [self._copy(student, f"{given}/{student.name}", work[student]) for student in work]

    def _copy(self, student: Student, origin: str, uploads: Iterable[Upload]) -> Submission:
        assignment, folder = self._assignment, next(self._folders)
        chosen = assignment.step[1] if assignment and assignment.step else None
        submission = Submission(
            student.name, origin, folder, chosen, assignment, student, unpacked_in=folder
        )
        links: list[str] = []
        try:
            damage = self._unpacker.unpack(_without_outside_links(uploads, links), folder)
            submission = replace(submission, outside_links=tuple(links))
            if damage and not has_code(folder):
                return replace(submission, refusal=damage[0])
            submission = replace(submission, damage=tuple(damage))
            return replace(submission, path=laid_out(folder, assignment))
        except (LifeError, OSError) as error:
            return replace(submission, refusal=getattr(error, "strerror", None) or str(error))

    def _is_ours(self, entry: Path) -> bool:
        return Path(os.path.realpath(entry)) in self._ours


def _without_outside_links(uploads: Iterable[Upload], links: list[str]) -> Iterator[Upload]:
    """Yield the real uploads, and add the names of the rest to `links`."""
    for upload in uploads:
        if upload.is_outside_link:
            links.append(str(upload.name))
        else:
            yield upload


def _without_wrapper(uploads: list[Upload]) -> list[Upload]:
    """A class that was zipped by hand has its folder around it."""
    tops = {u.name.parts[0] if len(u.name.parts) > 1 or u.is_folder else "" for u in uploads}
    if len(tops) != 1 or (top := tops.pop()) in ("", "..", "/") or exported_as(top, True):
        return uploads
    inside = [upload._replace(name=upload.name.relative_to(top)) for upload in uploads]
    return [u for u in inside if u.name.parts and (could_be_work(u.name.parts[0]) or u.is_work)]


def _require_a_class(given: str, count: int) -> None:
    if not count:
        raise LifeError(f"{given} has no submissions in it")
    if count > MAX_SUBMISSIONS:
        raise LifeError(f"{given} has {count:,} entries; the limit is {MAX_SUBMISSIONS:,}")


def _entries_of(folder: Path) -> list[Path]:
    try:
        return sorted(entry for entry in folder.iterdir() if could_be_work(entry.name))
    except OSError:  # then it is found to have no code
        return []


def _absolute(given: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(given)))  # noqa: PTH100, PTH111
