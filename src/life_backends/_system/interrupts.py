"""The signals that ask a program to stop. A command treats them all as it does Ctrl-C."""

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
    """A signal that is ignored, as under `nohup`, stays so."""
    for number in STOP_SIGNALS:
        if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            signal.signal(number, _interrupt)
            _caught.append(number)


def _interrupting() -> list[int]:
    """Those that raise KeyboardInterrupt now."""
    handlers = (_interrupt, signal.default_int_handler)
    return [number for number in _caught or [signal.SIGINT] if signal.getsignal(number) in handlers]


def _remember(number: int) -> None:
    global _first_received
    _first_received = _first_received or number


def was_received() -> bool:
    return _first_received is not None


def forward_signal(number: int) -> None:
    """Stop a command for a signal that another of its processes got, unless it is stopping."""
    if number in _caught and not was_received():
        signal.raise_signal(number)


def exit_status() -> int:
    """That of an interrupted command, as a shell would give it."""
    return 128 + (_first_received or signal.SIGINT)


def _interrupt(number: int, frame: object) -> NoReturn:
    _remember(number)
    raise KeyboardInterrupt


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, at a moment when the colony is whole. A second press raises the ordinary kind."""


class CtrlC:
    """Holds Ctrl-C back: inside its `with` block it is only noted, and `check` raises it."""

    def __init__(self) -> None:
        self._pressed_at: float | None = None
        self._at_once = False
        self._put_off_while: Callable[[], bool] = lambda: False
        self._old_handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in _interrupting():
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
        _remember(number)
        if self._pressed_at is None:
            self._pressed_at = time.monotonic()
            if self._at_once:
                self.check()
        elif time.monotonic() - self._pressed_at > SAME_PRESS_SECONDS:
            raise KeyboardInterrupt
