"""Makes a backend of a program in any language, which reads a grid and prints a later one."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from .._core.backend import Backend, subclass_with
from .._core.game import Game
from .._core.grid import Cells, Size
from .._system.errors import (
    BackendError,
    LifeError,
    MissingResource,
    Unavailable,
    Unsupported,
    short_repr,
)
from .._system.programs import (
    IS_WINDOWS,
    Command,
    error_for_exit_status,
    refusal,
    run_command,
    split_command,
)
from .._system.scratch import original_folder, own_scratch
from .base import ArrayBackend, SelfTimed, call_timed
from .grid_text import PLACEHOLDER, GridFormat, filled
from .named_files import command_in_copy

OUR_FORMAT = GridFormat(header="{width} {height} {generations} {rule} {boundary}")
FILES = {"input": "input.txt", "output": "output.txt"}  # in a scratch folder
UNSUPPORTED_STATUS, NOT_STARTED_STATUSES = 3, (126, 127)
# On Windows, C's abort() gives the same status.
ABORTED = re.compile(rb"Assertion failed|terminate called|requested the Runtime to terminate")
MPI_LAUNCHER = re.compile(r"mpi(exec|run)\b")
MAX_THROUGH_A_LAUNCHER = 1 << 15  # MPICH's gives up as soon as a rank's pipe is full


class Request(NamedTuple):
    """One question to a program."""

    cells: Cells
    generations: int
    game: Game
    threads: int = 1

    @property
    def size(self) -> Size:
        return Size.of(self.cells)

    @property
    def values(self) -> dict[str, object]:
        """What a command or a header may name."""
        return {
            **self.size._asdict(),
            **self.game._asdict(),
            "generations": self.generations,
            "threads": self.threads,
            "population": int(self.cells.sum()),
        }


class Program(NamedTuple):
    """How a program is started, what it reads and what it prints."""

    command: Command
    input: GridFormat = OUR_FORMAT
    output: GridFormat = GridFormat()

    def is_told(self, name: str) -> bool:
        line = self.command if isinstance(self.command, str) else ""
        return name in PLACEHOLDER.findall(f"{line}\n{self.input.header}")

    @property
    def follows_our_protocol(self) -> bool:
        """Then it may decline a request, be asked for no generations, and answer many at once."""
        return self.input == OUR_FORMAT and not any(map(self.is_told, FILES))

    def command_for(self, request: Request) -> Command:
        if isinstance(self.command, str):
            return filled(self.command, request.values | FILES)
        return tuple(filled(word, {"threads": request.threads}) for word in self.command)

    def require_a_launcher_that_works(self, threads: int) -> None:
        """If mpiexec refuses its flags, or to run as root, that is no fault of the program's."""
        words = filled(str(self.command), {"threads": threads}).split(" ")
        if places := _mpi_launch_in(words):
            done = run_command(" ".join([*words[places], "true"]), b"")
            if done.returncode:
                raise refusal(Path(words[places.start]).name, done.stderr)

    def launch(self, requests: list[Request]) -> subprocess.CompletedProcess[bytes]:
        """If it answers in a file, that is given as its standard output."""
        text = "".join(self.input.text_of(one.cells, one.values) for one in requests).encode()
        if self.is_told("input"):
            _remove(FILES["input"]).write_bytes(text)
        answer = _remove(FILES["output"]) if self.is_told("output") else None
        done = _run(self.command_for(requests[0]), text, is_piped=not self.is_told("input"))
        if answer:
            done.stdout = answer.read_bytes() if answer.is_file() else b""
        if own_scratch():  # it is being checked, and a verdict may show this
            sys.stderr.buffer.write(done.stderr)
            sys.stderr.flush()
        return done

    def answer(self, request: Request) -> Cells:
        done = self.launch([request])
        status, is_ours = done.returncode, self.follows_our_protocol
        if is_ours and status == UNSUPPORTED_STATUS and not ABORTED.search(done.stderr):
            raise Unsupported(
                f"the program does not support {request.game.rule} with the "
                f"{request.game.boundary} boundary at {request.size} (exit status 3)"
            )
        if not status:
            return self.output.last_grid_in(done.stdout, request.size)
        was_started = is_ours or status not in NOT_STARTED_STATUSES
        backend_error = error_for_exit_status(
            status, done.stderr, BackendError if was_started else MissingResource
        )
        if is_ours or backend_error.signal or done.stderr:
            raise backend_error
        try:  # `void main` ends with any status
            return self.output.last_grid_in(done.stdout, request.size)
        except BackendError:
            raise error_for_exit_status(status, done.stdout[-1000:]) from None

    def answers(self, requests: list[Request]) -> list[Cells]:
        """In one launch. It may stop at a request that it declines, or after the first."""
        done = self.launch(requests)
        if done.returncode not in (0, UNSUPPORTED_STATUS):
            return []
        return list(self.output.grids_in(done.stdout, (request.size for request in requests)))


