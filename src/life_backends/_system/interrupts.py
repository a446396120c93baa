"""Handling of Ctrl-C. The `life` command treats SIGTERM, SIGHUP and SIGBREAK in the same way."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, Self

NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # no system has all four
STOP_SIGNALS = [getattr(signal, name) for name in NAMES if hasattr(signal, name)]

_caught: list[int] = []
_first_received: int | None = None

# One press can arrive twice, from the terminal and from a launcher that passes it on.
SAME_PRESS_SECONDS = 1


def interrupt_on_all() -> None:
    """Make SIGTERM, SIGHUP and SIGBREAK raise KeyboardInterrupt, as Ctrl-C does.

    A signal that is ignored, as under `nohup`, or has a custom handler is left alone.
    """
    for number in STOP_SIGNALS:
        if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            signal.signal(number, _interrupt)
            _caught.append(number)


def _interrupting_signals() -> list[int]:
    """Return the signals whose present handler raises KeyboardInterrupt."""
    handlers = (_interrupt, signal.default_int_handler)
    return [number for number in _caught or [signal.SIGINT] if signal.getsignal(number) in handlers]


def _remember(number: int) -> None:
    global _first_received
    _first_received = _first_received or number


def was_received() -> bool:
    """Return whether this process has received Ctrl-C, or a signal to stop such as SIGTERM."""
    return _first_received is not None


def forward_signal(number: int) -> None:
    """Raise the signal `number` in this process, because another MPI rank has received it.

    Do nothing if this process has already been told to stop, or does not handle that signal.
    """
    if number in _caught and not was_received():
        signal.raise_signal(number)


def exit_status() -> int:
    """Return the exit status for an interrupted command: 128 plus the signal's number."""
    return 128 + (_first_received or signal.SIGINT)


def _interrupt(number: int, frame: object) -> NoReturn:
    _remember(number)
    raise KeyboardInterrupt


class Interrupted(KeyboardInterrupt):
    """A delayed Ctrl-C, raised once the simulation is in a state that can be saved.

    A second Ctrl-C is not delayed, and raises a plain KeyboardInterrupt.
    """


class CtrlC:
    """A context manager that defers Ctrl-C: a press is recorded, and `check` raises it later."""

    def __init__(self) -> None:
        self._pressed_at: float | None = None
        self._raises_immediately = False
        self._ignore_while: Callable[[], bool] = lambda: False
        self._old_handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in _interrupting_signals():
                self._old_handlers[number] = signal.signal(number, self._record_press)
        return self

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._old_handlers.items():
            signal.signal(number, handler)

    @property
    def pressed(self) -> bool:
        return self._pressed_at is not None

    def check(self) -> None:
        """Raise Interrupted if Ctrl-C has been pressed."""
        if self.pressed and not self._ignore_while():
            raise Interrupted

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """Let Ctrl-C interrupt this `with` block at once, instead of waiting for a safe point.

        Use this for work that can be abandoned at any moment.
        """
        self._raises_immediately = True
        try:
            self.check()
            yield
        finally:
            self._raises_immediately = False

    @contextmanager
    def put_off(self, condition: Callable[[], bool]) -> Iterator[None]:
        """Keep a Ctrl-C pending within this `with` block, for as long as `condition()` is true."""
        before, self._ignore_while = self._ignore_while, condition
        try:
            yield
        finally:
            self._ignore_while = before

    def _record_press(self, number: int, frame: object) -> None:
        _remember(number)
        if self._pressed_at is None:
            self._pressed_at = time.monotonic()
            if self._raises_immediately:
                self.check()
        elif time.monotonic() - self._pressed_at > SAME_PRESS_SECONDS:
            raise KeyboardInterrupt
