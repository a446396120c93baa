"""Makes a backend of a program in any language, which reads a grid and prints a later one."""

import copy
import re
import shlex
import shutil
import subprocess
from functools import partial
from typing import Self

import numpy as np

from .._spec.game import Boundary
from .._spec.grid import Cells, Grid, Packed, pack
from .._spec.rule import Rule
from .._system.errors import BackendFault, LifeError, Unavailable, Unsupported, WrongOutput, quoted
from .._system.worker import exit_fault
from .base import Backend
from .traits import Traits, bytes_per_cell

UNSUPPORTED_STATUS = 3
GRID_ROW = re.compile(rb"[.*]+")


class ProgramBackend(Backend):
    """A colony in an array, which is sent to a user's program for each call."""

    def __init__(
        self, start: Grid, rule: Rule, boundary: Boundary, threads: int, command: list[str]
    ) -> None:
        self._command = command
        super().__init__(start, rule, boundary, threads)

    def load(self, start: Grid) -> None:
        self._cells = start.to_array()

    def advance(self, generations: int) -> None:
        header = f"{self.width} {self.height} {generations} {self.rule} {self.boundary}\n"
        picture = np.full((self.height, self.width + 1), ord("\n"), np.uint8)
        picture[:, :-1] = np.where(self._cells, np.uint8(ord("*")), np.uint8(ord(".")))
        try:
            done = subprocess.run(
                self._command, input=header.encode() + picture.tobytes(), capture_output=True
            )
        except OSError as error:
            raise Unavailable(f"cannot start {self._command[0]}: {error.strerror}") from None
        if done.returncode == UNSUPPORTED_STATUS:
            raise Unsupported(
                f"the program does not support {self.rule} with the {self.boundary} boundary "
                f"at {self.width}x{self.height} (exit status 3)"
            )
        if done.returncode:
            raise exit_fault(done.returncode, done.stderr)
        self._cells = self._parse(done.stdout)

    def _parse(self, output: bytes) -> Cells:
        """A line with anything but . and * in it is passed over."""
        lines = [line.strip() for line in output.splitlines()]
        rows = [line for line in lines if GRID_ROW.fullmatch(line)]
        if not rows:
            first = next((line.decode(errors="replace") for line in lines if line), None)
            found = f"its output began {quoted(first)}" if first else "it printed nothing"
            raise BackendFault(f"exited with status 0 without a grid of . and *; {found}")
        widths = sorted({len(row) for row in rows})
        if widths != [self.width] or len(rows) != self.height:
            problem = (
                f"printed the wrong shape: {len(rows)} rows of {' or '.join(map(str, widths[:3]))} "
                f"cells for {self.height} rows of {self.width}"
            )
            if others := [line for line in lines if line and not GRID_ROW.fullmatch(line)]:
                problem += f", leaving out {quoted(others[0].decode(errors='replace'))}"
            raise WrongOutput(problem)
        live = np.frombuffer(b"".join(rows), np.uint8) == ord("*")
        return live.view(np.uint8).reshape(self.height, self.width)  # type: ignore[no-any-return]

    def rows(self, top: int, bottom: int) -> Packed:
        return pack(self._cells[top:bottom])

    def copy(self) -> Self:
        return copy.copy(self)  # the array is replaced and never changed


def traits(command: str) -> Traits:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise LifeError(f"cannot read the command {quoted(command)}: {error}") from None
    if not words:
        raise LifeError("exec: needs a command after it, such as exec:./life")
    if not shutil.which(words[0]):
        raise Unavailable(
            f"there is no executable program {quoted(words[0])}; "
            "build it first, and write ./NAME for one in this folder"
        )
    return Traits(
        partial(ProgramBackend, command=words),
        "a program",
        bytes_per_cell(8),
        boundaries=("dead", "torus"),
        call_seconds=10,  # every call starts the program and sends it the whole grid
        copies_are_free=True,
        plays_in_process=False,
    )
