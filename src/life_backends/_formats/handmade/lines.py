"""Classify every line of a hand-made file, so that the readers see only the rows of cells.

A line is a row of cells, a grid size, a comment, a ruler (such as "-----"), or prose above or below
the pattern. Comments and prose may contain settings.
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
from ..source import HEAD_BYTES, PEEK_LENGTH, Line, LineError, Source
from .symbols import (
    DRAWING_ADVICE,
    FENCE,
    RowStyle,
    has_words,
    is_comment,
    is_surely_a_row,
    width_of,
)

Kind = Literal["blank", "size", "comment", "ruler", "prose", "cells"]

SAMPLE_LINES = 1000
MIN_LONG_RULER = 8
# A line that may be decoration, such as "=====", "*****" or "## ----- ##".
RULER = re.compile(r"=+|~+|-+|_+|\*{3,}|#+|#+ *(-{3,}|\*{3,}) *#*|# {9,}#")
# The text before a list's first bracket, such as "int grid[4][5] = " or "np.array".
LIST_START = re.compile(
    r"""(?xi) (?P<declaration> [\w\s.:*\[\]]*= \s* (?: new [\w\s\[\]]* )? )? (?: [\w.]+ (?=\() )?
    (?= [\[({] \s* (?: [\[({"'] | $ | // | % | (?: -?[0-9.]+ | true | false ) [\s,]+ [-0-9tf] ) )"""
)

# A grid size, such as "6", "5 7" or "5x7".
SIZE = re.compile(r"([1-9][0-9]{0,7})(?:(?:\s*[,;xX×]\s*|\s+)([1-9][0-9]{0,7}))?[,;\s]*")
PAIR = re.compile(r"[-+]?[0-9]+[\s,;]+[-+]?[0-9]+[,;]*")
PAIR_OF_CELLS = re.compile(r"[01][\s,;]+[01]")


class StatedSize(NamedTuple):
    """A grid size that a file states above its cells, such as "5 7"."""

    sides: list[int]
    """The width and height in either order, or one number for a square grid."""
    lines: list[int]
    """The numbers of the lines on which the size is written."""
    are_named: bool = False
    """Whether the file says which side is which. If so, `sides` has the width first."""

    def widened(self, drawn: Size) -> Size:
        """Return `drawn`, the size of a grid drawn as text, widened to the file's stated width.

        When dead cells are drawn as spaces, people leave them off the ends of the rows.
        """
        width = self.sides[-1] if drawn.height == self.sides[0] else self.sides[0]
        return Size(max(width, drawn.width), drawn.height)

    def check(self, drawn: Size) -> None:
        """Raise LineError unless `drawn`, the size of the cells in a file, is the size it states.

        The file may state the width and height in either order.
        """
        if set(self.sides) != set(drawn):
            stated = " by ".join(map(str, self.sides if self.sides[1:] else self.sides * 2))
            problem = f"the stated size is {stated}, but {drawn} cells are drawn"
            raise LineError(self.lines[0], f"{problem}; correct the size, or delete it")


@dataclass(frozen=True)
class Body:
    """The lines that hold cells in a text file of no standard format, such as a typed grid or CSV.

    Any grid size or column heading that the file gives above those lines is included.
    """

    lines: Callable[[], Iterator[tuple[int, Line]]]
    """Iterates over the rows from the start, as (number of blank lines above, row)."""
    sample: list[str]
    """The text of the first rows, which is used to detect their format."""
    size: StatedSize | None = None
    """The grid size that the file states, if any."""
    heading: Line | None = None
    """The last comment or line of prose above the rows, which may name the columns."""


def body_of(source: Source, pattern: Pattern) -> Body:
    """Return the lines that hold cells in a text file of no standard format, such as a typed grid.

    Comments and other text, such as a title, are read into `pattern`.
    """
    classifier = _LineClassifier(source, pattern)
    sample = [line.text for _, line in islice(classifier.lines(), SAMPLE_LINES)]
    if not sample:
        raise LifeError(f"there is no pattern in the file; give RLE, or {DRAWING_ADVICE}")
    return Body(classifier.lines, sample, classifier.size, classifier.heading)


def list_start(line: str) -> re.Match[str] | None:
    """Return a match if a line begins a list literal, such as "grid = [[0, 1],", or else None.

    The match covers the text before the list's opening bracket, here "grid = ".
    """
    return LIST_START.match(line.strip()[:PEEK_LENGTH])


def prose_between_rows_error(prose: Line) -> LineError:
    """Return the error for a line of prose that lies between two rows of cells."""
    problem = f"{short_repr(prose.text.strip())} is among the rows of cells"
    return LineError(prose.number, f"{problem}; give one pattern, and put # before a comment")


class _LineClassifier:
    """Separates the rows of cells in a free-form text file from its comments, titles and so on.

    The constructor learns which symbols and widths the rows have from the early lines that can only
    be cells. Each doubtful line is then compared with those rows.
    """

    def __init__(self, source: Source, pattern: Pattern) -> None:
        self._source, self._pattern, self._live = source, pattern, pattern.live_symbol
        self.heading: Line | None = None
        opening = list(starmap(Line, source.opening.items()))
        not_comments = (line for line in opening[:-1] or opening if not is_comment(line.text))
        if len(source.head) == HEAD_BYTES and not any(not_comments):
            raise LifeError("the comments above the pattern exceed the limit of 1 MiB")
        sure = list(islice(filter(self._is_clearly_data, opening), SAMPLE_LINES))
        self.size = _size_above(sure)
        rows = [line.text for line in sure if not (self.size and line.number in self.size.lines)]
        self._is_list = bool(rows and LIST_START.match(rows[0]))
        unruled = [row for row in rows if not RULER.fullmatch(row)]
        self._rows = RowStyle(["0 0"] if self._is_list else unruled)
        if len(self._rows.symbols) < 2 and not self._is_list:
            # The second symbol has not been seen, so lines such as "---" may be rows.
            self._rows = RowStyle(_with_likely_rows(rows, opening))
        self._characters = "".join(set("".join(rows)) & set(".01Oo, \t"))
        self._first_data_line = sure[0].number if sure else 0

    def lines(self) -> Iterator[tuple[int, Line]]:
        """Yield (number of blank lines above, line) for each line of the file that holds cells.

        Comments and other text are stored in the pattern that is being read.

        Raises:
            LineError: If unmarked text lies between two rows of cells, or a line such as "-----"
                could be either cells or decoration.
        """
        blanks, has_started, open_brackets = 0, False, 0
        prose_below: Line | None = None
        # A spreadsheet's ",,," rows are cells, unless a heading follows.
        empty_rows: list[Line] = []
        for line in self._source.lines():
            kind = self._kind_of(line)
            if kind == "prose" and open_brackets > 0:
                kind = "cells"
            if kind == "cells" and not has_started and not line.text.strip(" \t,;"):
                empty_rows.append(line)
            elif kind == "cells":
                if prose_below:
                    raise prose_between_rows_error(prose_below)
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
        """Classify a line as blank, a grid size, a comment, a ruler ("-----"), prose or cells."""
        number, text = line.number, line.text.strip()
        if not text:
            return "cells" if self._is_row_of_blanks(line) else "blank"
        if self.size and number in self.size.lines:
            return "size"
        if not text.strip(self._characters):  # a fast path for ordinary rows
            return "cells"
        if RULER.fullmatch(text):
            return "ruler" if self._is_ruler(line) else "cells"
        if is_comment(text):
            is_row = text[0] == self._live != "#" or self._rows.has_hashes_as_cells(text)
            return "cells" if is_row else "comment"
        is_row = self._is_surely_cells(text) or self._rows.might_be_a_row(text)
        return "cells" if is_row else "prose"

    def _is_clearly_data(self, line: Line) -> bool:
        """Return whether a line clearly holds cells or a grid size, and not words or decoration.

        Such lines are the examples with which the file's doubtful lines are compared.
        """
        if RULER.fullmatch(line.text):
            return line.text[0] not in "=~" and not self._words_beside(line)
        return not is_comment(line.text) and self._is_surely_cells(line.text)

    def _is_surely_cells(self, text: str) -> bool:
        """Return whether the text is clearly a row of cells or the start of a nested list."""
        if comments.is_bare_rule(text):
            return False
        return bool(list_start(text)) or is_surely_a_row(text, self._live)

    def _is_row_of_blanks(self, line: Line) -> bool:
        """Return whether a line of spaces is a row of dead cells, and not just a blank line.

        It is a row only if the file states a grid size above it, dead cells are drawn as spaces,
        and the line is at least as long as the grid's shorter side.
        """
        if not self.size or len(self._rows.symbols) > 1:
            return False
        return line.number > self.size.lines[-1] and len(line.text) >= min(self.size.sides)

    def _is_ruler(self, raw: Line) -> bool:
        """Return whether a line such as "-----" or "#####" is decoration, and not a row of cells.

        Raises:
            LineError: If the line could be either.
        """
        line = Line(raw.number, raw.text.strip())
        symbol, length, rows = line.text[0], len(line.text), self._rows
        if not rows.could_include(line.text):
            return symbol != self._live
        if not (words := self._words_beside(line)):
            return False
        is_long = length >= MIN_LONG_RULER and length > max(rows.widths, default=length)
        if symbol == "#":
            is_box = self._borders_comment_box(line)
            if is_box and line.number < self._first_data_line and raw.text[0] == "#":
                return True
            looks_like_ruler = is_box or is_long or length == 1
        else:
            looks_like_ruler = (
                is_long or length == len(words) or (symbol == "*" and "O" in rows.symbols)
            )
        if looks_like_ruler and (symbol == "*" or length == 1 or rows.width in (None, length)):
            problem = "this could be a row or a border or underline"
            raise LineError(line.number, f"{problem}; delete it, or put an empty line beside it")
        return looks_like_ruler

    def _words_beside(self, line: Line) -> str:
        """Return the adjacent text that a line such as "-----" could be underlining or framing.

        For a line of # characters, the text must be a comment. For any other line, it must be words
        that are not a comment. The result is "" if neither the line above nor the line below
        qualifies.
        """
        beside = (self._source.opening.get(line.number + step, " ") for step in (-1, 1))
        if line.text[0] == "#":
            return next(filter(is_comment, beside), "")
        return next((text for text in beside if has_words(text) and not is_comment(text)), "")

    def _borders_comment_box(self, line: Line) -> bool:
        """Return whether a line of # characters is the top or bottom of a box of comments.

        It is if comments lie between this line and an identical line, or if this line is a single #
        with a comment below it.
        """
        opening = self._source.opening
        for step in (-1, 1):
            numbers = count(line.number + step, step)
            beyond = next(n for n in numbers if not is_comment(opening.get(n, " ")))
            if beyond != line.number + step and opening.get(beyond) == line.text:
                return True
        return line.text == "#" and is_comment(opening.get(line.number + 1, " "))


def _with_likely_rows(rows: list[str], opening: list[Line]) -> list[str]:
    """Return the known rows of cells, `rows`, plus lines that look like words but may be cells.

    `opening` holds the file's first lines. Cells may be drawn with letters, as in "bob", so a line
    is added if it and `rows` together use at most two different symbols.
    """
    sure = RowStyle(rows)
    words = (line.text for line in opening[:SAMPLE_LINES] if has_words(line.text))
    return rows + [text for text in words if text[0] != "!" and sure.fits_two_symbols(text)]


def _size_above(rows: list[Line]) -> StatedSize | None:
    """Return the grid size, such as "5 7", that a file states above its cells, or None if none.

    `rows` holds the file's first lines other than comments and words. The size may take up one or
    two of those lines.
    """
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
    """Return whether a line of one or two numbers could be cells, and not the grid's size.

    `numbers` holds the numbers in the line `text`, and `below` holds the following lines.
    """
    if max(numbers) == 1:
        return True
    if len(numbers) == 2:  # a pair above other pairs is a cell, unless it is the size of that table
        fits = all(map(PAIR_OF_CELLS.fullmatch, below)) and set(numbers) == {2, len(below)}
        return any(map(PAIR.fullmatch, below)) and not fits
    width = width_of(below[-1])
    has_ones_among_dots = {"1", "."} <= set("".join(below)) and numbers != [width]
    return not text.strip("01") and (len(text) == width or has_ones_among_dots)
