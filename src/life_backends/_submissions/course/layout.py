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
BUILD_FILES = {
    "make": "makefile", "cmake": "cmakelists.txt", "cargo": "cargo.toml", "go": "go.mod",
    "mvn": "pom.xml", "gradle": "build.gradle", "ant": "build.xml", "npm": "package.json",
}  # fmt: skip
MOST_NAMED = 5


def laid_out(copy: Path, assignment: Assignment | None) -> Path:
    """The folder within the copy in which its code is to be run."""
    if not assignment:
        return _top_of_its_code(copy, "")
    if assignment.build:  # or `make` could keep a program that is not of this source
        for file in filter(_was_built, _files_in(copy)):
            file.unlink()
    makefiles = [
        path for path in (*assignment.own_paths(), *_files_in(copy)) if _is_a_makefile(path)
    ]
    uses_make = re.search(r"\bmake\b", assignment.commands)
    texts = [file.read_text(errors="replace") for file in makefiles if uses_make]
    commands = "\n".join([assignment.commands, *texts])
    folder = _top_of_its_code(copy, commands)
    code = _code_in(folder, commands)
    own = [file for file in code if not assignment.is_given(file.relative_to(folder))]
    if not set(own) - set(makefiles):
        names = [quoted(file.name) for file in _files_in(copy)[:MOST_NAMED]]
        raise LifeError(f"it has no code of its own{f', only {listed(names)}' if names else ''}")
    places = sorted({file.relative_to(folder).parts[0] for file in own})
    if assignment.program and all(_is_unnamed_folder(folder / name, commands) for name in places):
        raise LifeError(
            f"its code is in several folders, such as {listed(map(quoted, places[:2]))}"
        )
    for file in set(code) - set(own):  # or *.c would build the starter code as the answer
        if file.suffix.lower() in LANGUAGES and file.name not in assignment.commands:
            file.unlink()
    for name in assignment.files:
        _copy_over(assignment.path.parent / name, folder / name)
    _give_the_names_that_are_asked_for(folder, own, commands)
    return folder


def _top_of_its_code(folder: Path, commands: str) -> Path:
    """People zip the folder that holds their work, or the one around that."""
    code = _code_in(folder, commands)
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


def _is_a_makefile(path: Path) -> bool:
    return path.name.lower() == "makefile"


def _copy_over(original: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    if original.is_dir():
        shutil.copytree(original, place, copy_function=shutil.copy, dirs_exist_ok=True)
    else:
        shutil.copy(original, place)


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _code_in(folder: Path, commands: str) -> list[Path]:
    """Its source, and what its build tool reads. In a language that we do not know, far more."""
    files = _files_in(folder)
    sources = [file for file in files if file.suffix.lower() in (*LANGUAGES, *SUFFIXES)]
    if not sources:
        return [file for file in files if file.suffix.lower() not in NOT_CODE]
    read = [name for tool, name in BUILD_FILES.items() if re.search(rf"\b{tool}\b", commands)]
    return [*sources, *(file for file in files if file.name.lower() in read)]


def _was_built(file: Path) -> bool:
    with file.open("rb") as content:
        return file.suffix.lower() in BUILT_SUFFIXES or content.read(4) in BUILT_SIGNATURES
