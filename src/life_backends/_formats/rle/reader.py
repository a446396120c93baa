"""Reads RLE with Golly's extensions, wherever it is in a file or in a paste from a forum."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from ..._spec.grid import Box
from ..._spec.plane import NOWHERE
from ..._system.errors import LifeError, quoted
from .. import comments
from ..canvas import Canvas
from ..handmade.rows_or_prose import FENCE, is_comment
from ..pattern import Pattern, parse_rule_field
from ..source import ENOUGH, Line, LineError, Source, at_line
from .runs import Body

Kind = Literal["title", "comment", "header", "cells", "end", "afterword"]

CHUNK = 1 << 16  # characters of cells at a time; the arrays made from them stay in the cache
HEADER = re.compile(r"(?i)(?<![a-z0-9])x\s*=\s*[0-9]+[\s,;]+y\s*=\s*[0-9]+")
ALL_ON_ONE_LINE = re.compile(
    HEADER.pattern + r"([\s,;]+rule\s*=\s*[^\s$!]+)?(?= +[0-9.box-zA-F]*[$!])"
)
HEADER_FIELD = re.compile(r"(?i)(?<![a-z])(x|y|rule)\s*=")
SOME_HEADER = re.compile(r"(?i)[xy]\s*=(?!.*[\[({])")  # and not a list that is named x
SOME_WIDTH = re.compile(r"(?i)(?<![a-z])x\s*=\s*0*[1-9]")
RUNS = re.compile(r"(?i)[0-9boxyz.a$\s]*")
SURELY_RUNS = re.compile(r"(?i)[0-9boa.]\$|\$[0-9]*[boa.]|^[0-9bo]*[ob]\s*!")
STARTS_CELLS = re.compile(r"(?i).*[$!]|[0-9boxyz.a]*[boxyz.a]$")  # said of a word
NOT_CELLS = re.compile(r"(?im)^[^\S\n]*(#.*|>[> ]*|`+|\[/code\])")  # comments, and a forum's marks
WRAPPED_LINE = 40  # no title made of b, o and digits alone is this long


def recognises(source: Source) -> bool:
    return bool(_first_line(source))


def read(source: Source, pattern: Pattern) -> None:
    pattern.cells = canvas = Canvas()
    pattern.is_rle, has_header = True, False
    sides, body, has_end = {"x": 0, "y": 0}, None, False
    for kind, line in _parts(source):
        with at_line(line.number):
            match kind:
                case "title":
                    comments.read_prose(line, pattern)
                case "comment" if line.text.upper().startswith("#CXRLE"):
                    _read_extension(line.text, pattern)
                case "comment":
                    comments.read_comment(line, pattern)
                case "header":
                    if has_header and HEADER.match(line.text):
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
    live = canvas.box or NOWHERE
    if live.bottom == 1 < sides["y"] and live.right > sides["x"]:
        raise LifeError("the cells are all in one row, wider than the header says; end rows with $")
    if not has_end and live.bottom < sides["y"]:
        raise LifeError(
            f"it has {live.bottom} of its {sides['y']} rows and no closing !, so it may have been "
            "cut short; if it is whole, add the !"
        )
    pattern.frame = Box(0, 0, max(sides["x"], live.right), max(sides["y"], live.bottom))
    if has_header and pattern.size and not pattern.position:
        grid, header = Box(0, 0, *pattern.size), Box(0, 0, sides["x"], sides["y"])
        golly_centres_it = all(header.size) and grid.holds(header)
        pattern.starts_at_corner = grid.holds(live) and not golly_centres_it


def _read_extension(line: str, pattern: Pattern) -> None:
    if re.search(r"(?i)\bpos\b", line):
        match = re.search(r"(?i)\bpos\s*=\s*(-?[0-9]{1,30})\s*,\s*(-?[0-9]{1,30})\b", line)
        if not match:
            raise LifeError("cannot read the position; write it like Pos=-3,-2")
        pattern.position = int(match[1]), int(match[2])
    if match := re.search(r"(?i)\bgen\s*=\s*(\S*)", line):
        pattern.set_generation(match[1])


def _read_header(line: str, sides: dict[str, int], pattern: Pattern) -> None:
    _, *fields = HEADER_FIELD.split(line)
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


def _parts(source: Source) -> Iterator[tuple[Kind, Line]]:
    """Each line above the cells, by its kind; the cells in chunks; the !, and what follows."""
    first, has_width = _first_line(source), False
    header: Line | None = None  # held back, since it may go on below
    for number, raw in source.lines():
        text = _unquoted(raw)
        if header:
            if not text:
                continue
            if _is_wrapped(header.text, Line(number, text)):
                header = Line(header.number, f"{header.text} {text}")
                continue
            yield "header", header
            has_width, header = has_width or bool(SOME_WIDTH.search(header.text)), None
        if number == first and (match := ALL_ON_ONE_LINE.search(text)):
            before = text[: match.start()].strip()
            yield "comment" if before.startswith("#") else "title", Line(number, before)
            yield "header", Line(number, match[0])
            yield from _cells(source, number, after=match[0])
            return
        if text.startswith("#") or (number < first and "#CXRLE" in text):
            yield "comment", Line(number, text[text.index("#") :])
        elif number < first:
            is_marked = text.startswith(("!", "//")) or FENCE.fullmatch(raw.strip())
            yield "comment" if is_marked else "title", Line(number, text)
        elif match := (number == first and HEADER.search(text)) or HEADER_FIELD.match(text):
            start = min(match.start(), (HEADER_FIELD.search(text) or match).start())
            yield "title", Line(number, FENCE.sub("", text[:start]))
            header = Line(number, text[start:])
        elif has_width and text.startswith("!") and text != "!":
            continue  # the header promised cells, so this is a comment and not the end
        elif text:
            yield from _cells(source, number)
            return
    if header:
        yield "header", header


def _is_wrapped(header: str, below: Line) -> bool:
    """Whether it goes on in the line below. A rule that may be cut in two is refused."""
    word = below.text[:ENOUGH].split()[0]
    if len(header) > ENOUGH or word[0] == "#" or STARTS_CELLS.match(word):
        return False
    if HEADER_FIELD.match(below.text):  # it is read as a header of its own
        return False
    if header.endswith("=") or word[0] in "=,;" or word.lower() == "rule":
        return True
    *_, key, value = HEADER_FIELD.split(header)
    if key.lower() == "rule" and _is_a_rule(value + word):
        problem = f"{quoted(word)} could be cells or the rest of the rule"
        raise LineError(below.number, f"{problem}; put the header on one line")
    return False


def _is_a_rule(text: str) -> bool:
    with suppress(LifeError):
        return "#" not in text and bool(parse_rule_field(text).rule)
    return False


def _cells(source: Source, first: int, after: str = "") -> Iterator[tuple[Kind, Line]]:
    for number, text in source.chunks(first, CHUNK):
        if after:
            text, after = text.partition(after)[2], ""
        comments.refuse_added_cells(Line(number, text))
        if any(mark in text for mark in "#>`["):
            text = NOT_CELLS.sub("", text)
        text, end, rest = text.partition("!")
        yield "cells", Line(number, text)
        if end:
            yield "end", Line(number, end)
            for index, line in enumerate(rest.split("\n"), number + text.count("\n")):
                if words := FENCE.sub("", line).strip(" \t`!"):
                    yield "afterword", Line(index, words)
            return


def _first_line(source: Source) -> int:
    """The number of the header's line, or else of the first with runs; 0 if this is not RLE."""
    lines = list(_candidates(source))
    for is_header in (HEADER.search, SOME_HEADER.match):
        if header := next((line for line in lines if is_header(line.text)), None):
            return header.number
    first = next((i for i, line in enumerate(lines) if SURELY_RUNS.search(line.text)), None)
    if first is None:
        is_one_row = len(lines) == 1 and re.fullmatch(r"(?=.*o)(?=.*[b2-9])[0-9bo]+", lines[0].text)
        has_hashes = any(
            text[0] == "#" and not is_comment(text) for text in source.opening.values()
        )
        return lines[0].number if is_one_row and not has_hashes else 0
    while first and RUNS.fullmatch(lines[first - 1].text):
        first -= 1
        if len(lines[first].text) < WRAPPED_LINE:
            problem = "this could be a title or cells; delete it, or add a line x = W, y = H"
            raise LineError(lines[first].number, problem)
    return lines[first].number


def _candidates(source: Source) -> Iterator[Line]:
    """Lines that are not comments, up to one of runs: a header below that is the next pattern's."""
    for number, raw in source.opening.items():
        text = _unquoted(raw)
        if text[:1] not in "#!" or (len(source.opening) == 1 and ALL_ON_ONE_LINE.search(text)):
            yield Line(number, text)
            if "$" in text and RUNS.fullmatch(text.removesuffix("!")):
                return


def _unquoted(text: str) -> str:
    return text.strip().lstrip(">` \ufeff\u200b")
