"""Reads RLE with Golly's extensions, wherever it is in a file or in a paste from a forum."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from ..._core.grid import Box
from ..._core.plane import EMPTY_BOX
from ..._system.errors import LifeError, short_repr
from .. import comments
from ..canvas import Canvas
from ..handmade.rows_or_prose import FENCE, is_comment
from ..kept_comments import MAX_BYTES
from ..pattern import Pattern, parse_rule_field
from ..source import ENOUGH, Line, LineError, Source, at_line
from .runs import Body

Kind = Literal["title", "comment", "header", "cells", "end", "remark", "afterword", "dropped"]

CHUNK = 1 << 16  # characters of cells at a time; the arrays made from them stay in the cache
HEADER = re.compile(r"(?i)(?<![a-z0-9])x\s*=\s*[0-9]+[\s,;]+y\s*=\s*[0-9]+")
ALL_ON_ONE_LINE = re.compile(
    HEADER.pattern + r"([\s,;]+rule\s*=\s*[^\s$!]+)?(?= +[0-9.box-zA-F\\]*[$!])"
)
HEADER_FIELD = re.compile(r"(?i)(?<![a-z])(x|y|rule)\s*=")
ANY_HEADER_FIELD = re.compile(r"(?i)((?<![a-z])(?:x|y|rule)|(?<=[\s,;])[a-z_]\w*)\s*=")
SOME_HEADER = re.compile(r"(?i)[xy]\s*=(?!.*[\[({])")  # and not a list that is named x
SOME_WIDTH = re.compile(r"(?i)(?<![a-z])x\s*=\s*0*[1-9]")
RUNS = re.compile(r"(?i)[0-9boxyz.a$\s]*")
SURELY_RUNS = re.compile(r"(?i)[0-9boa.]\$|\$[0-9]*[boa.]|^[0-9bo]*[ob]\s*!")
STARTS_CELLS = re.compile(r"(?i).*[$!]|[0-9boxyz.a]*[boxyz.a]$")  # said of a word
NOT_CELLS = re.compile(r"(?im)^[^\S\n]*(#.*|>[> ]*|`+|\[/code\])")  # comments, and a forum's marks
MARKDOWN_ESCAPE = re.compile(r"\\(?=[$!]|\Z)")  # a chunk may end between the two characters
SECOND_PATTERN = "a second pattern"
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
                    if _starts_a_pattern(line):
                        pattern.dropped.add(SECOND_PATTERN)
                case "comment" if line.text.upper().startswith("#CXRLE"):
                    _read_extension(line.text, pattern)
                case "comment":
                    comments.read_comment(line, pattern)
                case "header":
                    if has_header and HEADER.match(line.text):
                        raise LifeError("x and y are given again; write coordinates like 2,1")
                    _read_header(line, sides, pattern)
                    has_header = True
                case "cells":
                    body = body or Body(canvas, pattern.has_history)
                    body.add(line)
                case "end":
                    has_end = True
                case "remark":  # a comment below the header, which is too late to set anything
                    pattern.comments.add(line)
                case "afterword":
                    pattern.pass_over(line)
                case "dropped":
                    pattern.dropped.add(line.text)
    if body and body.has_lettered_cells:
        pattern.dropped.add("cells that are marked x, y or z")
    if body and body.is_in_a_run and not has_end:
        last_line = line.number + line.text.rstrip().count("\n")
        raise LineError(
            last_line, "it ends in the middle of a run; the file may have been cut short"
        )
    live = canvas.box or EMPTY_BOX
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


def _read_header(line: Line, sides: dict[str, int], pattern: Pattern) -> None:
    header, marker, comment = line.text.partition("#")
    if comment:
        pattern.comments.add(Line(line.number, marker + comment))
    _, *fields = ANY_HEADER_FIELD.split(header)
    others = []
    for key, text in zip(fields[::2], fields[1::2], strict=True):
        value = text.strip().rstrip(",;").strip()
        if "$" in value or "!" in value:
            raise LifeError("the cells are on the header's line; start a new line for them")
        if key.lower() == "rule":
            pattern.set_rule(value)
        elif key.lower() in ("boundary", "wrap"):
            comments.obey(Line(line.number, f"{key} = {value}"), pattern)
        elif key.lower() not in sides:
            if "rule" in value.lower() or (_is_a_rule(value) and not value.isdecimal()):
                raise LifeError("cannot read the header's rule; write it like rule = B36/S23")
            others.append(f"{key} = {value}")
        elif re.fullmatch(r"[0-9]{1,30}", value):
            sides[key.lower()] = int(value)
        else:
            raise LifeError(
                f"{key} = {short_repr(value)} is not a size; write it like x = 3, y = 3"
            )
    if others:  # Golly ignores them
        pattern.pass_over(Line(line.number, ", ".join(others)))
        pattern.dropped.add("header keys other than x, y and rule")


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
            if not FENCE.fullmatch(raw.strip()):
                yield "comment" if text.startswith(("!", "//")) else "title", Line(number, text)
        elif match := (number == first and HEADER.search(text)) or HEADER_FIELD.match(text):
            start = min(match.start(), (HEADER_FIELD.search(text) or match).start())
            yield "title", Line(number, FENCE.sub("", text[:start]))
            header = Line(number, text[start:])
        elif has_width and text.startswith("!") and text != "!":
            yield "remark", Line(number, text)  # the header promised cells, so it is not the end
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
        problem = f"{short_repr(word)} could be cells or the rest of the rule"
        raise LineError(below.number, f"{problem}; put the header on one line")
    return False


def _is_a_rule(text: str) -> bool:
    with suppress(LifeError):
        return "#" not in text and bool(parse_rule_field(text).rule)
    return False


def _cells(source: Source, first: int, after: str = "") -> Iterator[tuple[Kind, Line]]:
    chunks = source.chunks(first, CHUNK)
    for number, raw in chunks:
        if after:
            raw, after = raw.partition(after)[2], ""
        comments.refuse_added_cells(Line(number, raw))
        text = NOT_CELLS.sub("", raw) if any(mark in raw for mark in "#>`[") else raw
        text, end, rest = text.partition("!")
        if "#" in raw:
            for index, line in enumerate(raw.split("\n")[: text.count("\n") + 1], number):
                if line.lstrip().startswith("#"):
                    yield "remark", Line(index, line)
        yield "cells", Line(number, MARKDOWN_ESCAPE.sub("", text) if "\\" in text else text)
        if end:
            yield "end", Line(number, end)
            lines_above = text.count("\n")
            _, newline, below = raw.split("\n", lines_above)[-1].partition("\n")
            rest = rest.partition("\n")[0] + newline + below  # with its comments again
            yield from _after_the_end(number + lines_above, rest, chunks)
            return


def _after_the_end(first: int, text: str, chunks: Iterator[Line]) -> Iterator[tuple[Kind, Line]]:
    """Yield what follows the !. It is all kept as comments, unless it holds another pattern."""
    while len(text) <= MAX_BYTES and (chunk := next(chunks, None)):
        text += chunk.text
    lines = [
        Line(number, words)
        for number, line in enumerate(text.split("\n"), first)
        if (words := _unquoted(FENCE.sub("", line)).rstrip("`")).strip("!")
    ]
    prose = [Line(number, words.strip(" \t!")) for number, words in lines if words[0] != "#"]
    yield from (("afterword", line) for line in prose)
    if second := next(filter(_starts_a_pattern, lines), None):
        yield "dropped", Line(second.number, SECOND_PATTERN)
    else:
        yield from (("remark", line) for line in lines)
        if len(text) > MAX_BYTES:
            yield "dropped", Line(first, f"more than {MAX_BYTES >> 10} KiB after the !")


def _starts_a_pattern(line: Line) -> bool:
    text = line.text[:ENOUGH].replace("\\", "")
    is_runs = RUNS.fullmatch(text.partition("!")[0]) and SURELY_RUNS.search(text)
    return not text.startswith("#") and bool(
        is_runs or HEADER.search(text) or text.startswith("[M2]")
    )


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
        text = MARKDOWN_ESCAPE.sub("", _unquoted(raw))
        if text[:1] not in "#!" or (len(source.opening) == 1 and ALL_ON_ONE_LINE.search(text)):
            yield Line(number, text)
            if "$" in text and RUNS.fullmatch(text.removesuffix("!")):
                return


def _unquoted(text: str) -> str:
    return text.strip().lstrip(">` \ufeff\u200b")
