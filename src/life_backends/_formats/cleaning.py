"""Takes away what people put around rows of cells: titles, comments, banners and code fences.

Readers get only the lines that are theirs to parse. RLE has its own cleaning, in rle_cleaning.py.
"""

import re
from collections.abc import Callable, Iterator
from itertools import starmap, takewhile

from .source import Line, LineError, Source

WORD = re.compile(r"[^\W\d_]{2,}")
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?][,;\t]")
FENCE = re.compile(r"(?i)```\w*|\[/?code\]|\x1a")  # around a pasted pattern; and DOS's end of file


def is_title(line: str) -> bool:
    """Whether it is mostly words. A first row of cells with a typing error in it is not."""
    letters = sum(len(word) for word in WORD.findall(line[:999]) if word.strip("OoXx"))
    return letters > line.count(".") + line.count("*") or not line.strip().strip("=")


def is_comment(text: str) -> bool:
    """# also draws live cells, so it starts a comment only where words follow."""
    if text[0] != "#":
        return text[0] == "!" or bool(FENCE.fullmatch(text))
    if SPREADSHEET_ERROR.match(text):
        return False
    has_words = any(word.strip("OoXx") for word in WORD.findall(text[:999]))
    return has_words or bool(re.match(r"#[A-Z]( |$)|# +[^\s#.*0-9-]|# +[0-9]+[^\s#.01]", text))


def row_lines(
    source: Source, is_row: Callable[[str], bool], read_remark: Callable[[str], None]
) -> Iterator[tuple[int, Line]]:
    """Each line from the first row on, but for comments, with how many blank ones precede it."""
    blanks, started, after_title, banner_end = 0, False, False, _end_of_banner(source)
    for number, line in source.lines():
        text = line.strip()
        is_underline = after_title and not text.strip("-~_")
        if not text:
            blanks += 1
        elif number <= banner_end or is_comment(text):
            read_remark(text)
        elif started or (is_row(line) and not is_underline):
            yield (blanks if started else 0), Line(number, line.rstrip(" \xa0"))
            blanks, started = 0, True
        else:
            read_remark(text)
            after_title = True


def below_title(source: Source, read_remark: Callable[[str], None]) -> Iterator[Line]:
    """The lines below any title, less the indent that the # lines show the whole file to have."""
    started, indent = False, ""
    for number, line in source.lines():
        text = line.strip()
        if text.startswith("#"):
            indent = line[: line.index("#")]
        elif not started and (not text or is_title(text)):
            read_remark(text)
            continue
        started = True
        yield Line(number, line.rstrip().removeprefix(indent))


def _end_of_banner(source: Source) -> int:
    """The last line of the # comments at the top, among which a line of # alone is decoration."""
    top = list(takewhile(lambda line: line.text[0] == "#", starmap(Line, source.opening.items())))
    comments = [index for index, line in enumerate(top) if is_comment(line.text)]
    if not comments:
        return 0
    above, below = top[: comments[-1] + 1], top[min(comments[-1] + 1, len(top) - 1)]
    if any(line.text == below.text for line in above):  # it closes the banner as it opened
        return below.number
    if below.text != "#":
        return above[-1].number
    if any("#" in text for number, text in source.opening.items() if number > below.number):
        problem = "this # could be a comment or a cell; delete it, or add its row's dots"
        raise LineError(below.number, problem)
    return below.number
