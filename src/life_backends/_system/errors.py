"""The errors that users see. Each message names the cause and, where it can, what to do."""

import traceback
from collections.abc import Iterable
from numbers import Integral, Real
from pathlib import Path
from typing import Any

WHOLE = (int, Integral)  # int comes first, since it is far quicker to test for


class LifeError(Exception):
    """The base of every error that bad input raises."""


class Unsupported(LifeError):
    """A backend does not play this rule, boundary or size."""


class Unavailable(LifeError):
    """A backend cannot run on this machine."""


class TooLarge(LifeError):
    """Something is past a limit on its size, or would not fit in memory."""


class CannotWrite(LifeError):
    """One output failed. The others may be fine."""


class BackendError(LifeError):
    """A backend raised an error, or failed in one of the ways below."""

    signal: int | None = None
    """The signal that killed its process, if one did."""
    is_deliberate = False
    """Whether it chose to stop, with its own `raise`, `assert` or exit status."""
    is_in_constructor = False
    """Whether a submission raised as its object was made, perhaps in seeding or drawing it."""


class MissingResource(BackendError):
    """It lacked something here that it may have where it was written, such as a library."""


class WrongOutput(BackendError):
    """A backend answered, with something that cannot be right."""


class WrongShape(WrongOutput):
    """A backend answered with a grid of another size."""

    cells: Any
    """That grid, as an array."""


class InconsistentMethod(WrongOutput):
    """One of a colony's methods, such as `population`, disagrees with its cells."""


class Crashed(BackendError):
    """A child process ended without answering."""


class LimitExceeded(BackendError):
    """A child process did not answer within its limit of time or memory."""


def checked_int(value: object, name: str, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, WHOLE):
        raise LifeError(f"{name} must be a whole number, not {short_repr(value)}")
    if not least <= int(value) <= most:
        raise LifeError(f"{name} must be from {least:,} to {most:,}, not {value}")
    return int(value)


def checked_float(value: object, name: str, least: float, most: float) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and least <= float(value) <= most:
        return float(value)
    raise LifeError(f"{name} must be a number from {least:g} to {most:g}, not {short_repr(value)}")


def checked_list(values: Any, name: str) -> list[Any]:
    """A string would pass for a list of its letters."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise LifeError(f"{name} must be a list, not {short_repr(values)}")
    return list(values)


def short_repr(value: object) -> str:
    """Enough of a user's value to recognise it by."""
    text = repr(value)
    return text if len(text) <= 70 else text[:67] + "..."


def pluralize(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def join_words(items: Iterable[str], conjunction: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def escape_controls(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def describe_error(error: BaseException) -> str:
    """An exception from someone's code: its type, its message and their line that raised it."""
    if isinstance(error, LifeError):
        return str(error)
    text = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".removesuffix(": ")
    if not (frame := _their_last_frame(error)):
        return text
    return f"{text} ({Path(frame.filename).name}, line {frame.lineno})"


def to_backend_error(error: BaseException) -> BackendError:
    """An exception from someone's code, as a fault that can be sent between processes."""
    kind = MissingResource if isinstance(error, ImportError | OSError | EOFError) else BackendError
    backend_error, frame = kind(f"raised {describe_error(error)}"), _their_last_frame(error)
    is_own_statement = frame and (frame.line or "").startswith(("raise", "assert"))
    backend_error.is_deliberate = bool(is_own_statement) or isinstance(
        error, AssertionError | SystemExit
    )
    return backend_error


def _their_last_frame(error: BaseException) -> traceback.FrameSummary | None:
    ours = Path(__file__).parents[1]
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith("<") and not Path(frame.filename).is_relative_to(ours)
    ]
    libraries = Path(traceback.__file__).parent
    theirs = [
        frame
        for frame in frames
        if not {"site-packages", "dist-packages"} & set(Path(frame.filename).parts)
        and not Path(frame.filename).is_relative_to(libraries)
    ]
    return next(reversed(theirs or frames), None)
