"""Pictures in text, and `.cells`: one line for each row, one character for each cell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from .._spec.grid import Box, live_box, size_of
from .._spec.snapshot import Snapshot
from .._system.errors import LifeError, quoted
from .cleaning import is_title, row_lines
from .pattern import Pattern
from .rows import draw, text_rows
from .source import Line, LineError, Source

LIVE_MARKS, DEAD_MARKS = "*OoXx#1", ".0"
NOT_A_CELL = re.compile(r"[^*OoXx#1.0 \t\xa0]")
TOUCHING = re.compile(r"\S\S")
AS_BITS = bytes(chr(code) in LIVE_MARKS for code in range(256))
HINT = "draw live cells as * and dead ones as ."


@dataclass
class _Layout:
    """What a first pass learns, since the meaning of a blank depends on the whole picture."""

    marks: set[str] = field(default_factory=set)
    mark_counts: set[int] = field(default_factory=set)
    gaps: set[int] = field(default_factory=set)
    indent: int = 1 << 62
    rows: int = 0
    marks_touch: bool = False
    # The number of the first line of each of these kinds, or 0 if there is none.
    split_line: int = 0  # with a blank between marks
    ragged_line: int = 0  # with another number of marks than the first row
    blank_line: int = 0
    tab_line: int = 0

    def note(self, blanks: int, line: Line) -> None:
        number, text = line.number, line.text.rstrip("\t ")
        if unknown := NOT_A_CELL.search(text):
            raise LineError(number, f"{quoted(unknown[0])} is not a cell; {HINT}")
        self.marks |= {mark.upper() for mark in LIVE_MARKS + DEAD_MARKS if mark in text}
        if self.rows:
            self.gaps.add(blanks)
        self.rows += 1
        pieces = text.split()
        self.mark_counts.add(sum(map(len, pieces)))
        self.indent = min(self.indent, len(text) - len(text.lstrip()))
        self.marks_touch = self.marks_touch or bool(TOUCHING.search(text))
        if len(pieces) > 1:
            self.split_line = self.split_line or number
        if len(self.mark_counts) > 1:
            self.ragged_line = self.ragged_line or number
        if blanks:
            self.blank_line = self.blank_line or number - 1
        if "\t" in text:
            self.tab_line = self.tab_line or number


def read(source: Source, pattern: Pattern) -> None:
    is_cells = source.name.lower().removesuffix(".gz").endswith(".cells") or any(
        text.startswith("!") for text in source.opening.values()
    )
    layout = _Layout()
    for blanks, line in row_lines(source, _is_row, pattern.read_remark):
        layout.note(blanks, line)
    if not layout.rows:
        raise LifeError(f"there is no pattern in it; give RLE, or {HINT}")
    dead = layout.marks & set(DEAD_MARKS)
    live = layout.marks - dead
    if len(dead) > 1 or (len(live) > 1 and not (live == {"*", "O"} and (dead or is_cells))):
        raise LifeError(f"it is unclear which of {' '.join(sorted(layout.marks))} are live; {HINT}")

    # With every cell marked, blanks are only layout. Otherwise they are dead cells.
    is_irregular = layout.split_line or layout.ragged_line
    all_marked = bool(dead) and not (layout.marks_touch and is_irregular)
    if layout.marks == {"0", "1"} and (layout.ragged_line or not all_marked):
        problem = "rows of 0 and 1 must be alike in length and spacing, with no size above"
        raise LineError(layout.ragged_line or layout.split_line, problem)
    if layout.tab_line and not all_marked:
        raise LineError(layout.tab_line, f"a tab could stand for any number of dead cells; {HINT}")
    gaps_are_rows = is_cells or not all_marked or bool(layout.ragged_line)
    if not gaps_are_rows and len(layout.gaps) > 1:
        problem = "this blank line could be an empty row; delete it, or fill it with dots"
        raise LineError(layout.blank_line, problem)

    def rows() -> Iterator[bytes]:
        for blanks, (_, line) in row_lines(source, _is_row, pattern.read_remark):
            if gaps_are_rows:
                yield from [b""] * blanks
            text = "".join(line.split()) if all_marked else line[layout.indent :].rstrip()
            yield text.encode("ascii", "replace").translate(AS_BITS)

    pattern.cells, drawn = draw(rows())
    if dead and not is_cells:
        pattern.fill_grid(drawn)
        pattern.is_cropped = pattern.cells.box == pattern.frame


def _is_row(line: str) -> bool:
    return not (NOT_A_CELL.search(line) and is_title(line))


def write_txt(snapshot: Snapshot, file: BinaryIO) -> None:
    file.writelines(text_rows(snapshot.grid, Box(0, 0, *size_of(snapshot.grid)), ".*"))


def write_cells(snapshot: Snapshot, file: BinaryIO) -> None:
    file.write(f"!Generation {snapshot.generation}\n!Rule: {snapshot.game.rule}\n".encode())
    box = live_box(snapshot.grid)
    file.writelines(text_rows(snapshot.grid, box, ".O") if box else [b".\n"])
