"""Stops someone's code when it has run for too long, and lets the process go on.

It acts as Ctrl-C does, so it works on any system and slows nothing down. A call that blocks is
beyond it, and is left to the parent process.
"""

import _thread
import signal
import threading
import time
import traceback
from collections.abc import Callable
from functools import cache
from types import FrameType
from typing import TypeVar

T = TypeVar("T")

TICK_SECONDS = 0.02
_deadlines: list[float] = []  # in processor time, which other processes do not use up


class Stopped(BaseException):
    """Someone's code was stopped. It is no Exception, so that their handlers let it through."""


def call_within(seconds: float, function: Callable[[], T]) -> T:
    """Where calls are nested, only the innermost limit counts."""
    _start_ticking()
    signal.signal(signal.SIGINT, _stop_if_overdue)  # each time, since a script may set its own
    _deadlines.append(time.process_time() + seconds)
    try:
        return _guarded(function)
    finally:
        _deadlines.pop()


def _guarded(function: Callable[[], T]) -> T:
    return function()


def _is_overdue() -> bool:
    return any(time.process_time() > deadline for deadline in _deadlines[-1:])


def _stop_if_overdue(signal_number: int, frame: FrameType | None) -> None:
    """A signal may come late, so first see that it has caught their code and not ours."""
    for caller, _ in traceback.walk_stack(frame):
        if caller.f_code is call_within.__code__:
            return
        if caller.f_code is _guarded.__code__ and _is_overdue():
            raise Stopped("it did not finish")


@cache
def _start_ticking() -> None:
    def tick() -> None:
        while not threading.Event().wait(TICK_SECONDS):
            if _is_overdue():
                _thread.interrupt_main()

    threading.Thread(target=tick, daemon=True).start()
