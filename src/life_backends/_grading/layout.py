"""Arranges our copy of a submission as the assignment expects it."""

import re
import shutil
from pathlib import Path

from .._system.errors import LifeError, join_words, short_repr
from .assignment import Assignment
from .languages import is_source, language_of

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
MAX_NAMED = 5


def laid_out(copy: Path, assignment: Assignment | None) -> Path:
    """The folder within the copy in which its code is to be run."""
    if not assignment:
        return _top_of_its_code(copy, "")
    if assignment.build:  # or `make` could keep a program that is not of this source
        for file in filter(_was_built, _files_in(copy)):
            file.unlink()
    commands = _with_makefiles(assignment, copy)
    folder = _top_of_its_code(copy, commands)
    code = _code_in(folder, commands)
    own = [file for file in code if not assignment.is_given(file.relative_to(folder))]
    if all(map(_is_a_makefile, own)):
        names = [short_repr(file.name) for file in _files_in(copy)[:MAX_NAMED]]
        raise LifeError(
            f"it has no code of its own{f', only {join_words(names)}' if names else ''}"
        )
    places = sorted({file.relative_to(folder).parts[0] for file in own})
    if assignment.program and all(_is_unnamed_folder(folder / name, commands) for name in places):
        examples = join_words(map(short_repr, places[:2]))
        raise LifeError(f"its code is in several folders, such as {examples}")
    for file in set(code) - set(own):  # or *.c would build the starter code as the answer
        if language_of(file) and file.name not in assignment.commands:
            file.unlink()
    for name in assignment.files:
        _copy_over(assignment.path.parent / name, folder / name)
    _give_the_names_that_are_asked_for(folder, own, commands)
    return folder


def has_code(copy: Path) -> bool:
    return bool(_code_in(copy, ""))


def _with_makefiles(assignment: Assignment, copy: Path) -> str:
    """Its commands, and if they call make, the text of each makefile."""
    if not re.search(r"\bmake\b", assignment.commands):
        return assignment.commands
    makefiles = filter(_is_a_makefile, [*assignment.own_paths(), *_files_in(copy)])
    texts = (file.read_text(errors="replace") for file in makefiles)
    return "\n".join([assignment.commands, *texts])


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
    asked = [folder / name for name in sorted(names) if is_source(Path(name))]
    # A makefile may name a source only by its object file.
    unnamed = [file for file in own if file not in asked and f"{file.stem}.o" not in names]
    for suffix in sorted({file.suffix for file in asked}):
        missing = [file for file in asked if file.suffix == suffix and not file.exists()]
        if len(missing) != 1 or not missing[0].parent.is_dir():
            continue
        others = [file for file in unnamed if file.exists()]
        if meant := _meant_as(missing[0], others):
            meant.rename(missing[0])


def _meant_as(missing: Path, files: list[Path]) -> Path | None:
    """The only one with its name in any letter case, or else its suffix, or else its language."""
    language = language_of(missing)
    names = {file: other.name for file in files if (other := language_of(file))}
    likeliest = (
        [file for file in files if file.name.lower() == missing.name.lower()]
        or [file for file in files if file.suffix.lower() == missing.suffix.lower()]
        or [file for file in names if language and names[file] == language.name]
    )
    return likeliest[0] if len(likeliest) == 1 else None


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
    sources = list(filter(is_source, files))
    if not sources:
        return [file for file in files if file.suffix.lower() not in NOT_CODE]
    read = [name for tool, name in BUILD_FILES.items() if re.search(rf"\b{tool}\b", commands)]
    return [*sources, *(file for file in files if file.name.lower() in read)]


def _was_built(file: Path) -> bool:
    with file.open("rb") as content:
        return file.suffix.lower() in BUILT_SUFFIXES or content.read(4) in BUILT_SIGNATURES