class ProgramBackend(ArrayBackend, SelfTimed):
    """Starts the program and sends it the whole grid, for each call."""

    program: Program
    bytes_per_cell = 8
    call_seconds = 10

    @classmethod
    def describe(cls) -> str:
        return cls.program.command if isinstance(cls.program.command, str) else "a program"

    def advance(self, generations: int) -> None:
        if not self.program.is_told("generations"):
            for _ in range(generations):
                self.array = self._after(1)
        elif not generations and self.idle_generations:
            self._after(self.idle_generations)  # only to be timed
        else:
            self.array = self._after(generations)

    def _after(self, generations: int) -> Cells:
        game = Game(self.rule, self.boundary)
        return self.program.answer(Request(self.array, generations, game, self.threads))


def backend_of(program: Program) -> type[Backend]:
    # A course seldom says what no generations should give, so its start-up is timed with one.
    must_play = program.is_told("generations") and not program.follows_our_protocol
    return subclass_with(ProgramBackend, program=program, idle_generations=int(must_play))


def program_named(command: str) -> Program:
    """What follows `exec:`."""
    try:
        words = split_command(command)
    except ValueError as error:
        raise LifeError(f"cannot read the command {short_repr(command)}: {error}") from None
    if not words:
        raise LifeError("exec: needs a command after it, such as exec:./life")
    if original := original_folder():
        words = command_in_copy(words, original)
    program = shutil.which(words[0]) or shutil.which(f"{words[0]}.exe")
    if not program:
        raise Unavailable(
            f"there is no executable program {short_repr(words[0])}; "
            "build it first, and write ./NAME for one in this folder"
        )
    if IS_WINDOWS:  # by itself it finds no .bat or .cmd, and looks in our own folder first
        words[0] = os.path.normpath(program)
    return Program(tuple(words))


def _remove(name: str) -> Path:
    """It may be a link, or hold the last answer."""
    (path := Path(name)).unlink(missing_ok=True)
    return path


def _run(command: Command, text: bytes, is_piped: bool) -> subprocess.CompletedProcess[bytes]:
    """Under an MPI launcher, the ranks get a long text from a file as their standard input."""
    is_for_shell = isinstance(command, str)
    words = command.split(" ") if isinstance(command, str) else list(command)
    if len(text) <= MAX_THROUGH_A_LAUNCHER or not (launch := _mpi_launch_in(words)):
        return call_timed(run_command, command, text if is_piped else b"")
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(text)
        # A rank on another machine has no such file, and no need of it.
        redirect = ["sh", "-c", '[ -r "$0" ] && exec < "$0"; exec "$@"', file.name]
        words[launch.stop : launch.stop] = map(shlex.quote, redirect) if is_for_shell else redirect
        line = re.sub(rf"<\s*{FILES['input']}", "", " ".join(words))
        return call_timed(run_command, line if is_for_shell else tuple(words), b"")


def _mpi_launch_in(words: list[str]) -> slice | None:
    """The launcher with its flags, up to the program that it starts."""
    launchers = [at for at, word in enumerate(words) if MPI_LAUNCHER.match(Path(word).name)]
    if IS_WINDOWS or not launchers:
        return None
    later = range(launchers[0] + 1, len(words))
    return next((slice(launchers[0], at) for at in later if shutil.which(words[at])), None)
