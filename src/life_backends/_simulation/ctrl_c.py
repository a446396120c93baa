"""Holds Ctrl-C back until the colony is at a whole generation."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

# One press can arrive twice, from the terminal and from a launcher that passes it on.
SAME_PRESS_SECONDS = 1


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, at a moment when the colony is whole. A second press raises the ordinary kind."""


class CtrlC:
    """Inside its `with` block, Ctrl-C is only noted, and `check` raises it."""

    def __init__(self) -> None:
        self._pressed_at: float | None = None
        self._at_once = self._installed = False

    def __enter__(self) -> Self:
        is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if is_ours and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, self._note)
            self._installed = True
        return self

    def __exit__(self, *exception: object) -> None:
        if self._installed:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    @property
    def pressed(self) -> bool:
        return self._pressed_at is not None

    def check(self) -> None:
        if self.pressed:
            raise Interrupted

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """For work that can be abandoned at any point."""
        self._at_once = True
        try:
            self.check()
            yield
        finally:
            self._at_once = False

    def _note(self, *signal_and_frame: object) -> None:
        if self._pressed_at is None:
            self._pressed_at = time.monotonic()
            if self._at_once:
                raise Interrupted
        elif time.monotonic() - self._pressed_at > SAME_PRESS_SECONDS:
            raise KeyboardInterrupt
