"""Stops someone's code when it has run for too long, and lets the process go on.

It acts as Ctrl-C does, so it slows nothing down. On Windows a call that blocks may be beyond it,
and is left to the parent process.
"""

import _thread
import math
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import cache
from types import FrameType
from typing import TypeVar

from ..._system.limits import IDLE_SHARE, processor_seconds

T = TypeVar("T")

TICK_SECONDS = 0.02
LOOK_SECONDS = 2


class _Limit:
    """It is in processor time, which other processes do not use up, unless the code is blocked."""

    def __init__(self, seconds: float) -> None:
        self._deadline = time.process_time() + seconds
        self._looked_at, self._used = time.monotonic(), -math.inf
        self._is_blocked = False

    def look(self) -> None:
        if time.monotonic() - self._looked_at > LOOK_SECONDS:
            before, self._used = self._used, processor_seconds(os.getpid())
            self._looked_at = time.monotonic()
            self._is_blocked = 0 <= self._used - before < IDLE_SHARE * LOOK_SECONDS

    def is_reached(self) -> bool:
        return self._is_blocked or time.process_time() > self._deadline


_limits: list[_Limit] = []


class Stopped(BaseException):
    """Someone's code was stopped. It is no Exception, so that their handlers let it through."""


def call_within(seconds: float, function: Callable[[], T]) -> T:
    """Where calls are nested, only the innermost limit counts."""
    _start_ticking()
    signal.signal(signal.SIGINT, _stop_if_overdue)  # each time, since a script may set its own
    _limits.append(_Limit(seconds))
    try:
        return _guarded(function)
    finally:
        _limits.pop()


def _guarded(function: Callable[[], T]) -> T:
    return function()


def _is_overdue() -> bool:
    return any(limit.is_reached() for limit in _limits[-1:])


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
            for limit in _limits[-1:]:
                limit.look()
            if _is_overdue():
                if sys.platform == "win32":
                    _thread.interrupt_main()
                else:  # a real signal ends a wait too
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    threading.Thread(target=tick, daemon=True).start()
