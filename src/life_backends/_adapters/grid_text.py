"""Grids as the text that a program reads and prints, in whatever format a course has set."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from .._core.grid import Cells, Size
from .._system.errors import BackendError, WrongOutput, short_repr

PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")  # ${NAME} is the shell's
# What clears the screen or sets a colour, and other characters that a terminal does not show.
INVISIBLE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|c)|[\0\1\ufeff]")
PROMPT = re.compile(r"^.*[:?>] ?")
DEAD, LIVE = "\0", "\1"


def filled(template: str, values: Mapping[str, object]) -> str:
    """Braces around any other word stay as they are."""
    return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), template)


class GridFormat(NamedTuple):
    """A header, and then either rows of marks or a line for each live cell."""

    header: str = ""
    dead: str = "."
    live: str = "*"
    separator: str = ""
    pairs: str = ""
    """Such as "{row} {column}", if live cells are listed."""

    def text_of(self, cells: Cells, values: Mapping[str, object]) -> str:
        """`values` are for the header."""
        header = "".join(f"{line}\n" for line in filled(self.header, values).splitlines())
        if self.pairs:  # all in one call, since there may be millions
            line, places = PLACEHOLDER.sub("%d", self.pairs.replace("%", "%%")), np.argwhere(cells)
            numbers = places[:, self._axes].ravel().tolist()
            return header + f"{line}\n" * len(places) % tuple(numbers)
        marks = str.maketrans(self._marks(self.separator))
        rows = (row.tobytes().decode().translate(marks) for row in cells)
        return header + "".join(f"{row.removesuffix(self.separator)}\n" for row in rows)

    def last_grid_in(self, output: bytes, size: Size) -> Cells:
        """Other lines are passed over."""
        lines = _lines_of(output)
        if self.pairs:
            return self._from_pairs(lines, size)
        try:
            return self._from_rows(lines, size)
        except BackendError:
            # Nothing ends a prompt's line, if the input is no terminal.
            with suppress(BackendError):
                return self._from_rows([PROMPT.sub("", line) for line in lines], size)
            raise

    def grids_in(self, output: bytes, sizes: Iterable[Size]) -> Iterator[Cells]:
        """One after another, for as long as the rows make grids of these sizes."""
        rows = filter(None, map(self._row_in, _lines_of(output)))
        for width, height in sizes:
            grid = list(itertools.islice(rows, height))
            if list(map(len, grid)) != [width] * height:
                return
            yield _as_cells(grid)

    @property
    def mistakes_a_pair_for_the_header(self) -> bool:
        if not (self.pairs and self.header):
            return False
        pairs = self._replace(header="").text_of(np.ones((3, 3), np.uint8), {})
        return bool(_pattern_of(filled(self.header, Size(3, 3)._asdict())).search(pairs))

    @property
    def _axes(self) -> list[int]:
        return [("row", "column").index(name) for name in PLACEHOLDER.findall(self.pairs)]

    def _marks(self, separator: str) -> dict[str, str]:
        return {DEAD: self.dead + separator, LIVE: self.live + separator}

    def _row_in(self, line: str) -> str:
        """A DEAD or a LIVE for each cell; nothing, if the line is no row."""
        separator = self.separator
        if " " not in self.dead + self.live:  # then blanks are only padding
            separator = separator.strip() or (separator and " ")
            line = (" " if separator in ("", " ") else "").join(line.split())
        row = line + separator
        for cell, mark in sorted(self._marks(separator).items(), key=lambda pair: -len(pair[1])):
            row = row.replace(mark, cell)
        row = row.removesuffix(separator)  # the line may have ended with one
        return "" if row.strip(DEAD + LIVE) else row

    def _from_rows(self, lines: list[str], size: Size) -> Cells:
        """Generations may follow one another with nothing between, or rows have lines between."""
        width, height = size
        runs = (list(run) for _, run in itertools.groupby(map(self._row_in, reversed(lines)), bool))
        last = next((run for run in runs if run[0] and len(run) >= min(height, 2)), [])
        rows = _without_rules([row for row in reversed(last) if len(row) == width], height)
        # A header of 100 or 101 looks like a row.
        if len(rows) >= height and len(rows) % height <= len(self.header.splitlines()):
            return _as_cells(rows[-height:])
        rows = list(filter(None, map(self._row_in, lines)))
        if set(map(len, rows)) == {width} and not len(rows) % height:
            return _as_cells(rows[-height:])
        other = next(
            (line.strip() for line in lines if line.strip() and not self._row_in(line)), ""
        )
        if not rows:
            raise _no_grid(f"a grid of {short_repr(self.dead)} and {short_repr(self.live)}", other)
        widths = sorted(set(map(len, last or rows)))
        raise WrongOutput(
            f"printed the wrong shape: {len(last or rows)} rows of "
            f"{' or '.join(map(str, widths[:3]))} cells for {height} rows of {width}"
            + (f", leaving out {short_repr(other)}" if other else "")
        )

    def _from_pairs(self, lines: list[str], size: Size) -> Cells:
        """Only a header can tell one generation from the next."""
        text = "\n".join(filter(None, map(str.strip, lines)))
        if self.header:
            header = filled(self.header, size._asdict())
            if not (ends := [match.end() for match in _pattern_of(header).finditer(text)]):
                raise _no_grid(f"the header {short_repr(header)}", text.partition("\n")[0])
            text = text[ends[-1] :]
        cells = np.zeros((size.height, size.width), np.uint8)
        listed = np.array(_pattern_of(self.pairs).findall(text), np.int64).reshape(-1, 2)
        places = listed[:, self._axes]
        if len(outside := places[((places < 0) | (places >= cells.shape)).any(axis=1)]):
            y, x = outside[0]
            raise WrongOutput(f"listed a cell outside the grid, at row {y} and column {x}")
        cells[places[:, 0], places[:, 1]] = 1
        return cells


def _lines_of(output: bytes) -> list[str]:
    return INVISIBLE.sub("", output.decode(errors="replace")).splitlines()


def _without_rules(rows: list[str], height: int) -> list[str]:
    """A line of stars or dots above or below the grid may by chance be as wide as it."""
    for mark in (LIVE, DEAD):
        for end in (0, -1):
            if len(rows) > height and 0 < len(rows) % height <= 2 and not rows[end].strip(mark):
                del rows[end]
    return rows


def _as_cells(rows: list[str]) -> Cells:
    return np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1)


def _pattern_of(template: str) -> re.Pattern[str]:
    """Whole lines, with a number for each placeholder, and blanks as it pleases."""

    def part(text: str) -> str:
        return r"(-?\d{1,18})\b" if PLACEHOLDER.fullmatch(text) else re.escape(text)

    lines = (re.findall(r"\{\w+\}|\w+|\S", line) for line in template.splitlines())
    patterns = (r"[ \t]*".join(map(part, words)) for words in lines if words)
    return re.compile("^{}$".format("\n".join(patterns)), re.MULTILINE)


def _no_grid(what: str, first_line: str) -> BackendError:
    found = f"its output began {short_repr(first_line)}" if first_line else "it printed nothing"
    return BackendError(f"ended without {what}; {found}")
