"""Finds the RLE in a file or a paste, and takes away a forum's marks. It parses nothing."""

import re
from collections.abc import Iterator
from typing import Literal

from . import remarks
from .likeness import FENCE, is_comment
from .source import Line, LineError, Source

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
NOT_CELLS = re.compile(r"(?im)^[^\S\n]*(#.*|>[> ]*|`+|\[/code\])")  # comments, and a forum's marks
WRAPPED_LINE = 40  # no title made of b, o and digits alone is this long


def parts(source: Source) -> Iterator[tuple[Kind, Line]]:
    """Each line above the cells, by its kind; the cells in chunks; the !, and what follows."""
    first, has_width = first_line(source), False
    for number, raw in source.lines():
        text = _unquoted(raw)
        if number == first and (header := ALL_ON_ONE_LINE.search(text)):
            before = text[: header.start()].strip()
            yield "comment" if before.startswith("#") else "title", Line(number, before)
            yield "header", Line(number, header[0])
            yield from _cells(source, number, after=header[0])
            return
        if text.startswith("#") or (number < first and "#CXRLE" in text):
            yield "comment", Line(number, text[text.index("#") :])
        elif number < first:
            is_marked = text.startswith(("!", "//")) or FENCE.fullmatch(raw.strip())
            yield "comment" if is_marked else "title", Line(number, text)
        elif header := (number == first and HEADER.search(text)) or HEADER_FIELD.match(text):
            has_width = has_width or bool(SOME_WIDTH.search(text))
            start = min(header.start(), (HEADER_FIELD.search(text) or header).start())
            yield "title", Line(number, FENCE.sub("", text[:start]))
            yield "header", Line(number, text[start:])
        elif has_width and text.startswith("!") and text != "!":
            continue  # the header promised cells, so this is a comment and not the end
        elif text:
            yield from _cells(source, number)
            return


def _cells(source: Source, first: int, after: str = "") -> Iterator[tuple[Kind, Line]]:
    for number, text in source.chunks(first, CHUNK):
        if after:
            text, after = text.partition(after)[2], ""
        remarks.refuse_added_cells(Line(number, text))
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


def first_line(source: Source) -> int:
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
