"""A full-screen terminal that is always given back as it was found."""

import os
import signal
import sys
from contextlib import ExitStack, suppress
from typing import Self

from blessed import Terminal

ARROWS = {"KEY_UP": "up", "KEY_DOWN": "down", "KEY_LEFT": "left", "KEY_RIGHT": "right"}


class Screen:
    """Inside its `with` block, the terminal shows only our frames and gives us single keys."""

    def __init__(self) -> None:
        # One object for both would query the terminal, and wait on any that answers oddly.
        self._keyboard = Terminal(force_styling=None)
        output = open(1, "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
        no_colour = os.environ.pop("NO_COLOR", "")  # blessed would not move the cursor either
        self._terminal = Terminal(stream=output, force_styling=True)
        if no_colour:
            os.environ["NO_COLOR"] = no_colour
        self._cleanup, self._modes = ExitStack(), ExitStack()
        self.unicode = "utf" in sys.stdout.encoding.lower()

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
        terminal = self._terminal
        for mode in (
            self._keyboard.cbreak,
            terminal.fullscreen,
            terminal.hidden_cursor,
            terminal.no_line_wrap,
        ):
            self._modes.enter_context(mode())

    def _give_back(self) -> None:
        with suppress(Exception):  # termios has its own, for a terminal that was closed
            self._modes.close()

    def _suspend(self, *signal_and_frame: object) -> None:
        """Ctrl-Z: the shell gets a usable terminal until the job is resumed."""
        self._give_back()
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, self._suspend)
        self._take()

    def size(self) -> tuple[int, int]:
        return self._terminal.width or 80, self._terminal.height or 24

    def draw(self, lines: list[str]) -> None:
        """Overwrites the last frame in one go. Clearing first is what makes a screen flicker."""
        terminal, (columns, _) = self._terminal, self.size()
        # On a full line, clearing the rest would take the last character too.
        drawn = [
            line + terminal.clear_eol if len(line) < columns else line[:columns] for line in lines
        ]
        below = terminal.clear_eos if len(lines[-1]) < columns else ""
        print(terminal.home + "\r\n".join(drawn) + below, end="", file=terminal.stream, flush=True)

    def key(self, seconds: float) -> str:
        """The next key pressed within this time, if any."""
        key = self._keyboard.inkey(max(seconds, 0))
        return ARROWS.get(key.name or "", str(key))
