"""Pictures in text, and `.cells`: one line for each row, one character for each cell."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..._core.game import GRID_BOUNDARIES
from ..._core.grid import Box
from ..canvas import draw
from ..pattern import Pattern
from ..source import ENOUGH, Line, LineError
from .lines import Body
from .marks import HINT, live_marks, unclear
from .rows_or_prose import has_words

BLANKS = " \t\xa0"
EMOJI_STYLE = "\ufe0f"  # may follow a square, and is no cell
TOUCHING = re.compile(r"\S\S")


@dataclass
class _Layout:
    """What a first pass learns, since the meaning of a blank depends on the whole picture."""

    marks: dict[str, int] = field(default_factory=dict)
    mark_counts: set[int] = field(default_factory=set)
    gaps: set[int] = field(default_factory=set)
    indents: set[int] = field(default_factory=set)
    last_marks: set[str] = field(default_factory=set)
    marks_touch: bool = False
    parities: set[int] = field(default_factory=set)
    """Whether marks stand in even columns, in odd ones, or in both."""
    pairs: set[int] | None = field(default_factory=set)
    """The same for pairs of equal marks; None once there is a mark without its twin."""
    shapes: Counter[int] = field(default_factory=Counter)
    """How often each row occurs, by its hash, for as long as all marks come in pairs."""
    # The number of the first line of each of these kinds, or 0 if there is none.
    split_line: int = 0  # with a blank between marks
    ragged_line: int = 0  # with another number of marks than the first row
    blank_line: int = 0
    tab_line: int = 0

    def note(self, blanks: int, line: Line) -> None:
        number, text = line.number, line.text.replace(EMOJI_STYLE, "").rstrip()
        if not text:
            return
        pieces = text.split()
        if new := text.translate(dict.fromkeys(map(ord, [*self.marks, *BLANKS]))):
            if len(pieces) > 1 and len(set(new)) > 2 and has_words(text):
                raise LineError(
                    number, "there are words beside the cells; give them their own line"
                )
            self.marks |= dict.fromkeys(new[:ENOUGH], number)
        if self.mark_counts:
            self.gaps.add(blanks)
        self.mark_counts.add(sum(map(len, pieces)))
        self.last_marks.add(text[-1])
        self.indents.add(indent := len(text) - len(text.lstrip()))
        self.marks_touch = self.marks_touch or bool(TOUCHING.search(text))
        if len(self.parities) < 2:
            self.parities |= {start for start in (0, 1) if text[start::2].strip()}
        if self.pairs is not None and text[indent::2] == text[indent + 1 :: 2]:
            self.pairs.add(indent % 2)
            self.shapes[hash(text)] += 1
        else:
            self.pairs = None
        if len(pieces) > 1:
            self.split_line = self.split_line or number
        if len(self.mark_counts) > 1:
            self.ragged_line = self.ragged_line or number
        if blanks:
            self.blank_line = self.blank_line or number - 1
        if "\t" in text.lstrip("\t") or ("\t" in text and len(self.indents) > 1):
            self.tab_line = self.tab_line or number


def read(body: Body, pattern: Pattern, is_cells: bool, is_framed: bool = False) -> None:
    """Read a picture. In `.cells` an empty line is a row, and the picture is never the whole grid.

    A picture in . and O that is cropped to its live cells is LifeWiki's plaintext, under any name.
    """
    layout = _Layout()
    for blanks, line in body.lines():
        layout.note(blanks, line)
    has_blanks = bool(layout.split_line or layout.ragged_line or len(layout.indents) > 1)
    live = live_marks(layout.marks, pattern.live_mark, has_blanks or is_cells)
    dead = layout.marks.keys() - live
    # With every cell marked, blanks are only layout. Otherwise they are dead cells.
    is_irregular = layout.split_line or layout.ragged_line
    all_marked = bool(dead) and not (layout.marks_touch and is_irregular)
    gaps_are_rows = is_cells or not all_marked or bool(layout.ragged_line)
    _refuse_doubts(layout, live, all_marked, gaps_are_rows)
    as_bits = {ord(mark): int(mark in live) for mark in [*layout.marks, *BLANKS]}

    def rows() -> Iterator[bytes]:
        for blanks, line in body.lines():
            if gaps_are_rows:
                yield from [b""] * blanks
            text = line.text.replace(EMOJI_STYLE, "")
            if all_marked:
                text = "".join(text.split())
            else:  # under a size, the blanks that draw dead cells are never an indent
                text = text[min(layout.indents) if dead or not body.size else 0 :].rstrip()
            yield text.translate(as_bits).encode("ascii", "ignore")

    pattern.cells, drawn = draw(rows())
    is_cropped = pattern.cells.box == Box(0, 0, *drawn)
    names_a_grid = is_framed or pattern.boundary in GRID_BOUNDARIES
    is_plaintext = is_cells or (is_cropped and (live, dead) == ({"O"}, {"."}) and not names_a_grid)
    if not (is_plaintext or body.size):
        _refuse_wide_cells(layout, live)
    if body.size:
        drawn = drawn if dead else body.size.widened(drawn)
        body.size.check(drawn)
        pattern.fill_grid(drawn)
    elif dead and not is_plaintext:
        pattern.fill_grid(drawn)
        pattern.is_cropped = is_cropped


def _refuse_doubts(layout: _Layout, live: set[str], all_marked: bool, gaps_are_rows: bool) -> None:
    marks = set(layout.marks)
    if marks and not live and len(layout.indents) > 1:  # its one mark is drawn among blanks
        raise unclear(marks)
    # Only dots are left off the ends of rows; a short row of other marks has lost some.
    needs_whole_rows = marks == {"0", "1"} or marks - live - {".", "0"}
    if needs_whole_rows and (layout.ragged_line or not all_marked):
        line = layout.ragged_line or layout.split_line
        raise LineError(line, "the rows must be alike in length and spacing, with no frame")
    if layout.tab_line and not all_marked:
        raise LineError(layout.tab_line, f"a tab could stand for any number of dead cells; {HINT}")
    # Blank lines are only spacing if they are even, and no row has had its last dead cells cut off.
    could_be_cut = any(layout.gaps) and layout.last_marks <= live
    if not gaps_are_rows and (len(layout.gaps) > 1 or could_be_cut):
        problem = "this blank line could be an empty row; delete it, or mark its dead cells"
        raise LineError(layout.blank_line, problem)


def _refuse_wide_cells(layout: _Layout, live: set[str]) -> None:
    """Characters are taller than they are wide, so people often give a cell two of them."""
    dead, first_line = layout.marks.keys() - live, min(layout.marks.values(), default=1)
    is_one_column = not layout.split_line and len(layout.indents) == 1
    if not dead and len(layout.parities) == 1 and not is_one_column:
        problem = "the marks are spaced, so a blank could be a dead cell or only a gap"
        raise LineError(first_line, f"{problem}; {HINT}")
    if layout.pairs is None or len(layout.pairs) != 1 or (dead | live <= {".", "*"} and dead):
        return
    # Blocks and rows are common patterns, and come in pairs without being meant so.
    is_unlikely = len(layout.shapes) > 1 and any(count % 2 for count in layout.shapes.values())
    if live & set("█▓") or (is_unlikely and live != {"1"} and max(layout.mark_counts) > 2):
        problem = "every mark is doubled, so a cell could be two characters wide"
        raise LineError(first_line, f"{problem}; {HINT}, one character for each")
