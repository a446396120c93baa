"""Standard output and standard error, which may be closed, full, or in any encoding."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TextIO

from .._system.messages import discard_output
from .._system.programs import IS_WINDOWS

UNENCODABLE = "backslashreplace"  # a question mark could make two names look alike


def prepare() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # started with it closed
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    sys.stdout.reconfigure(errors=UNENCODABLE)  # type: ignore[union-attr]


def is_closed_pipe(error: OSError) -> bool:
    if IS_WINDOWS and error.errno == errno.EINVAL:  # so its C library reports one
        return not (error.filename or getattr(error, "winerror", None))
    return isinstance(error, BrokenPipeError)


@contextmanager
def reader_may_leave() -> Iterator[None]:
    """A reader such as `head` ends the printing in this block, but not the command."""
    try:
        yield
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        discard_output(sys.stdout)


@contextmanager
def private_stdout() -> Iterator[TextIO]:
    """Standard output for us alone. What a backend prints, even from C, goes to standard error."""
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors=UNENCODABLE) as ours:
        os.dup2(2, 1)
        with redirect_stdout(sys.stderr):
            yield ours


def listen_to_keyboard() -> None:
    """Standard input may have brought the pattern, and from now on it is to bring keys."""
    if not sys.stdin.isatty():
        name = "CONIN$" if IS_WINDOWS else "/dev/tty"
        with suppress(OSError), open(name, "r+b", buffering=0) as keyboard:  # noqa: PTH123
            os.dup2(keyboard.fileno(), 0)
