"""Arranges our copy of a submission as the assignment expects it."""

import re
import shutil
from pathlib import Path

from ..._system.errors import LifeError, listed, quoted
from ..loading.sources import SUFFIXES
from .assignment import Assignment
from .languages import LANGUAGES

NOT_CODE = {
    *(".doc", ".docx", ".html", ".md", ".odt", ".pages", ".pdf", ".pptx", ".rtf", ".tex", ".txt"),
    *(".csv", ".gif", ".jpeg", ".jpg", ".mov", ".mp4", ".png", ".svg", ".xlsx"),
    *(".7z", ".gz", ".rar", ".tar", ".tgz", ".zip"),
}
BUILT_SUFFIXES = {".class", ".exe", ".o", ".obj"}
BUILT_SIGNATURES = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # Linux, and two of macOS
MOST_NAMED = 5


def laid_out(copy: Path, assignment: Assignment | None) -> Path:
    """The folder within the copy in which its code is to be run."""
    if not assignment:
        return _top_of_its_code(copy, "")
    if assignment.build:  # or `make` could keep a program that is not of this source
        for file in filter(_was_built, _files_in(copy)):
            file.unlink()
    commands = "\n".join([assignment.commands, *_makefiles_of(assignment)])
    folder = _top_of_its_code(copy, commands)
    own = [file for file in _code_in(folder) if not assignment.is_given(file.relative_to(folder))]
    if not own:
        names = [quoted(file.name) for file in _files_in(copy)[:MOST_NAMED]]
        raise LifeError(f"it has no code of its own{f', only {listed(names)}' if names else ''}")
    places = sorted({file.relative_to(folder).parts[0] for file in own})
    if assignment.program and all(_is_unnamed_folder(folder / name, commands) for name in places):
        raise LifeError(
            f"its code is in several folders, such as {listed(map(quoted, places[:2]))}"
        )
    for name in assignment.files:
        _copy_over(assignment.path.parent / name, folder / name)
    _give_the_names_that_are_asked_for(folder, own, commands)
    return folder


def _top_of_its_code(folder: Path, commands: str) -> Path:
    """People zip the folder that holds their work, or the one around that."""
    code = _code_in(folder)
    while len(places := {folder / file.relative_to(folder).parts[0] for file in code}) == 1:
        if not _is_unnamed_folder(inner := places.pop(), commands):
            break
        folder = inner
    return folder


def _is_unnamed_folder(path: Path, commands: str) -> bool:
    name = re.escape(path.name)
    mention = rf"(?<![\w-])({name}/|(cd|-C|-cp|-sourcepath|find) +(\./)?{name}(?![\w.-]))"
    return path.is_dir() and not re.search(mention, commands)


def _give_the_names_that_are_asked_for(folder: Path, own: list[Path], commands: str) -> None:
    """If life.c is missing, and there is one other file of C, that is it."""
    names = {name for name in re.findall(r"\w[\w./-]*\.\w+", commands) if ".." not in name}
    asked = [folder / name for name in names if Path(name).suffix in (*LANGUAGES, *SUFFIXES)]
    for suffix in {file.suffix for file in asked}:
        missing = [file for file in asked if file.suffix == suffix and not file.exists()]
        others = [file for file in own if file.suffix.lower() == suffix and file not in asked]
        if len(missing) == 1:
            others = [f for f in others if f.name.lower() == missing[0].name.lower()] or others
            if len(others) == 1 and missing[0].parent.is_dir():
                others[0].rename(missing[0])


def _makefiles_of(assignment: Assignment) -> list[str]:
    files = [path for path in assignment.own_paths() if path.name.lower() == "makefile"]
    return [file.read_text(errors="replace") for file in files]


def _copy_over(original: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    if original.is_dir():
        shutil.copytree(original, place, copy_function=shutil.copy, dirs_exist_ok=True)
    else:
        shutil.copy(original, place)


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _code_in(folder: Path) -> list[Path]:
    return [
        file
        for file in _files_in(folder)
        if file.suffix.lower() not in NOT_CODE and file.name.upper() not in ("README", "LICENSE")
    ]


def _was_built(file: Path) -> bool:
    with file.open("rb") as content:
        return file.suffix.lower() in BUILT_SUFFIXES or content.read(4) in BUILT_SIGNATURES
