"""A submission that an assignment builds and runs, as a backend."""

import os
import re
import subprocess
from dataclasses import dataclass

from .._core.backend import Adapter, Backend
from .._system.errors import Unavailable
from .._system.scratch import Workspace
from . import program
from .program import NOT_STARTED_STATUSES, Program

THREADS = 2  # for a check: enough to show a bad split of the rows, and the same on every machine


@dataclass(frozen=True)
class BuiltProgram(Adapter):
    """Its folder has what the build made."""

    label: str
    origin: str
    files: Workspace
    program: Program
    build: str

    @property
    def path(self) -> str:
        return self.origin

    @property
    def name(self) -> str:
        return self.label

    @property
    def workspace(self) -> Workspace:
        return self.files

    def backend(self) -> type[Backend]:
        return program.backend_of(self.program)


def build(built: BuiltProgram) -> str | None:
    """What the compiler said, if it failed. This is for a worker, which limits it."""
    os.chdir(built.files.folder)
    done = subprocess.run(built.build, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    said = done.stdout.decode(errors="replace").replace(f"{built.files.folder}{os.sep}", "").strip()
    # make passes the shell's status on in words.
    if done.returncode in NOT_STARTED_STATUSES or re.search(r"\] Error 127$", said):
        raise Unavailable(f"Its build needs a program that is not here: {said[-300:]}")
    if done.returncode:
        return said or f"It ended with status {done.returncode}."
    built.program.require_a_launcher_that_works(THREADS)
    return None
