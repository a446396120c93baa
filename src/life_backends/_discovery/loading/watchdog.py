"""Interrupts a call to the user's code that runs for too long, without ending the process.

A background thread sends the same signal as Ctrl-C, so the watched code runs at full speed. On
Windows a blocking call may ignore the signal, and the parent process then has to end the worker.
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
IDLE_CHECK_SECONDS = 2


class _Deadline:
    """A limit on the processor time of a call, which also expires if the call blocks and sits idle.

    Processor time is used so that a busy machine gives the same results as an idle machine.
    """

    def __init__(self, seconds: float) -> None:
        self._end = time.process_time() + seconds
        self._checked_at, self._used = time.monotonic(), -math.inf
        self._is_blocked = False

    def check_for_idleness(self) -> None:
        """Record whether this process and its children have stopped using the processor."""
        if time.monotonic() - self._checked_at > IDLE_CHECK_SECONDS:
            before, self._used = self._used, processor_seconds(os.getpid())
            self._checked_at = time.monotonic()
            self._is_blocked = 0 <= self._used - before < IDLE_SHARE * IDLE_CHECK_SECONDS

    def is_reached(self) -> bool:
        return self._is_blocked or time.process_time() > self._end


_deadlines: list[_Deadline] = []


class Stopped(BaseException):
    """Raised inside a user's code to interrupt it, as when it exceeds a time limit.

    This is a `BaseException`, so that `except Exception` in the user's code does not catch it.
    """


def call_within(seconds: float, function: Callable[[], T]) -> T:
    """Call a function, and raise `Stopped` if it blocks or uses more processor time than `seconds`.

    If calls are nested, only the innermost limit applies. There is no limit until `start_watching`
    has been called, so the signals of a user's own process are left alone.
    """
    if not start_watching.cache_info().currsize:
        return function()
    signal.signal(signal.SIGINT, _stop_if_overdue)  # a script may have replaced the handler
    _deadlines.append(_Deadline(seconds))
    try:
        return _guarded(function)
    finally:
        _deadlines.pop()


def _guarded(function: Callable[[], T]) -> T:
    """Call `function` and return its result, adding a recognisable frame to the stack.

    The signal handler that enforces time limits interrupts only code that runs under this frame.
    """
    return function()


def _is_overdue() -> bool:
    return any(deadline.is_reached() for deadline in _deadlines[-1:])


def _stop_if_overdue(signal_number: int, frame: FrameType | None) -> None:
    """Handle SIGINT by raising `Stopped` if the innermost `call_within` has run out of time.

    The signal can arrive after the time-limited function has returned, so the stack is checked
    first.
    """
    for caller, _ in traceback.walk_stack(frame):
        if caller.f_code is call_within.__code__:
            return
        if caller.f_code is _guarded.__code__ and _is_overdue():
            raise Stopped("the code did not finish")


@cache
def start_watching() -> None:
    """Start the background thread that enforces the time limits of `call_within`, once only.

    The thread interrupts the main thread whenever a limit has passed.
    """

    def tick() -> None:
        while not threading.Event().wait(TICK_SECONDS):
            for deadline in _deadlines[-1:]:
                deadline.check_for_idleness()
            if _is_overdue():
                if sys.platform == "win32":
                    _thread.interrupt_main()
                else:  # a real signal also interrupts a blocking call
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    threading.Thread(target=tick, daemon=True).start()
