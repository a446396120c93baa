"""Stand-ins for the screen, the keyboard and the clock, so that a game runs with none of them."""

import builtins
import itertools
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import context
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..._core.grid import Size
from .watchdog import Stopped

# These are replaced even where they are installed. Any other module is, if it is missing.
DISPLAY_MODULES = {
    *("IPython", "PyQt5", "PyQt6", "PySide2", "PySide6", "arcade", "blessed", "curses", "glfw"),
    *("graphics", "ipywidgets", "keyboard", "kivy", "matplotlib", "msvcrt", "pygame", "pyglet"),
    *("pylab", "pynput", "pyxel", "seaborn", "streamlit", "tkinter", "turtle", "wx"),
}
END_A_FRAME = {"delay", "flip", "pause", "sleep", "tick", "wait"}
IDLE_DEVICES: dict[str, dict[str, Any]] = {
    "event": {"get": lambda *kinds: []},
    "mouse": {"get_pressed": lambda: (0, 0, 0)},
}
ANSWER = 12  # to any other question: most are for a number of generations
SIZE_ANSWERED = Size(15, 12)  # not square, so that it shows if the sides are mixed up
WIDTH_WORDS, HEIGHT_WORDS = r"col(umn)?s|wid(e|th)", r"rows|high|height|tall"
SIZE_WORDS = r"size|dimension"
NUMBER = 120  # as a window's width, it divides by the usual widths of a cell

MAX_QUESTIONS = 20

_is_setting_up = False
_questions = itertools.count(1)


class BeganToPlay(Stopped):
    """Code that was meant only to set things up has come to the end of a frame."""


class StandIn(int):
    """Has every attribute, takes every call, and does nothing. Where it must be, it is a number."""

    def __new__(cls, missing_module: str | None = None) -> Self:
        stand_in = super().__new__(cls, NUMBER)
        if missing_module:
            stand_in.missing_module = missing_module
        return stand_in

    missing_module: str | None = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        member = end_frame if name in END_A_FRAME else StandIn(self.missing_module)
        vars(member).update(IDLE_DEVICES.get(name, {}))
        return vars(self).setdefault(name, member)

    def __call__(self, *arguments: object, **keywords: object) -> object:
        if len(arguments) == 1 and (callable(arguments[0]) or isinstance(arguments[0], range)):
            return arguments[0]  # a decorator, or a progress bar
        return StandIn(self.missing_module)

    def __getitem__(self, key: object) -> "StandIn":
        return StandIn()

    def __setitem__(self, key: object, value: object) -> None:
        pass

    def __iter__(self) -> Iterator["StandIn"]:
        return iter((StandIn(), StandIn()))  # a pair is what is most often unpacked

    def __bool__(self) -> bool:
        return False  # so no key is down

    def __eq__(self, other: object) -> bool:
        return False  # and no event is of any kind

    def __add__(self, other: Any) -> Any:
        return other if isinstance(other, str) else int(self) + other  # a terminal's colours

    def set(self, *values: object) -> None:
        vars(self)["get"] = lambda: values[0]  # a slider or a variable of tkinter's

    def keys(self) -> tuple[()]:
        return ()  # for **options

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (type("Widget", (_Widget,), {}),)

    __hash__ = int.__hash__
    __radd__ = __add__


class _Widget:
    """The base of a class that would have extended a window."""

    def __init__(self, *arguments: object, **keywords: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(StandIn(), name)

    def __setitem__(self, key: object, value: object) -> None:
        pass


def module_standing_in(name: str, starred: set[str]) -> StandIn:
    """`starred` has the names that `import *` is to give."""
    top = name.partition(".")[0]
    module = StandIn(None if top in DISPLAY_MODULES else top)
    # pylab has all of NumPy as well as the plotting.
    borrowed = {key: getattr(np, key) for key in np.__all__} if top == "pylab" else {}
    vars(module).update(borrowed, __all__=[*borrowed, *starred])
    return module


def end_frame(*arguments: object, **keywords: object) -> int:
    if _is_setting_up:
        raise BeganToPlay
    return 0


class Keyboard:
    """It stands in for `input`."""

    def __init__(self, size: Size | None) -> None:
        self._size = size or SIZE_ANSWERED
        self.has_told_size = False

    def __call__(self, prompt: object = "") -> str:
        if next(_questions) % MAX_QUESTIONS == 0:  # so many can only come from a loop
            end_frame()
        for_width, for_height, for_size = (
            bool(re.search(words, str(prompt).lower()))
            for words in (WIDTH_WORDS, HEIGHT_WORDS, SIZE_WORDS)
        )
        if not (for_width or for_height or for_size):
            return str(ANSWER)
        self.has_told_size = True
        return str(self._size.width if for_width and not for_height else self._size.height)


@contextmanager
def setting_up() -> Iterator[None]:
    """While a script or an object is set up, a pause means that its game loop has begun."""
    global _is_setting_up, _questions
    before, _is_setting_up, _questions = _is_setting_up, True, itertools.count(1)
    try:
        yield
    finally:
        _is_setting_up = before


def take_over_process(home: Path, keyboard: Keyboard) -> None:
    """Only for a worker, which does nothing else."""
    os.environ.update(dict.fromkeys(["HOME", "USERPROFILE", "XDG_CACHE_HOME"], str(home)))
    if sys.platform != "win32":
        # Either way a process begins with a fresh import, but a step may start thousands of them.
        context.SpawnContext.Process = context.ForkServerProcess  # type: ignore[assignment]
    builtins.input = keyboard
    os.get_terminal_size = lambda descriptor=1: os.terminal_size((40, 20))
    time.sleep = end_frame  # type: ignore[assignment]
    os.system = lambda command: 0  # it is there to clear the screen
    sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
    sys.argv = sys.argv[:1]
    sys.dont_write_bytecode = True
