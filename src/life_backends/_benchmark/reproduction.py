"""Writes the command, or the Python call, that repeats a benchmark."""

import shlex
import subprocess
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._system.programs import IS_WINDOWS


def describe_call(
    paths: Sequence[str], functions: Mapping[str, Callable[..., object]], options: Mapping[str, Any]
) -> str:
    """Return the `life bench` command line that repeats a benchmark.

    If any functions were passed as Python objects, return the text of a `life.bench` call instead.

    Args:
        paths: The files and folders that were timed.
        functions: The functions that were timed, by label.
        options: The keyword arguments of `life.bench`. Those that are None, False or empty are
            left out.
    """
    given = {
        name: value
        for name, value in options.items()
        if value is not False and value not in (None, "", [])
    }
    return _python_call(paths, functions, given) if functions else _command(paths, given)


def _command(paths: Sequence[str], options: Mapping[str, Any]) -> str:
    words = ["life", "bench", *paths]
    for name, value in options.items():
        match name:
            case "backends":
                words += [word for backend in value for word in ("-b", backend)]
            case "sizes":
                words += [
                    word for width, height in value for word in ("--size", f"{width}x{height}")
                ]
            case "threads":
                words += ["--threads", ",".join(map(str, value))]
            case _:
                flag = "--" + name.replace("_", "-")
                words += [flag] if value is True else [flag, str(value)]
    return subprocess.list2cmdline(words) if IS_WINDOWS else shlex.join(words)


def _python_call(
    paths: Sequence[str], functions: Mapping[str, Callable[..., object]], options: Mapping[str, Any]
) -> str:
    names = {label: _identifier_of(function) for label, function in functions.items()}
    if all(label == name for label, name in names.items()):
        subjects = list(names)
    else:
        subjects = ["{" + ", ".join(f"{label!r}: {name}" for label, name in names.items()) + "}"]
    keywords = [f"{name}={value!r}" for name, value in options.items()]
    return f"life.bench({', '.join([*map(repr, paths), *subjects, *keywords])})"


def _identifier_of(function: object) -> str:
    """Return a function's name, or "..." for the reader to fill in if the function has none."""
    name = str(getattr(function, "__name__", ""))
    return name if name.isidentifier() else "..."
