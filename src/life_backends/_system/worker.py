"""A child process that calls functions on request, so that a crash or a hang harms nothing else."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, Self, TypeVar

from . import messages
from .errors import BackendFault, Crashed, Hung, LifeError, one_line
from .process_group import ProcessGroup
from .programs import exit_fault, refusal
from .resources import in_bytes, memory_with_descendants

T = TypeVar("T")

# -P keeps a user's own random.py or numpy.py, in the working folder, out of our imports.
PYTHON = (sys.executable, "-P", "-m")
# A launcher such as mpiexec passes no open files on, so the child calls back. It uses TCP, since
# the path of a Unix socket may be too long, and shows a key, since anyone here could connect.
HOST = "127.0.0.1"
INVITATION = "LIFE_WORKER_INVITATION"  # unlike a command line, other users cannot read it
START_SECONDS = 60
CONFINED_BYTES = 2 << 30


class Worker:
    """Starts on the first call, and again after a crash. `command` is a launcher's, if any.

    A confined one works in a scratch folder, and is ended if it takes too much memory. That guards
    against accidents, and is no sandbox.
    """

    def __init__(
        self, command: Sequence[str] | None, environment: Mapping[str, str], is_confined: bool
    ) -> None:
        self._is_confined = is_confined
        self._command, self._environment = command, environment
        self._cleanup = ExitStack()
        self._connection: Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def is_running(self) -> bool:
        return self._connection is not None

    def close(self) -> None:
        self._connection = None
        self._cleanup.close()

    def call(self, function: Callable[..., T], *arguments: object, timeout: float) -> T:
        try:
            connection = self._connection or self._start()
            connection.send((function, arguments))
            self._await(connection.poll, timeout)
            error, result = connection.recv()
        except (EOFError, ConnectionError):
            crash = self._crash()
            self.close()
            raise crash from None
        except BaseException:
            self.close()
            raise
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    def _start(self) -> Connection:
        scratch = None
        if self._is_confined:
            scratch = self._cleanup.enter_context(
                tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            )
        group = self._cleanup.enter_context(closing(ProcessGroup()))
        self._stderr = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        key = secrets.token_hex(16)
        with Listener((HOST, 0), authkey=key.encode()) as listener:
            self._process = subprocess.Popen(
                self._command or (*PYTHON, __name__),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._stderr,
                env={**self._environment, INVITATION: f"{key} {listener.address[1]}"},
                **group.popen_options,
            )
            self._cleanup.callback(self._stop)
            self._connection = connection = self._cleanup.enter_context(self._meet(listener))
        group.adopt(connection.recv())
        if scratch:  # only now, so that a relative PYTHONPATH has been resolved
            self.call(os.chdir, scratch, timeout=START_SECONDS)
        return connection

    def _meet(self, listener: Listener) -> Connection:
        with ThreadPool(1) as thread:  # `accept` has no time limit, and the child may never call
            accepted = thread.apply_async(_accept_child, [listener])

            def has_called(seconds: float) -> bool:
                accepted.wait(seconds)
                return accepted.ready()

            try:
                self._await(has_called, START_SECONDS)
            except EOFError:
                if not self._command:
                    raise
                self._stderr.seek(0)
                raise refusal(Path(self._command[0]).name, self._stderr.read(4000)) from None
            return _without_delay(accepted.get())

    def _stop(self) -> None:
        """An idle child leaves when its connection closes, which lets it clean up."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.3)
        self._process.kill()
        self._process.wait()

    def _await(self, is_ready_within: Callable[[float], bool], timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not is_ready_within(0.1):
            if self._process.poll() is not None:
                raise EOFError
            if time.monotonic() > deadline:
                raise Hung(f"gave no answer within {timeout:.0f} s")
            if self._is_confined and memory_with_descendants(self._process.pid) > CONFINED_BYTES:
                raise Hung(f"took more than {in_bytes(CONFINED_BYTES)} of memory")

    def _crash(self) -> BackendFault:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        self._stderr.seek(max(0, self._stderr.seek(0, os.SEEK_END) - 2000))
        return exit_fault(self._process.returncode or 0, self._stderr.read(), Crashed)


def _accept_child(listener: Listener) -> Connection:
    while True:
        with suppress(AuthenticationError, EOFError, ConnectionError):  # it was someone else
            return listener.accept()


def _without_delay(connection: Connection) -> Connection:
    """Or each large message could wait 40 ms."""
    with socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as peer:
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def serve() -> None:
    messages.address_command_line()
    key, port = os.environ.pop(INVITATION).split()
    connection = _without_delay(Client((HOST, int(port)), authkey=key.encode()))
    with suppress(EOFError, ConnectionError):
        connection.send(os.getpid())
        while True:
            connection.send(_answer(*connection.recv()))


def _answer(function: Callable[..., Any], arguments: tuple[object, ...]) -> tuple[Any, Any]:
    try:
        return None, function(*arguments)
    except LifeError as error:
        return error, None
    except Exception as error:
        return BackendFault(f"raised {one_line(error)}"), None


if __name__ == "__main__":
    serve()
