"""Accounts for every line of a file made by hand, so that its reader gets only the cells.

A line is cells, a size, a marked comment, a ruled line, or prose above or below the pattern.
Comments and prose may hold settings.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, islice, starmap
from typing import Literal, NamedTuple

from ..._core.grid import Size
from ..._system.errors import LifeError, short_repr
from .. import comments
from ..pattern import Pattern
from ..source import ENOUGH, HEAD_BYTES, Line, LineError, Source
from .marks import HINT
from .rows_or_prose import FENCE, SureRows, has_words, is_comment, is_surely_a_row, width_of

Kind = Literal["blank", "size", "comment", "ruler", "prose", "cells"]

SAMPLE_LINES = 1000
LONG_RULER = 8
RULER = re.compile(r"=+|~+|-+|_+|\*{3,}|#+|#+ *(-{3,}|\*{3,}) *#*|# {9,}#")
LIST_START = re.compile(
    r"""(?xi) (?P<declaration> [\w\s.:*\[\]]*= \s* (?: new [\w\s\[\]]* )? )? (?: [\w.]+ (?=\() )?
    (?= [\[({] \s* (?: [\[({"'] | $ | // | % | (?: -?[0-9.]+ | true | false ) [\s,]+ [-0-9tf] ) )"""
)

SIZE = re.compile(r"([1-9][0-9]{0,7})(?:(?:\s*[,;xX×]\s*|\s+)([1-9][0-9]{0,7}))?[,;\s]*")
PAIR = re.compile(r"[-+]?[0-9]+[\s,;]+[-+]?[0-9]+[,;]*")
PAIR_OF_CELLS = re.compile(r"[01][\s,;]+[01]")


class StatedSize(NamedTuple):
    """One side or two, in either order, and the numbers of their lines."""

    sides: list[int]
    lines: list[int]
    are_named: bool = False
    """If so, the width comes first."""

    def widened(self, drawn: Size) -> Size:
        """Blanks at the ends of rows cannot be seen, so they need not be there."""
        width = self.sides[-1] if drawn.height == self.sides[0] else self.sides[0]
        return Size(max(width, drawn.width), drawn.height)

    def check(self, drawn: Size) -> None:
        if set(self.sides) != set(drawn):
            stated = " by ".join(map(str, self.sides if self.sides[1:] else self.sides * 2))
            problem = f"the stated size is {stated}, but {drawn} cells are drawn"
            raise LineError(self.lines[0], f"{problem}; correct the size, or delete it")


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


def list_start(line: str) -> re.Match[str] | None:
    """What comes before the first bracket, if nested lists begin on this line."""
    return LIST_START.match(line.strip()[:ENOUGH])


def among_cells(prose: Line) -> LineError:
    problem = f"{short_repr(prose.text.strip())} is among the rows of cells"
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
        sure = list(islice(filter(self._is_sure, opening), SAMPLE_LINES))
        self.size = size_above(sure)
        rows = [line.text for line in sure if not (self.size and line.number in self.size.lines)]
        self._is_list = bool(rows and LIST_START.match(rows[0]))
        unruled = [row for row in rows if not RULER.fullmatch(row)]
        self._rows = SureRows(["0 0"] if self._is_list else unruled)
        if len(self._rows.marks) < 2 and not self._is_list:  # so the ruled lines may be cells
            self._rows = SureRows(_with_likely_rows(rows, opening))
        self._characters = "".join(set("".join(rows)) & set(".01Oo, \t"))
        self._first_sure = sure[0].number if sure else 0

    def lines(self) -> Iterator[tuple[int, Line]]:
        blanks, has_started, open_brackets = 0, False, 0
        prose_below: Line | None = None
        empty_rows: list[Line] = []  # of a spreadsheet; they are cells unless a heading follows
        for line in self._source.lines():
            kind = self._kind_of(line)
            if kind == "prose" and open_brackets > 0:
                kind = "cells"
            if kind == "cells" and not has_started and not line.text.strip(" \t,;"):
                empty_rows.append(line)
            elif kind == "cells":
                if prose_below:
                    raise among_cells(prose_below)
                if self._is_list:
                    open_brackets += sum(map(line.text.count, "[({"))
                    open_brackets -= sum(map(line.text.count, "])}"))
                yield from ((0, row) for row in empty_rows)
                yield (blanks if has_started else 0), line
                blanks, has_started, empty_rows = 0, True, []
            elif kind == "blank":
                blanks += 1
            else:
                empty_rows = []
                if kind in ("comment", "prose"):
                    read = comments.read_comment if kind == "comment" else comments.read_prose
                    if not FENCE.fullmatch(line.text.strip()):
                        read(line, self._pattern)
                    self.heading = self.heading if has_started else line
                if has_started and kind != "comment" and not line.text.startswith("#"):
                    prose_below = prose_below or line
        yield from ((0, row) for row in empty_rows)

    def _kind_of(self, line: Line) -> Kind:
        number, text = line.number, line.text.strip()
        if not text:
            return "cells" if self._is_row_of_blanks(line) else "blank"
        if self.size and number in self.size.lines:
            return "size"
        if not text.strip(self._characters):  # most lines, so this is for speed
            return "cells"
        if RULER.fullmatch(text):
            return "ruler" if self._is_ruler(line) else "cells"
        if is_comment(text):
            is_row = text[0] == self._live != "#" or self._rows.has_hashes_as_cells(text)
            return "cells" if is_row else "comment"
        return (
            "cells" if self._is_surely_cells(text) or self._rows.might_be_a_row(text) else "prose"
        )

    def _is_sure(self, line: Line) -> bool:
        if RULER.fullmatch(line.text):
            return line.text[0] not in "=~" and not self._words_beside(line)
        return not is_comment(line.text) and self._is_surely_cells(line.text)

    def _is_surely_cells(self, text: str) -> bool:
        if comments.is_bare_rule(text):
            return False
        return bool(list_start(text)) or is_surely_a_row(text, self._live)

    def _is_row_of_blanks(self, line: Line) -> bool:
        """Under a size, one can be told from an empty line by its length."""
        if not self.size or len(self._rows.marks) > 1:
            return False
        return line.number > self.size.lines[-1] and len(line.text) >= min(self.size.sides)

    def _is_ruler(self, raw: Line) -> bool:
        """A line such as ----- or ##### may set words off, or be a row. In doubt it is refused."""
        line = Line(raw.number, raw.text.strip())
        mark, length, rows = line.text[0], len(line.text), self._rows
        if not rows.could_include(line.text):
            return mark != self._live
        if not (words := self._words_beside(line)):
            return False
        is_long = length >= LONG_RULER and length > max(rows.widths, default=length)
        if mark == "#":
            is_box = self._has_a_twin(line)
            if is_box and line.number < self._first_sure and raw.text[0] == "#":
                return True
            looks_like_one = is_box or is_long or length == 1
        else:
            looks_like_one = is_long or length == len(words) or (mark == "*" and "O" in rows.marks)
        if looks_like_one and (mark == "*" or length == 1 or rows.width in (None, length)):
            problem = "this could be a row or a border or underline"
            raise LineError(line.number, f"{problem}; delete it, or put an empty line beside it")
        return looks_like_one

    def _words_beside(self, line: Line) -> str:
        """A comment for a line of #, and prose for any other."""
        beside = (self._source.opening.get(line.number + step, " ") for step in (-1, 1))
        if line.text[0] == "#":
            return next(filter(is_comment, beside), "")
        return next((text for text in beside if has_words(text) and not is_comment(text)), "")

    def _has_a_twin(self, line: Line) -> bool:
        """Whether the same line, or nothing but comments, lies beyond the comments beside it."""
        opening = self._source.opening
        for step in (-1, 1):
            numbers = count(line.number + step, step)
            beyond = next(n for n in numbers if not is_comment(opening.get(n, " ")))
            if beyond != line.number + step and opening.get(beyond) == line.text:
                return True
        return line.text == "#" and is_comment(opening.get(line.number + 1, " "))


def _with_likely_rows(rows: list[str], opening: list[Line]) -> list[str]:
    """Letters can be marks too, and then rows look like words."""
    sure = SureRows(rows)
    words = (line.text for line in opening[:SAMPLE_LINES] if has_words(line.text))
    return rows + [text for text in words if text[0] != "!" and sure.fits_two_marks(text)]


def size_above(rows: list[Line]) -> StatedSize | None:
    """`rows` are the first lines that are neither comments nor prose."""
    sides: list[int] = []
    lines = []
    for index, line in enumerate(rows[:-1][:2]):
        if not (match := SIZE.fullmatch(line.text)):
            break
        numbers = [int(number) for number in match.groups() if number]
        below = [row.text for row in rows[index + 1 :]]
        if len(sides + numbers) > 2 or _could_be_cells(line.text, numbers, below):
            break
        sides += numbers
        lines.append(line.number)
    return StatedSize(sides, lines) if sides else None


def _could_be_cells(text: str, numbers: list[int], below: list[str]) -> bool:
    if max(numbers) == 1:
        return True
    if len(numbers) == 2:  # the first of a list of coordinates, unless it heads a table that fits
        fits = all(map(PAIR_OF_CELLS.fullmatch, below)) and set(numbers) == {2, len(below)}
        return any(map(PAIR.fullmatch, below)) and not fits
    width = width_of(below[-1])
    has_ones_among_dots = {"1", "."} <= set("".join(below)) and numbers != [width]
    return not text.strip("01") and (len(text) == width or has_ones_among_dots)
