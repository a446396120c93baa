"""Whose file is it? Canvas and Moodle say so in the names of what they export."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from .uploads import Upload

# NAME_[LATE_]USER_FILE_life.py, or [LATE_]anon_CODE_FILE_life.py where grading is anonymous.
# An answer that was typed or linked ends in _text.html or _link.html.
CANVAS = re.compile(
    r"(?:(?P<name>[\w-]+?)_(?P<late>LATE_|late_)?(?P<id>\d+)|(?P<is_late>LATE_)?(?P<anonymous>anon_\w{5}))"
    r"_(?:(?P<number>\d+)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
# A folder, or the start of a file's name. The group of those who are in none has no number.
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
UPLOADED_AGAIN = re.compile(r"-\d+(?=(\.\w+)*$)")


class Student(NamedTuple):
    """Or whatever else an entry at the top of a folder or a zip stands for."""

    name: str
    id: str = ""
    is_late: bool = False


class Owned(NamedTuple):
    """Whose an entry is, and its name within their submission; none for their whole folder."""

    student: Student
    name: str
    is_from_canvas: bool = False


def by_student(
    uploads: list[Upload], taken_names: Collection[str] = ()
) -> dict[Student, list[Upload]]:
    """The work of a class, with the names that it has within each submission."""
    plain = only_look_exported({upload.name.parts[0] for upload in uploads}, is_a_zip=True)
    work: defaultdict[Student, list[tuple[Owned, Upload]]] = defaultdict(list)
    for upload in uploads:
        owned = _owner_of(upload, plain)
        work[owned.student].append((owned, upload))
    students = sorted(work)
    named = _told_apart(students, taken_names)
    return {new: _renamed(work[old]) for old, new in zip(students, named, strict=True)}


def _owner_of(upload: Upload, plain: Collection[str]) -> Owned:
    top, *rest = upload.name.parts
    if top in ("..", "/", "//"):  # it is nobody's, and gets a row that says why it is refused
        return Owned(Student(str(upload.name)), top)
    is_folder = bool(rest) or upload.is_folder
    exported = None if top in plain else exported_as(top, is_folder)
    return exported or Owned(Student(top), "" if is_folder else top)


def _told_apart(students: list[Student], taken_names: Collection[str]) -> list[Student]:
    """Two downloads together may also have one student's work both on time and late."""
    names = Counter([*taken_names, *(student.name for student in students)])

    def label(student: Student) -> str:
        is_again = student.is_late and student._replace(is_late=False) in students
        details = filter(None, [student.id, "late" if is_again else ""])
        return f"{student.name} ({', '.join(details)})"

    return [s._replace(name=label(s)) if names[s.name] > 1 else s for s in students]


def _renamed(work: list[tuple[Owned, Upload]]) -> list[Upload]:
    tops = [owned.name for owned, _ in work]
    if work[0][0].is_from_canvas:
        tops = _as_uploaded(tops)
    return [
        upload._replace(name=PurePosixPath(top, *upload.name.parts[1:]))
        for top, (_, upload) in zip(tops, work, strict=True)
    ]


def only_look_exported(entries: Collection[str], is_a_zip: bool) -> set[str]:
    """Canvas numbers each file, and has more than one student: hw_3_2026_ann.py is not its own."""
    matches = [match for match in map(CANVAS.fullmatch, entries) if match and match["number"]]
    files = {match.group("name", "id", "anonymous", "number") for match in matches}
    has_one_student = len({file[:-1] for file in files}) == 1 < len(matches) and not is_a_zip
    repeats_a_number = len(files) < len(matches)
    return {match[0] for match in matches} if has_one_student or repeats_a_number else set()


def exported_as(entry: str, is_folder: bool) -> Owned | None:
    """None, unless Canvas or Moodle gave the entry its name."""
    if match := MOODLE.fullmatch(entry):
        return Owned(Student(match["name"], match["id"] or ""), "" if is_folder else match["file"])
    if not is_folder and (match := CANVAS.fullmatch(entry)):
        is_late = bool(match["late"] or match["is_late"])
        student = Student(match["name"] or match["anonymous"], match["id"] or "", is_late)
        return Owned(student, match["file"] or match["page"], is_from_canvas=True)
    return None


def _as_uploaded(names: Sequence[str]) -> list[str]:
    """Canvas calls a second life.py life-1.py. If two would then clash, they keep their numbers."""
    plain = [UPLOADED_AGAIN.sub("", name, count=1) or name for name in names]
    counts = Counter(plain)
    return [new if counts[new] == 1 else old for old, new in zip(names, plain, strict=True)]
