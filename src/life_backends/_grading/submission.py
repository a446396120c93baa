"""One person's work, and which of its files are their code."""

import os
from dataclasses import dataclass
from pathlib import Path

from .._discovery.project import Project, is_python
from .._system.errors import LifeError
from .._system.scratch import Workspace, leads_outside
from .assignment import Assignment
from .students import Student
from .uploads import could_be_work

NOT_THEIR_CODE = {"build", "env", "node_modules", "site-packages", "test", "tests", "venv"}
MAX_FILES = 200


@dataclass(frozen=True)
class Submission:
    """A file, a folder or a program."""

    name: str
    origin: str
    """Where it came from, as that is named on a command line."""
    path: Path | None = None
    """None for a program."""
    chosen: str | None = None
    """The NAME of FILE:NAME."""
    assignment: Assignment | None = None
    student: Student | None = None
    """Only a copy of ours has one."""
    refusal: str = ""
    """Why no copy could be made."""
    damage: tuple[str, ...] = ()
    """Why any zips beside its code could not be unpacked."""
    is_in_a_class: bool = False
    """If so, the files beside it are other people's."""
    unpacked_in: Path | None = None
    """For a copy of ours, the folder that holds all of it. Its code may be in a subfolder."""
    outside_links: tuple[str, ...] = ()
    """The links that are ignored because they lead out of the submission."""

    @property
    def folder(self) -> Path:
        assert self.path
        return self.path if self.path.is_dir() else self.path.parent

    @property
    def workspace(self) -> Workspace:
        if self.unpacked_in:
            return Workspace(self.folder, private_root=self.unpacked_in)
        return Workspace(self.folder, named=tuple(self.files()))

    @property
    def is_a_copy(self) -> bool:
        return self.student is not None

    def all_files(self) -> list[Path]:
        """From its folder, and in any language."""
        assert self.path
        if not self.path.is_dir():
            return [Path(self.path.name)] if self.path.is_file() else []
        found = []
        for folder, subfolders, names in os.walk(self.path):
            subfolders[:] = [name for name in subfolders if _could_be_code(name)]
            found += [Path(folder, name) for name in names if could_be_work(name)]
        own = (file for file in found if not leads_outside(file, self.path) and file.is_file())
        return sorted(file.relative_to(self.path) for file in own)

    def files(self) -> list[Path]:
        """Its own Python. Tests may hold a step to compare with, so they count only if alone."""
        if self.assignment and self.assignment.step:
            if not (self.folder / (file := Path(self.assignment.step[0]))).is_file():
                raise LifeError(f"it has no file {file}")
            return [file]
        files = [file for file in self.all_files() if is_python(file) and self.wrote(file)]
        files = [file for file in files if _could_be_code(file.name)] or files
        if not files:
            raise LifeError("it has no .py or .ipynb file")
        if len(files) > MAX_FILES:
            raise LifeError(f"it has {len(files)} files of Python; the limit is {MAX_FILES}")
        return files

    def wrote(self, file: Path) -> bool:
        """False for a classmate's file, for starter code, and for the teacher's."""
        if self.is_in_a_class and self.path and self.path.is_file():
            return self.folder / file == self.path
        if not self.assignment or (self.assignment.step and file == self.assignment.step[0]):
            return True
        return not self.assignment.is_given(file)

    def python_project(self) -> Project:
        """Describe the Python files for discovery. Raise LifeError if there are none."""
        assert self.path
        files, own_files = tuple(self.files()), None
        if self.is_in_a_class and self.path.is_file():
            own_files = frozenset(files)
        elif self.assignment:
            present = (path.relative_to(self.folder) for path in self.folder.rglob("*"))
            own_files = frozenset(filter(self.wrote, present))
        return Project(
            self.name,
            self.origin,
            self.path,
            self.workspace,
            files,
            own_files,
            self.chosen,
            self.is_a_copy,
        )


def _could_be_code(name: str) -> bool:
    is_test = name.startswith("test_") or name.endswith(("_test.py", "_tests.py"))
    return could_be_work(name) and name not in (*NOT_THEIR_CODE, "setup.py") and not is_test
