"""Reads run-length encoding, with Golly's extensions."""

import re

from .._spec.grid import Box
from .._system.errors import LifeError, quoted
from . import remarks, rle_cleaning
from .canvas import Canvas
from .pattern import Pattern
from .rle_body import Body
from .source import LineError, Source, at_line


def recognises(source: Source) -> bool:
    return bool(rle_cleaning.first_line(source))


def read(source: Source, pattern: Pattern) -> None:
    pattern.cells = canvas = Canvas()
    pattern.is_rle, has_header = True, False
    sides, body, has_end = {"x": 0, "y": 0}, None, False
    for kind, line in rle_cleaning.parts(source):
        with at_line(line.number):
            match kind:
                case "title":
                    remarks.read_prose(line, pattern)
                case "comment" if line.text.upper().startswith("#CXRLE"):
                    _read_extension(line.text, pattern)
                case "comment":
                    remarks.read_comment(line, pattern)
                case "header":
                    if has_header and rle_cleaning.HEADER.match(line.text):
                        raise LifeError("x and y are given again; write coordinates like 2,1")
                    _read_header(line.text, sides, pattern)
                    has_header = True
                case "cells":
                    body = body or Body(canvas, pattern.has_history)
                    body.add(line)
                case "end":
                    has_end = True
                case "afterword":
                    pattern.pass_over(line)
    if body and body.is_in_a_run and not has_end:
        last_line = line.number + line.text.rstrip().count("\n")
        raise LineError(
            last_line, "it ends in the middle of a run; the file may have been cut short"
        )
    live = canvas.box or Box(0, 0, 0, 0)
    if live.bottom == 1 < sides["y"] and live.right > sides["x"]:
        raise LifeError("the cells are all in one row, wider than the header says; end rows with $")
    if not has_end and live.bottom < sides["y"]:
        raise LifeError(
            f"it has {live.bottom} of its {sides['y']} rows and no closing !, so it may have been "
            "cut short; if it is whole, add the !"
        )
    pattern.frame = Box(0, 0, max(sides["x"], live.right), max(sides["y"], live.bottom))
    if has_header and pattern.size and not pattern.position:  # Golly centres it only if it can
        grid, header = Box(0, 0, *pattern.size), Box(0, 0, sides["x"], sides["y"])
        pattern.starts_at_corner = grid.holds(live) and not (
            all(header.size) and grid.holds(header)
        )


def _read_extension(line: str, pattern: Pattern) -> None:
    if re.search(r"(?i)\bpos\b", line):
        match = re.search(r"(?i)\bpos\s*=\s*(-?[0-9]{1,30})\s*,\s*(-?[0-9]{1,30})\b", line)
        if not match:
            raise LifeError("cannot read the position; write it like Pos=-3,-2")
        pattern.position = int(match[1]), int(match[2])
    if match := re.search(r"(?i)\bgen\s*=\s*(\S*)", line):
        pattern.set_generation(match[1])


def _read_header(line: str, sides: dict[str, int], pattern: Pattern) -> None:
    _, *fields = rle_cleaning.HEADER_FIELD.split(line)
    for key, text in zip(fields[::2], fields[1::2], strict=True):
        value = text.strip().rstrip(",;").strip()
        if "$" in value or "!" in value:
            raise LifeError("the cells are on the header's line; start a new line for them")
        if key.lower() == "rule":
            pattern.set_rule(value)
        elif re.fullmatch(r"[0-9]{1,30}", value):
            sides[key.lower()] = int(value)
        else:
            raise LifeError(f"{key} = {quoted(value)} is not a size; write it like x = 3, y = 3")
