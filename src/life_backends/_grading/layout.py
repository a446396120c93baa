"""Rearranges the temporary copy of a submission, so that the assignment's commands work in it.

Students wrap their work in extra folders, misname their files, and hand in old executables. The
functions here change only the copy, never the files that the student handed in.
"""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from .._system.errors import LifeError, join_words, short_repr
from .code_files import is_compiled, is_makefile, is_source, language_of, list_code, list_files

if TYPE_CHECKING:
    from .assignment import Assignment

MAX_FILES_SHOWN = 5


def arrange(copy: Path, assignment: Assignment | None) -> Path:
    """Prepare the copy of a submission for building, and return the folder to run its code in.

    With an assignment, this also deletes stale compiled files and starter code, adds the teacher's
    files, and renames a misnamed source file to the name in the assignment's commands.

    Raises:
        LifeError: If the student wrote no code, or it is unclear which folder holds the code.
    """
    if not assignment:
        return _find_code_root(copy, "")
    if assignment.build:  # or else `make` could keep an executable built from older source
        for file in filter(is_compiled, list_files(copy)):
            file.unlink()
    commands = _commands_with_makefiles(assignment, copy)
    root = _find_code_root(copy, commands)
    code = list_code(root, commands)
    student_code = [file for file in code if not assignment.provides(file.relative_to(root))]

    if all(map(is_makefile, student_code)):
        names = [short_repr(file.name) for file in list_files(copy)[:MAX_FILES_SHOWN]]
        contents = f", only {join_words(names)}" if names else ""
        raise LifeError(f"it has no code of its own{contents}")
    entries = sorted({file.relative_to(root).parts[0] for file in student_code})
    if assignment.program and all(_is_extra_folder(root / name, commands) for name in entries):
        examples = join_words(map(short_repr, entries[:2]))
        raise LifeError(f"its code is in several folders, such as {examples}")

    for file in set(code) - set(student_code):  # or else *.c would build the starter code
        if language_of(file) and file.name not in assignment.commands:
            file.unlink()
    for name in assignment.files:
        _copy_over(assignment.path.parent / name, root / name)
    _rename_misnamed_sources(root, student_code, commands)
    return root


def _commands_with_makefiles(assignment: Assignment, copy: Path) -> str:
    """Return an assignment's build and run commands, plus the makefiles' text if they use make.

    Makefiles are taken from the teacher's files and from `copy`, the copy of a student's work.
    """
    if not re.search(r"\bmake\b", assignment.commands):
        return assignment.commands
    makefiles = filter(is_makefile, [*assignment.teacher_paths(), *list_files(copy)])
    texts = (file.read_text(errors="replace") for file in makefiles)
    return "\n".join([assignment.commands, *texts])


def _find_code_root(folder: Path, commands: str) -> Path:
    """Return the innermost folder, at or below `folder`, that holds all of a student's code.

    Students often zip their work inside extra folders. The search does not enter a folder, such as
    src/, that is named in `commands`, the shell commands that build and run the code.
    """
    code = list_code(folder, commands)
    while len(entries := {folder / file.relative_to(folder).parts[0] for file in code}) == 1:
        if not _is_extra_folder(inner := entries.pop(), commands):
            break
        folder = inner
    return folder


def _is_extra_folder(path: Path, commands: str) -> bool:
    """Return whether `path` is a folder that the build and run `commands` never refer to.

    For example, both `cc src/life.c` and `cd src` refer to the folder src.
    """
    name = re.escape(path.name)
    mention = rf"(?<![\w-])({name}/|(cd|-C|-cp|-sourcepath|find) +(\./)?{name}(?![\w.-]))"
    return path.is_dir() and not re.search(mention, commands)


def _rename_misnamed_sources(root: Path, student_code: list[Path], commands: str) -> None:
    """Rename a student's source file to the name that the build and run `commands` expect.

    For example, if the commands name life.c and the only C file is game.c, game.c becomes life.c.
    """
    names = {name for name in re.findall(r"\w[\w./-]*\.\w+", commands) if ".." not in name}
    expected = [root / name for name in sorted(names) if is_source(Path(name))]
    # A makefile may refer to a source file only by the name of its object file.
    unmentioned = [
        file for file in student_code if file not in expected and f"{file.stem}.o" not in names
    ]
    for suffix in sorted({file.suffix for file in expected}):
        missing = [file for file in expected if file.suffix == suffix and not file.exists()]
        if len(missing) != 1 or not missing[0].parent.is_dir():
            continue
        candidates = [file for file in unmentioned if file.exists()]
        if substitute := _find_substitute(missing[0], candidates):
            substitute.rename(missing[0])


def _find_substitute(missing: Path, candidates: list[Path]) -> Path | None:
    """Return the candidate that is evidently the source file `missing` under another name.

    The best match has the same name in another letter case. The next best has the same suffix, and
    the last resort is the same language. Return None if there is no match, or a tie.
    """
    wanted = language_of(missing)
    languages = {file: language.name for file in candidates if (language := language_of(file))}
    matches = (
        [file for file in candidates if file.name.lower() == missing.name.lower()]
        or [file for file in candidates if file.suffix.lower() == missing.suffix.lower()]
        or [file for file in languages if wanted and languages[file] == wanted.name]
    )
    return matches[0] if len(matches) == 1 else None


def _copy_over(source: Path, destination: Path) -> None:
    """Copy a file or a folder, replacing any files of the same names."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, destination, copy_function=shutil.copy, dirs_exist_ok=True)
    else:
        shutil.copy(source, destination)
