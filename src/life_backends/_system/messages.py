"""Messages to the user, worded either for the command line or for a Python program."""

import os
import sys
from typing import TextIO

from .errors import escape_controls

_is_command_line = False


def address_command_line() -> None:
    """Record that the library is running as the `life` command, and not in a user's program.

    Later messages then name command-line flags, not Python arguments, and warnings go to stderr.
    """
    global _is_command_line
    _is_command_line = True


def advice(for_command: str, for_python: str) -> str:
    """Return `for_command` if running as the `life` command, and `for_python` otherwise."""
    return for_command if _is_command_line else for_python


def option(name: str, value: str) -> str:
    """Format an option as the user would type it: `--boundary plane` or `boundary="plane"`."""
    return advice(f"--{name} {value}", f'{name}="{value}"')


def note(message: str) -> None:
    """Show a warning: on stderr under the `life` command, and through `logging` otherwise."""
    if _is_command_line:
        try:
            print(f"life: {escape_controls(message)}", file=sys.stderr)
        except OSError:  # stderr is closed or full; the exit status must still be right
            discard_output(sys.stderr)
    else:
        import logging

        logging.getLogger("life_backends").warning("%s", escape_controls(message))


def discard_output(stream: TextIO) -> None:
    """Redirect a broken stream to the null device, so that flushing it at exit cannot fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
