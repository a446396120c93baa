"""Marked comments, and the borders drawn around them. The difficulty is that # draws cells too."""

import re
from collections.abc import Iterator
from itertools import groupby

from .likeness import Likeness, has_words
from .marks import DEAD
from .source import Line, LineError

# What lies around a pasted pattern; and DOS's end of file.
FENCE = re.compile(r'(?i)```\w*|"""|\[/?code\]|\x1a')
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?][,;\t]")
TAG = re.compile(r"#[A-Z]( |$)|#[rR]\S*/|# +[^\s#.*0-9-]|# +[0-9]+[^\s#.01]")
BORDER = re.compile(r"#+|#+ *(-{3,}|\*{3,}) *#*|# {9,}#")


def is_comment(text: str) -> bool:
    if text[0] != "#":
        return text.startswith(("!", "//")) or bool(FENCE.fullmatch(text))
    if SPREADSHEET_ERROR.match(text) or set(text[:999].split()) <= {"#", *DEAD}:
        return False
    return has_words(text) or bool(TAG.match(text))


def blocks_of_comments(lines: list[Line]) -> Iterator[list[Line]]:
    """Each run of # comments, with the lines beside them that could be their borders."""

    def belongs(line: Line) -> bool:
        return line.text[0] == "#" and (is_comment(line.text) or bool(BORDER.fullmatch(line.text)))

    for in_block, group in groupby(lines, belongs):
        block = list(group)
        if in_block and any(is_comment(line.text) for line in block):
            yield block


def borders_in(block: list[Line], is_on_top: bool, rows: Likeness) -> Iterator[int]:
    """The numbers of the lines that are borders, and not rows. `rows` leaves them all out."""
    comments = [line.number for line in block if is_comment(line.text)]
    above = {line.text for line in block if line.number < comments[-1]}
    below = {line.text for line in block if line.number > comments[0]}
    could_draw_cells = "#" in rows.marks or rows.marks <= DEAD - {"0"}
    for number, text in block:
        if is_comment(text):
            continue
        is_end = number in (comments[0] - 1, comments[-1] + 1)
        encloses = is_end and text in above and text in below
        is_spacing = text == "#" and comments[0] < number < comments[-1]
        if not could_draw_cells or (is_on_top and (encloses or is_spacing)):
            yield number
        elif encloses or (is_on_top and number < comments[-1]):
            is_unlike_rows = rows.widths and len(text) not in rows.widths
            if not (is_unlike_rows and (rows.width or len(text) > max(rows.widths))):
                raise LineError(number, "this could be a comment's border or a row; delete one")
            yield number
        elif text == "#" and number == comments[-1] + 1:
            problem = "this # could be a comment or a cell; delete it, or add its row's dots"
            raise LineError(number, problem)
