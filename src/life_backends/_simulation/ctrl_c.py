"""Holds Ctrl-C back until the colony is at a whole generation. SIGTERM may count as a press."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from .._system import signals

# One press can arrive twice, from the terminal and from a launcher that passes it on.
SAME_PRESS_SECONDS = 1


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, at a moment when the colony is whole. A second press raises the ordinary kind."""


class CtrlC:
    """Inside its `with` block, Ctrl-C is only noted, and `check` raises it."""

    def __init__(self) -> None:
        self._pressed_at: float | None = None
        self._at_once = False
        self._put_off_while: Callable[[], bool] = lambda: False
        self._old_handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in signals.interrupting():
                self._old_handlers[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._old_handlers.items():
            signal.signal(number, handler)

    @property
    def pressed(self) -> bool:
        return self._pressed_at is not None

    def check(self) -> None:
        if self.pressed and not self._put_off_while():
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

    @contextmanager
    def put_off(self, condition: Callable[[], bool]) -> Iterator[None]:
        """For work that should go on after a first press, for as long as the condition holds."""
        before, self._put_off_while = self._put_off_while, condition
        try:
            yield
        finally:
            self._put_off_while = before

    def _note(self, number: int, frame: object) -> None:
        signals.note(number)
        if self._pressed_at is None:
            self._pressed_at = time.monotonic()
            if self._at_once:
                self.check()
        elif time.monotonic() - self._pressed_at > SAME_PRESS_SECONDS:
            raise KeyboardInterrupt
