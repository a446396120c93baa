"""Make `os.fork` wait for any import that this library has begun in another thread.

The library imports modules on first use. Python locks a module while it is imported, and a forked
child inherits that lock without the thread that would release it. The child would hang as soon as
it needed the same module.
"""

# Hooks run in reverse order of registration. This module's hook must run before logging's hook
# takes its lock, because many modules need that lock while they are imported.
import logging  # noqa: F401
import os
import sys
import threading
import time
from types import FrameType

IMPORTERS = (__name__.partition(".")[0], "lazy_loader")  # lazy_loader imports our public names
MAX_SECONDS = 10  # the import may itself be waiting for the thread that forks
POLL_SECONDS = 0.002


def delay_forks_during_imports() -> None:
    if sys.platform != "win32":
        os.register_at_fork(before=_wait_for_imports)


def _wait_for_imports() -> None:
    deadline = time.monotonic() + MAX_SECONDS
    while _another_thread_is_importing() and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def _another_thread_is_importing() -> bool:
    frames = sys._current_frames()  # noqa: SLF001  (documented, despite its name)
    del frames[threading.get_ident()]
    return any(map(_is_in_our_import, frames.values()))


def _is_in_our_import(frame: FrameType | None) -> bool:
    """Return whether a thread's call stack shows an import that this library started."""
    is_importing = False
    while frame:
        is_importing |= frame.f_code.co_filename == "<frozen importlib._bootstrap>"
        if is_importing and str(frame.f_globals.get("__name__")).partition(".")[0] in IMPORTERS:
            return True
        frame = frame.f_back
    return False
