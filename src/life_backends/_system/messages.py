"""Who reads our messages: someone at a command line, or the author of a Python program."""

import os
import sys
from typing import TextIO

from .errors import escape_controls

_is_command_line = False


def address_command_line() -> None:
    global _is_command_line
    _is_command_line = True


def advice(for_command: str, for_python: str) -> str:
    return for_command if _is_command_line else for_python


def option(name: str, value: str) -> str:
    """`--boundary plane`, or `boundary="plane"`."""
    return advice(f"--{name} {value}", f'{name}="{value}"')


def note(message: str) -> None:
    """Says it on standard error, unless a program has sent its log elsewhere."""
    if _is_command_line:
        try:
            print(f"life: {escape_controls(message)}", file=sys.stderr)
        except OSError:  # there is nowhere to say so, and the exit status must still be right
            discard_output(sys.stderr)
    else:
        import logging

        logging.getLogger("life_backends").warning("%s", escape_controls(message))


def discard_output(stream: TextIO) -> None:
    """What it still holds goes nowhere, or Python would try to write that again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
