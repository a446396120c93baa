"""What a terminal needs from the system: single keys, and escape codes that are obeyed."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

ReadKey = Callable[[float], str]
"""Gives the next key that is pressed within so many seconds, or nothing."""

if sys.platform == "win32":
    import ctypes
    import msvcrt
    import time
    from ctypes import wintypes

    OBEY_ESCAPE_CODES = 0x5  # ENABLE_PROCESSED_OUTPUT and ENABLE_VIRTUAL_TERMINAL_PROCESSING
    POLL_SECONDS = 0.01
    ARROWS = {"H": "up", "P": "down", "K": "left", "M": "right"}

    @contextmanager
    def taken(output: int) -> Iterator[ReadKey]:
        kernel = ctypes.WinDLL("kernel32")
        handle, mode = wintypes.HANDLE(msvcrt.get_osfhandle(output)), wintypes.DWORD()
        kernel.GetConsoleMode(handle, ctypes.byref(mode))
        kernel.SetConsoleMode(handle, mode.value | OBEY_ESCAPE_CODES)
        try:
            yield _read_key
        finally:
            kernel.SetConsoleMode(handle, mode)

    def _read_key(seconds: float) -> str:
        deadline = time.monotonic() + seconds
        while not msvcrt.kbhit():
            if (remaining := deadline - time.monotonic()) <= 0:
                return ""
            time.sleep(min(remaining, POLL_SECONDS))
        key = msvcrt.getch().decode("latin-1")
        return ARROWS.get(msvcrt.getch().decode("latin-1"), "") if key in "\0\xe0" else key

else:
    import select
    import termios
    import time
    import tty
    from functools import partial

    ARROWS = {"A": "up", "B": "down", "D": "left", "C": "right"}

    @contextmanager
    def taken(output: int) -> Iterator[ReadKey]:
        try:  # not standard input, which may have brought the pattern
            keyboard = os.open("/dev/tty", os.O_RDONLY)
        except OSError:
            yield _no_key
            return
        settings = termios.tcgetattr(keyboard)
        try:
            tty.setcbreak(keyboard)
            yield partial(_read_key, keyboard)
        finally:
            with suppress(termios.error):  # the terminal may have been closed
                termios.tcsetattr(keyboard, termios.TCSAFLUSH, settings)
            os.close(keyboard)

    def _no_key(seconds: float) -> str:
        time.sleep(seconds)
        return ""

    def _read_key(keyboard: int, seconds: float) -> str:
        def character(seconds: float) -> str:
            is_ready = select.select([keyboard], [], [], seconds)[0]
            return os.read(keyboard, 1).decode(errors="replace") if is_ready else ""

        key = character(seconds)
        if key == "\x1b" and character(0) in ("[", "O"):
            return ARROWS.get(character(0), "")
        return key
