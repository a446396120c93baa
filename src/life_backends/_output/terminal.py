"""A full-screen terminal that is always given back as it was found."""

import os
import shutil
import signal
from contextlib import ExitStack, suppress
from typing import Self, TextIO

from .._system.commands import IS_WINDOWS
from . import console

ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l"  # the other screen, no cursor, no wrapping
LEAVE = "\x1b[?7h\x1b[?25h\x1b[?1049l"
HOME, CLEAR_LINE, CLEAR_BELOW = "\x1b[H", "\x1b[K", "\x1b[J"


class Screen:
    """Inside its `with` block, the terminal shows only our frames and gives us single keys."""

    def __init__(self, output: TextIO) -> None:
        self._output = output
        self._cleanup, self._taken = ExitStack(), ExitStack()
        self.unicode = "utf" in output.encoding.lower()

    def __enter__(self) -> Self:
        if hasattr(signal, "SIGTSTP"):
            old_handler = signal.signal(signal.SIGTSTP, self._suspend)
            self._cleanup.callback(signal.signal, signal.SIGTSTP, old_handler)
        self._cleanup.callback(self._give_back)
        self._take()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def _take(self) -> None:
        self._read_key = self._taken.enter_context(console.taken(self._output.fileno()))
        os.write(self._output.fileno(), ENTER.encode())

    def _give_back(self) -> None:
        with self._taken, suppress(OSError):  # the terminal may have been closed
            os.write(self._output.fileno(), LEAVE.encode())

    def _suspend(self, *signal_and_frame: object) -> None:
        """Ctrl-Z: the shell gets a usable terminal until the job is resumed."""
        self._give_back()
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, self._suspend)
        self._take()

    def size(self) -> tuple[int, int]:
        columns, lines = (
            shutil.get_terminal_size()
            if IS_WINDOWS
            else os.get_terminal_size(self._output.fileno())
        )
        return columns or 80, lines or 24

    def draw(self, lines: list[str]) -> None:
        """Overwrites the last frame in one go. Clearing first is what makes a screen flicker."""
        columns, _ = self.size()
        # On a full line, clearing the rest would take the last character too.
        drawn = [line + CLEAR_LINE if len(line) < columns else line[:columns] for line in lines]
        below = CLEAR_BELOW if len(lines[-1]) < columns else ""
        self._output.write(HOME + "\r\n".join(drawn) + below)
        self._output.flush()

    def key(self, seconds: float) -> str:
        """The next key pressed within this time, if any."""
        return self._read_key(max(seconds, 0))
