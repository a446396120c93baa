"""Accounts for every line of a file made by hand, so that its reader gets only the cells.

A line is cells, a size, a marked comment, or prose above or below the pattern. Comments and prose
may hold settings. RLE has its own cleaning, in rle_cleaning.py.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, starmap
from typing import Literal

from .._system.errors import LifeError, quoted
from . import remarks
from .comments import blocks_of_comments, borders_in, is_comment
from .likeness import Likeness, has_words, is_surely_a_row
from .marks import DEAD, HINT
from .pattern import Pattern
from .source import HEAD_BYTES, Line, LineError, Source
from .stated_size import StatedSize, size_above

Kind = Literal["blank", "size", "comment", "decoration", "prose", "cells"]

SAMPLE_LINES = 1000
RULED_LINE = re.compile(r"=+|~+|-+|_+")
LIST_START = re.compile(
    r"""(?xi) (?P<declaration> [\w\s.:*\[\]]*= \s* (?: new [\w\s\[\]]* )? )? (?: [\w.]+ (?=\() )?
    (?= [\[({] \s* (?: [\[({"'] | $ | // | (?: -?[0-9.]+ | true | false ) [\s,]+ [-0-9tf] ) )"""
)


@dataclass(frozen=True)
class Body:
    """The lines that hold a file's cells."""

    lines: Callable[[], Iterator[tuple[int, Line]]]
    """Each from the first on, with how many blank ones precede it."""
    sample: list[str]
    """The first of them, to tell their form by."""
    size: StatedSize | None = None
    heading: Line | None = None
    """The last comment or prose above them."""


def body_of(source: Source, pattern: Pattern) -> Body:
    cleaner = _Cleaner(source, pattern)
    sample = [line.text for _, line in islice(cleaner.lines(), SAMPLE_LINES)]
    if not sample:
        raise LifeError(f"there is no pattern in it; give RLE, or {HINT}")
    return Body(cleaner.lines, sample, cleaner.size, cleaner.heading)


def among_cells(prose: Line) -> LineError:
    problem = f"{quoted(prose.text.strip())} is among the rows of cells"
    return LineError(prose.number, f"{problem}; give one pattern, and put # before a comment")


class _Cleaner:
    """Learns from the opening of a file what its rows are like, and then sorts all its lines."""

    def __init__(self, source: Source, pattern: Pattern) -> None:
        self._source, self._pattern, self._live = source, pattern, pattern.live_mark
        self.heading: Line | None = None
        opening = list(starmap(Line, source.opening.items()))
        unmarked = (line for line in opening[:-1] or opening if not is_comment(line.text))
        if len(source.head) == HEAD_BYTES and not any(unmarked):
            raise LifeError("the comments above the pattern pass the limit of 1 MiB")
        blocks = list(blocks_of_comments(opening))
        in_blocks = {line.number for block in blocks for line in block}
        outside = (line for line in opening if line.number not in in_blocks)
        sure = list(islice(filter(self._is_sure, outside), SAMPLE_LINES))
        self.size = size_above(sure)
        rows = [line.text for line in sure if not (self.size and line.number in self.size.lines)]
        self._is_list = bool(rows and LIST_START.match(rows[0]))
        rows = ["0 0"] if self._is_list else _with_likely_rows(_unruled(rows), opening)
        self._likeness = Likeness(rows)
        self._characters = "".join(set("".join(rows)) & set(".*01Oo, \t"))
        self._doubtful_stars = set(self._stars_in_doubt(sure))
        self._borders = {
            number
            for block in blocks
            for number in borders_in(block, not sure or block[0] < sure[0], self._likeness)
        }
        self._empty_rows_above: set[int] = set()  # finding them sorts lines, which reads this
        self._empty_rows_above.update(self._empty_rows_among_headings(opening))

    def lines(self) -> Iterator[tuple[int, Line]]:
        blanks, has_started, open_brackets = 0, False, 0
        prose_below: Line | None = None
        for line in self._source.lines():
            kind = self._kind_of(line)
            if kind == "prose" and open_brackets > 0:
                kind = "cells"
            if kind == "cells":
                if prose_below:
                    raise among_cells(prose_below)
                if self._is_list:
                    open_brackets += sum(map(line.text.count, "[({"))
                    open_brackets -= sum(map(line.text.count, "])}"))
                yield (blanks if has_started else 0), line
                blanks, has_started = 0, True
            elif kind == "blank":
                blanks += 1
            elif kind in ("comment", "prose"):
                read = remarks.read_comment if kind == "comment" else remarks.read_prose
                read(line, self._pattern)
                if not has_started:
                    self.heading = line
                elif kind == "prose":
                    prose_below = prose_below or line
            elif kind == "decoration" and has_started:
                prose_below = prose_below or line

    def _kind_of(self, line: Line) -> Kind:
        number, text = line.number, line.text.strip()
        if not text:
            return "cells" if self._is_row_of_blanks(line) else "blank"
        if number in self._empty_rows_above:
            return "blank"
        if self.size and number in self.size.lines:
            return "size"
        if number in self._borders:
            return "comment"
        if number in self._doubtful_stars:
            raise LineError(number, "this could be a row or a border; delete it, or add dead cells")
        if not text.strip(self._characters):  # most lines, so this is for speed
            return "cells"
        if self._is_comment(text):
            return "comment"
        if RULED_LINE.fullmatch(text):
            return "cells" if self._is_ruled_row(Line(number, text)) else "decoration"
        if self._is_surely_cells(text) or self._likeness.might_be_a_row(text):
            return "cells"
        return "prose"

    def _empty_rows_among_headings(self, opening: list[Line]) -> list[int]:
        """A spreadsheet's empty row is dead cells only if no heading follows it."""
        empty, last_heading = [], 0
        for line in opening:
            if not line.text.strip(" \t,;"):
                empty.append(line.number)
            elif self._kind_of(line) == "cells":
                break
            else:
                last_heading = line.number
        return [number for number in empty if number < last_heading]

    def _is_sure(self, line: Line) -> bool:
        if is_comment(line.text):
            return False
        if RULED_LINE.fullmatch(line.text):
            return line.text[0] in "-_" and not self._title_above(line)
        return self._is_surely_cells(line.text)

    def _is_surely_cells(self, text: str) -> bool:
        if remarks.is_bare_rule(text):
            return False
        return bool(LIST_START.match(text[:999])) or is_surely_a_row(text, self._live)

    def _is_comment(self, text: str) -> bool:
        if text[0] == "#":
            return is_comment(text) and not self._likeness.might_be_a_row_of_hashes(text)
        return is_comment(text) and text[0] != self._live

    def _is_row_of_blanks(self, line: Line) -> bool:
        """Under a size, one can be told from an empty line by its length."""
        if not self.size or len(self._likeness.marks) > 1:
            return False
        return line.number > self.size.lines[-1] and len(line.text) >= min(self.size.sides)

    def _is_ruled_row(self, line: Line) -> bool:
        """For a line of - or _, which could be dead cells or underline a title."""
        title, length, rows = self._title_above(line), len(line.text), self._likeness
        if line.text[0] in rows.marks:
            is_row = not title or length != len(title)
            is_in_doubt = not is_row and length == rows.width
        else:
            is_row = False
            has_no_dead_mark = len(rows.marks) < 2 and line.text[0] in DEAD
            is_in_doubt = has_no_dead_mark and rows.widths == {length} and length != len(title)
        if is_in_doubt:
            problem = "this could be a row or the title's underline; put an empty line above a row"
            raise LineError(line.number, problem)
        return is_row

    def _stars_in_doubt(self, rows: list[Line]) -> Iterator[int]:
        """A first or last line of * that fits its title better than the picture, or its marks."""
        for line, others in ((rows[:1], rows[1:]), (rows[-1:], rows[:-1])):
            if others and set(line[0].text) == {"*"} and (length := len(line[0].text)) > 2:
                picture = Likeness([row.text for row in others])
                is_underline = (
                    len(self._title_above(line[0])) == length != (picture.width or length)
                )
                if is_underline or picture.marks == {".", "O"}:
                    yield line[0].number

    def _title_above(self, line: Line) -> str:
        above = self._source.opening.get(line.number - 1, "")
        return above if has_words(above) and not is_comment(above) else ""


def _unruled(rows: list[str]) -> list[str]:
    """Without lines of - or _, unless those could be the dead cells of the other rows."""
    others = [row for row in rows if not RULED_LINE.fullmatch(row)]
    return rows if len(Likeness(others).marks) < 2 else others


def _with_likely_rows(rows: list[str], opening: list[Line]) -> list[str]:
    """Letters can be marks too, and then rows look like words."""
    likeness = Likeness(rows)
    if len(likeness.marks) > 1 or len(rows) == SAMPLE_LINES:
        return rows
    words = (line.text for line in opening[:SAMPLE_LINES] if has_words(line.text))
    return rows + [text for text in words if text[0] != "!" and likeness.fits_two_marks(text)]
