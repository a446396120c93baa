"""Makes a backend of a program in any language, which reads a grid and prints a later one."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..._spec.game import Game
from ..._spec.grid import Cells
from ..._system.errors import BackendFault, LifeError, Unavailable, Unsupported, WrongOutput, quoted
from ..._system.programs import IS_WINDOWS, exit_fault, split_command
from ..._system.scratch import own_scratch
from ..base import Backend, configured
from .base import ArrayBackend

UNSUPPORTED_STATUS = 3
# On Windows, C's abort() gives the same status.
ABORTED = re.compile(rb"Assertion failed|terminate called|requested the Runtime to terminate")
AS_MARKS = bytes.maketrans(b"\0\1", b".*")
GRID_ROW = re.compile(rb"[.*]+")
MPI_LAUNCHER = re.compile(r"mpi(exec|run)\b")
MOST_THROUGH_A_LAUNCHER = 1 << 15  # MPICH's gives up as soon as a rank's pipe is full


class Request(NamedTuple):
    """One question to a program."""

    cells: Cells
    generations: int
    game: Game


class ProgramBackend(ArrayBackend):
    """Starts the program and sends it the whole grid, for each call."""

    command: list[str]
    bytes_per_cell = 8
    call_seconds = 10

    @classmethod
    def describe(cls) -> str:
        return "a program"

    def advance(self, generations: int) -> None:
        game = Game(self.rule, self.boundary)
        done = _launch(self.command, [Request(self.array, generations, game)])
        if done.returncode == UNSUPPORTED_STATUS and not ABORTED.search(done.stderr):
            raise Unsupported(
                f"the program does not support {self.rule} with the {self.boundary} boundary "
                f"at {self.width}x{self.height} (exit status 3)"
            )
        if done.returncode:
            raise exit_fault(done.returncode, done.stderr)
        self.array = _parse(done.stdout, self.width, self.height)

    @classmethod
    def play_many(cls, requests: list[Request]) -> list[Cells]:
        """In one launch. It may stop at a request that it declines, or after the first."""
        done, answers, top = _launch(cls.command, requests), [], 0
        if done.returncode in (0, UNSUPPORTED_STATUS):
            rows = [line for line in map(bytes.strip, done.stdout.splitlines()) if _is_row(line)]
            with suppress(BackendFault):
                for height, width in (request.cells.shape for request in requests):
                    answers.append(_parse(b"\n".join(rows[top : top + height]), width, height))
                    top += height
        return answers


def backend_of(command: str) -> type[Backend]:
    try:
        words = split_command(command)
    except ValueError as error:
        raise LifeError(f"cannot read the command {quoted(command)}: {error}") from None
    if not words:
        raise LifeError("exec: needs a command after it, such as exec:./life")
    program = shutil.which(words[0]) or shutil.which(f"{words[0]}.exe")
    if not program:
        raise Unavailable(
            f"there is no executable program {quoted(words[0])}; "
            "build it first, and write ./NAME for one in this folder"
        )
    if IS_WINDOWS:  # by itself it finds no .bat or .cmd, and looks in our own folder first
        words[0] = os.path.normpath(program)
    return configured(ProgramBackend, command=words)


def _launch(command: list[str], requests: list[Request]) -> subprocess.CompletedProcess[bytes]:
    lines = []
    for cells, generations, game in requests:
        height, width = cells.shape
        lines.append(f"{width} {height} {generations} {game.rule} {game.boundary}".encode())
        lines += [row.tobytes().translate(AS_MARKS) for row in cells]
    try:
        done = _run(command, b"\n".join([*lines, b""]))
    except OSError as error:
        raise Unavailable(f"cannot start {command[0]}: {error.strerror}") from None
    if own_scratch():  # it is being checked, and a verdict may show this
        sys.stderr.buffer.write(done.stderr)
        sys.stderr.flush()
    return done


def _run(command: list[str], text: bytes) -> subprocess.CompletedProcess[bytes]:
    """Under an MPI launcher, the ranks get a long text from a file as their standard input."""
    is_launcher = MPI_LAUNCHER.match(Path(command[0]).name) and not IS_WINDOWS
    programs = [at for at, word in enumerate(command) if is_launcher and at and shutil.which(word)]
    if len(text) <= MOST_THROUGH_A_LAUNCHER or not programs:
        return subprocess.run(command, input=text, capture_output=True)
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(text)
        # A rank on another machine has no such file, and no need of it.
        redirect = ["sh", "-c", '[ -r "$0" ] && exec < "$0"; exec "$@"', file.name]
        command = [*command[: programs[0]], *redirect, *command[programs[0] :]]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)


def _is_row(line: bytes) -> bool:
    return bool(GRID_ROW.fullmatch(line))


def _parse(output: bytes, width: int, height: int) -> Cells:
    """A line with anything but . and * in it is passed over."""
    lines = [line.strip() for line in output.splitlines()]
    rows = [line for line in lines if _is_row(line)]
    others = (line for line in lines if line and not _is_row(line))
    other = next(others, b"").decode(errors="replace")
    if not rows:
        found = f"its output began {quoted(other)}" if other else "it printed nothing"
        raise BackendFault(f"exited with status 0 without a grid of . and *; {found}")
    widths = sorted({len(row) for row in rows})
    if widths != [width] or len(rows) != height:
        left_out = f", leaving out {quoted(other)}" if other else ""
        raise WrongOutput(
            f"printed the wrong shape: {len(rows)} rows of {' or '.join(map(str, widths[:3]))} "
            f"cells for {height} rows of {width}{left_out}"
        )
    live = np.frombuffer(b"".join(rows), np.uint8) == ord("*")
    return live.view(np.uint8).reshape(height, width)  # type: ignore[no-any-return]
