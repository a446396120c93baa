"""Pictures in text, and `.cells`: one line for each row, one character for each cell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from .._spec.grid import Box, checked_size, live_box, size_of
from .._spec.snapshot import Snapshot
from .._system.errors import LifeError, quoted
from .pattern import Pattern
from .rows import draw, is_title, row_lines, text_rows
from .source import Source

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
    first_split_line: int = 0
    first_ragged_line: int = 0
    first_gap_line: int = 0
    first_tab_line: int = 0

    def note(self, blanks: int, line: str, number: int) -> None:
        if stranger := NOT_A_CELL.search(line):
            raise LifeError(f"{quoted(stranger[0])} is not a cell; {HINT}")
        self.marks |= {mark.upper() for mark in LIVE_MARKS + DEAD_MARKS if mark in line}
        if self.rows:
            self.gaps.add(blanks)
        self.rows += 1
        pieces = line.split()
        self.mark_counts.add(sum(map(len, pieces)))
        self.first_split_line = self.first_split_line or number * (len(pieces) > 1)
        self.first_ragged_line = self.first_ragged_line or number * (len(self.mark_counts) > 1)
        self.indent = min(self.indent, len(line) - len(line.lstrip()))
        self.marks_touch = self.marks_touch or bool(TOUCHING.search(line))
        self.first_gap_line = self.first_gap_line or (number - 1 if blanks else 0)
        self.first_tab_line = self.first_tab_line or number * ("\t" in line)


def read(source: Source) -> Pattern:
    is_cells = source.name.lower().removesuffix(".gz").endswith(".cells") or any(
        line.startswith("!") for line in source.opening
    )
    layout = _Layout()
    for blanks, line in row_lines(source, _is_row):
        layout.note(blanks, line.rstrip("\t "), source.line)
    if not layout.rows:
        raise LifeError(f"there is no pattern in it; give RLE, or {HINT}")
    dead = layout.marks & set(DEAD_MARKS)
    live = layout.marks - dead
    if len(dead) > 1 or (len(live) > 1 and not (live == {"*", "O"} and (dead or is_cells))):
        raise LifeError(f"it is unclear which of {' '.join(sorted(layout.marks))} are live; {HINT}")

    # With every cell marked, blanks are only layout. Otherwise they are dead cells.
    all_marked = bool(dead) and (
        not layout.marks_touch or not (layout.first_split_line or layout.first_ragged_line)
    )
    if layout.marks == {"0", "1"} and (layout.first_ragged_line or not all_marked):
        source.line = layout.first_ragged_line or layout.first_split_line
        raise LifeError("rows of 0 and 1 must be alike in length and spacing, with no size above")
    if layout.first_tab_line and not all_marked:
        source.line = layout.first_tab_line
        raise LifeError(f"a tab could stand for any number of dead cells; {HINT}")
    gaps_are_rows = is_cells or not all_marked or bool(layout.first_ragged_line)
    if not gaps_are_rows and len(layout.gaps) > 1:
        source.line = layout.first_gap_line
        raise LifeError("this blank line could be an empty row; delete it, or fill it with dots")

    def rows() -> Iterator[bytes]:
        for blanks, line in row_lines(source, _is_row):
            yield from [b""] * (blanks if gaps_are_rows else 0)
            text = "".join(line.split()) if all_marked else line[layout.indent :].rstrip()
            yield text.encode("ascii", "replace").translate(AS_BITS)

    canvas, drawn = draw(rows())
    if is_cells or not dead:
        return Pattern(canvas)
    return Pattern(canvas, frame=Box(0, 0, *drawn), size=checked_size(*drawn))


def _is_row(line: str) -> bool:
    return not (NOT_A_CELL.search(line) and is_title(line))


def write_txt(snapshot: Snapshot, file: BinaryIO) -> None:
    file.writelines(text_rows(snapshot.grid, Box(0, 0, *size_of(snapshot.grid)), ".*"))


def write_cells(snapshot: Snapshot, file: BinaryIO) -> None:
    file.write(f"!Generation {snapshot.generation}\n!Rule: {snapshot.game.rule}\n".encode())
    file.writelines(text_rows(snapshot.grid, live_box(snapshot.grid) or Box(0, 0, 1, 1), ".O"))
