"""Groups a class's files by student, using the names that Canvas and Moodle give to exports."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from .uploads import Upload

# Canvas names a file NAME_[LATE_]USERID_FILEID_life.py. With anonymous grading, the name is
# [LATE_]anon_CODE_FILEID_life.py. A typed or linked answer ends in _text.html or _link.html.
CANVAS_NAME = re.compile(
    r"""
    (?: (?P<name>[\w-]+?) _ (?P<late>LATE_|late_)? (?P<id>\d+)
      | (?P<anonymous_late>LATE_)? (?P<anonymous>anon_\w{5}) )
    _
    (?: (?P<file_id>\d+) _ (?P<file>.+)
      | (?P<page>(?:text|link)\.html) )
    """,
    re.VERBOSE,
)
# Moodle gives this name to a folder, or puts it before a file's name. The default group, for
# students who are in no other group, has no ID.
MOODLE_NAME = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
# Canvas calls a second upload of life.py life-1.py.
RESUBMISSION_NUMBER = re.compile(r"-\d+(?=(\.\w+)*$)")


class Student(NamedTuple):
    """The author of a submission.

    Unless Canvas or Moodle exported the work, `name` is just the name of a file or folder.
    """

    name: str
    id: str = ""
    is_late: bool = False


class ClassEntry(NamedTuple):
    """The student and the original file name, parsed from a name in a download of students' work.

    Canvas and Moodle put both into the name of each top-level file or folder that they export.
    """

    student: Student
    name: str
    """The name to use within the submission, or "" if the entry is the student's whole folder."""
    is_from_canvas: bool = False


def group_by_student(
    uploads: list[Upload], taken_names: Collection[str] = ()
) -> dict[Student, list[Upload]]:
    """Group the files of many students by author, and restore each file's original name.

    If a student's name is shared with another student, or is in `taken_names`, the student's Canvas
    or Moodle ID is added to the name.
    """
    lookalikes = find_canvas_lookalikes({upload.name.parts[0] for upload in uploads}, in_zip=True)
    work: defaultdict[Student, list[tuple[ClassEntry, Upload]]] = defaultdict(list)
    for upload in uploads:
        entry = _entry_of(upload, lookalikes)
        work[entry.student].append((entry, upload))
    students = sorted(work)
    renamed = _make_names_unique(students, taken_names)
    return {new: _restore_file_names(work[old]) for old, new in zip(students, renamed, strict=True)}


def parse_export_name(name: str, is_folder: bool) -> ClassEntry | None:
    """Return the student and original file name in a name that Canvas or Moodle generated.

    Return None if the name has neither site's format.
    """
    if match := MOODLE_NAME.fullmatch(name):
        student = Student(match["name"], match["id"] or "")
        return ClassEntry(student, "" if is_folder else match["file"])
    if not is_folder and (match := CANVAS_NAME.fullmatch(name)):
        is_late = bool(match["late"] or match["anonymous_late"])
        student = Student(match["name"] or match["anonymous"], match["id"] or "", is_late)
        return ClassEntry(student, match["file"] or match["page"], is_from_canvas=True)
    return None


def find_canvas_lookalikes(names: Collection[str], in_zip: bool) -> set[str]:
    """Return the file names that only look like downloads from the Canvas course website.

    Canvas names a file STUDENT_USERID_FILEID_life.py, which hw_3_2026_ann.py matches by accident.
    The matches are taken as accidents if two have the same student and file ID, or if there are
    several, all with the same student, and the files are not in a zip.
    """
    matches = [match for match in map(CANVAS_NAME.fullmatch, names) if match and match["file_id"]]
    students = {match.group("name", "id", "anonymous") for match in matches}
    files = {match.group("name", "id", "anonymous", "file_id") for match in matches}
    has_one_student = len(students) == 1 and len(matches) > 1 and not in_zip
    repeats_a_file_id = len(files) < len(matches)
    return {match[0] for match in matches} if has_one_student or repeats_a_file_id else set()


def _entry_of(upload: Upload, lookalikes: Collection[str]) -> ClassEntry:
    """Return the student and file name that the first component of an upload's path gives.

    The component is parsed as a name that Canvas or Moodle generated. If it is no such name, or is
    in `lookalikes` (accidental matches), the whole component is used as the student's name.
    """
    top, *rest = upload.name.parts
    if top in ("..", "/", "//"):  # an unsafe path gets its own row, which reports the problem
        return ClassEntry(Student(str(upload.name)), top)
    is_folder = bool(rest) or upload.is_folder
    exported = None if top in lookalikes else parse_export_name(top, is_folder)
    return exported or ClassEntry(Student(top), "" if is_folder else top)


def _make_names_unique(students: list[Student], taken_names: Collection[str]) -> list[Student]:
    """Add the student's ID to each name that is shared or in `taken_names`, as in "ann (101)".

    Two merged downloads may hold one student's work both on time and late. The late work is then
    called "ann (101, late)".
    """
    counts = Counter([*taken_names, *(student.name for student in students)])

    def with_details(student: Student) -> Student:
        is_also_on_time = student.is_late and student._replace(is_late=False) in students
        details = filter(None, [student.id, "late" if is_also_on_time else ""])
        return student._replace(name=f"{student.name} ({', '.join(details)})")

    return [with_details(student) if counts[student.name] > 1 else student for student in students]


def _restore_file_names(work: list[tuple[ClassEntry, Upload]]) -> list[Upload]:
    """Give one student's uploads the names that they had before Canvas or Moodle renamed them."""
    tops = [entry.name for entry, _ in work]
    first_entry, _ = work[0]
    if first_entry.is_from_canvas:
        tops = _strip_resubmission_numbers(tops)
    return [
        upload._replace(name=PurePosixPath(top, *upload.name.parts[1:]))
        for top, (_, upload) in zip(tops, work, strict=True)
    ]


def _strip_resubmission_numbers(names: Sequence[str]) -> list[str]:
    """Remove the number that Canvas adds to a resubmitted file, turning life-1.py into life.py.

    A name is left unchanged if two files would otherwise end up with the same name.
    """
    stripped = [RESUBMISSION_NUMBER.sub("", name, count=1) or name for name in names]
    counts = Counter(stripped)
    return [new if counts[new] == 1 else old for old, new in zip(names, stripped, strict=True)]
