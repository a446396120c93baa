"""Whose file is it? Canvas and Moodle say so in the names of what they export."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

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


def only_look_exported(entries: Collection[str], is_a_zip: bool) -> set[str]:
    """Canvas numbers each file, and has more than one student: hw_3_2026_ann.py is not its own."""
    matches = [match for match in map(CANVAS.fullmatch, entries) if match and match["number"]]
    files = {match.group("name", "id", "anonymous", "number") for match in matches}
    has_one_student = len({file[:-1] for file in files}) == 1 < len(matches) and not is_a_zip
    return (
        {match[0] for match in matches} if has_one_student or len(files) < len(matches) else set()
    )


def exported_as(entry: str, is_folder: bool) -> Owned | None:
    """None, unless Canvas or Moodle gave the entry its name."""
    if match := MOODLE.fullmatch(entry):
        return Owned(Student(match["name"], match["id"] or ""), "" if is_folder else match["file"])
    if not is_folder and (match := CANVAS.fullmatch(entry)):
        is_late = bool(match["late"] or match["is_late"])
        student = Student(match["name"] or match["anonymous"], match["id"] or "", is_late)
        return Owned(student, match["file"] or match["page"], is_from_canvas=True)
    return None


def as_uploaded(names: Sequence[str]) -> list[str]:
    """Canvas calls a second life.py life-1.py. If two would then clash, they keep their numbers."""
    plain = [UPLOADED_AGAIN.sub("", name, count=1) or name for name in names]
    counts = Counter(plain)
    return [new if counts[new] == 1 else old for old, new in zip(names, plain, strict=True)]
