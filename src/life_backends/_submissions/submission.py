"""From the paths on a command line to submissions, each under a name that tells it apart."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .._system.errors import LifeError
from .loading.sources import SUFFIXES

NOT_THEIR_WORK = {"__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini"}
NOT_THEIR_CODE = {"build", "env", "node_modules", "site-packages", "test", "tests", "venv"}
MOST_SUBMISSIONS, MOST_FILES = 5000, 200


@dataclass(frozen=True)
class Submission:
    """One person's work: a file, a folder or a program."""

    name: str
    given: str
    """How to name it on a command line."""
    path: Path | None = None
    """None for a program."""
    chosen: str | None = None
    """The NAME of FILE:NAME."""

    @property
    def folder(self) -> Path:
        assert self.path
        return self.path if self.path.is_dir() else self.path.parent

    def files(self) -> list[Path]:
        """From its folder. Tests may hold a step to compare with, so they count only if alone."""
        assert self.path
        if not self.path.is_dir():
            if not self.path.is_file() or self.path.suffix.lower() not in SUFFIXES:
                raise LifeError("it is not a .py or .ipynb file; check a program with exec:COMMAND")
            return [Path(self.path.name)]
        found = []
        for folder, subfolders, names in os.walk(self.path):
            subfolders[:] = [name for name in subfolders if _could_be_code(name)]
            found += [Path(folder, name) for name in names if _could_be_work(name)]
        files = sorted(file for file in found if file.suffix.lower() in SUFFIXES and file.is_file())
        files = [file for file in files if _could_be_code(file.name)] or files
        if not files:
            raise LifeError("the folder has no .py or .ipynb file")
        if len(files) > MOST_FILES:
            raise LifeError(
                f"the folder has {len(files)} files of Python; the limit is {MOST_FILES}"
            )
        return [file.relative_to(self.path) for file in files]

    def spelling_of(self, file: Path) -> str:
        """How to name one of its files on a command line."""
        given = self.given.removesuffix(f":{self.chosen}")
        if self.folder / file == self.path:
            return given
        folder = Path(given) if self.folder == self.path else Path(given).parent
        return str(folder / file)


def submissions_at(
    paths: Sequence[str], outputs: Collection[Path] = (), taken_names: Collection[str] = ()
) -> list[Submission]:
    """`outputs` are our own files, which are no submissions even if they lie among them."""
    ours = {output.resolve() for output in outputs}
    found = {s.given: s for given in paths for s in _submissions_at(given, ours)}.values()
    counts = Counter([*taken_names, *(submission.name for submission in found)])
    return [
        replace(submission, name=_longer_name(submission, taken_names))
        if counts[submission.name] > 1
        else submission
        for submission in found
    ]


def _longer_name(submission: Submission, taken_names: Collection[str]) -> str:
    return (
        f"{submission.given} (as a path)" if submission.given in taken_names else submission.given
    )


def _submissions_at(given: str, ours: set[Path]) -> list[Submission]:
    if given.startswith("exec:"):
        return [Submission(given, given)]
    path = _absolute(given)
    if given and path.is_dir():
        return _class_in(given, path, ours)
    if given and path.exists():
        if path.suffix.lower() not in SUFFIXES:
            raise LifeError(
                f"{given} is not a .py or .ipynb file; for a program, write exec:COMMAND"
            )
        return [Submission(given, given, path)]
    file, _, chosen = given.rpartition(":")
    if file and chosen and _absolute(file).is_dir():
        everyone = _class_in(file, _absolute(file), ours)
        return [replace(one, given=f"{one.given}:{chosen}", chosen=chosen) for one in everyone]
    if file and chosen and _absolute(file).exists():
        return [Submission(given, given, _absolute(file), chosen)]
    raise LifeError(f"there is no file or folder {given}; a backend's name needs -b in front")


def _class_in(given: str, folder: Path, ours: set[Path]) -> list[Submission]:
    entries = sorted(entry for entry in folder.iterdir() if _could_be_work(entry.name))
    entries = [entry for entry in entries if Path(os.path.realpath(entry)) not in ours]
    if not entries:
        raise LifeError(f"the folder {given} has no submissions in it")
    if len(entries) > MOST_SUBMISSIONS:
        raise LifeError(f"{given} has {len(entries):,} entries; the limit is {MOST_SUBMISSIONS:,}")
    return [Submission(entry.name, str(Path(given, entry.name)), entry) for entry in entries]


def _absolute(given: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(given)))  # noqa: PTH100, PTH111


def _could_be_work(name: str) -> bool:
    return not name.startswith(".") and name not in NOT_THEIR_WORK


def _could_be_code(name: str) -> bool:
    is_test = name.startswith("test_") or name.endswith(("_test.py", "_tests.py"))
    return _could_be_work(name) and name not in (*NOT_THEIR_CODE, "setup.py") and not is_test
