"""The signals that ask a program to stop. A command treats them all as it does Ctrl-C."""

import signal
from typing import NoReturn

NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # no system has all four
STOP_SIGNALS = [getattr(signal, name) for name in NAMES if hasattr(signal, name)]

_caught: list[int] = []
_first_received: int | None = None


def interrupt_on_all() -> None:
    """A signal that is ignored, as under `nohup`, stays so."""
    for number in STOP_SIGNALS:
        if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            signal.signal(number, _interrupt)
            _caught.append(number)


def interrupting() -> list[int]:
    """Those that raise KeyboardInterrupt now."""
    handlers = (_interrupt, signal.default_int_handler)
    return [number for number in _caught or [signal.SIGINT] if signal.getsignal(number) in handlers]


def note(number: int) -> None:
    global _first_received
    _first_received = _first_received or number


def was_received() -> bool:
    return _first_received is not None


def exit_status() -> int:
    """That of an interrupted command, as a shell would give it."""
    return 128 + (_first_received or signal.SIGINT)


def _interrupt(number: int, frame: object) -> NoReturn:
    note(number)
    raise KeyboardInterrupt
