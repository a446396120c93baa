"""Life 1.05 (blocks of pictures) and Life 1.06 (a list of coordinates)."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from .._spec.grid import require_within_limits
from .._system.errors import LifeError, quoted
from .canvas import Canvas
from .pattern import Pattern
from .rows import is_title
from .source import Source

POINT = re.compile(r"([-+]?[0-9]{1,15})[\s,;]+([-+]?[0-9]{1,15})")
POINTS_AT_ONCE = 1 << 16


def recognises(source: Source) -> bool:
    return bool(_version(source))


def has_blocks(source: Source) -> bool:
    """Some Life 1.05 files lack their first line."""
    return any(line[:2] == "#P" and POINT.fullmatch(line[2:].strip()) for line in source.opening)


def _version(source: Source) -> str:
    matches = (re.match(r"(?i)#\s*life\s*(1\.0[56])", line) for line in source.opening[:10])
    return next((match[1] for match in matches if match), "")


def read(source: Source) -> Pattern:
    canvas = Canvas()
    pattern = Pattern(canvas)
    lines = _content(source, pattern)
    points = _listed(lines) if _version(source) == "1.06" else _drawn(lines)
    while batch := list(islice(points, POINTS_AT_ONCE)):
        canvas.add_points(*np.array(batch, np.int64).T)
    pattern.position = (0, 0)
    return pattern


def _content(source: Source, pattern: Pattern) -> Iterator[str]:
    """The lines below any title, less the indent that the # lines show the whole file to have."""
    started, indent = False, ""
    for line in map(str.rstrip, source.lines()):
        text = line.lstrip()
        if text.startswith("#"):
            indent = line[: -len(text)]
            pattern.read_rule_comment(text, source.rule_overridden)
        elif not started and (not text or is_title(text)):
            source.pass_over(text)
            continue
        started = True
        yield line.removeprefix(indent)


def _listed(lines: Iterator[str]) -> Iterator[tuple[int, int]]:
    return (_point(line.lstrip()) for line in lines if line and line[0] != "#")


def _drawn(lines: Iterator[str]) -> Iterator[tuple[int, int]]:
    left = y = 0
    for line in lines:
        if re.match(r"(?i)#p(?![a-z])", line):
            left, y = _point(line[2:].strip() or "0 0")
        elif not line.startswith("#"):
            if stranger := re.search(r"[^.*Oo ]", line):
                raise LifeError(f"{quoted(stranger[0])} is not a cell; Life 1.05 has . and *")
            require_within_limits(len(line), 1)
            yield from ((left + x, y) for x, mark in enumerate(line) if mark not in ". ")
            y += 1


def _point(text: str) -> tuple[int, int]:
    if not (match := POINT.fullmatch(text)):
        raise LifeError(f"{quoted(text)} is not a position; give x and y, of at most 15 digits")
    return int(match[1]), int(match[2])
