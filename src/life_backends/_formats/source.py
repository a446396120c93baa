"""A file on its way to a reader: decoded, and cut into numbered lines."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import IO, NamedTuple

from .._spec.grid import LONGEST_SIDE
from .._system.errors import LifeError

HEAD_BYTES = 1 << 20
LONGEST_LINE = 2 * LONGEST_SIDE
MOST_LINES, LINES_BEFORE_COUNTING = LONGEST_SIDE, 1 << 14


class Line(NamedTuple):
    """Text from a file, and the number of the line on which it begins."""

    number: int
    text: str


class LineError(LifeError):
    """Something is wrong on one line of a file."""

    def __init__(self, number: int, problem: str) -> None:
        super().__init__(problem)
        self.number = number


@contextmanager
def at_line(number: int) -> Iterator[None]:
    """Blame this line for any error that does not name one."""
    try:
        yield
    except LineError:
        raise
    except LifeError as error:
        raise LineError(number, str(error)) from None


class Source:
    """A file that can be read from its start again and again, as bytes or as lines."""

    def __init__(self, name: str, binary: IO[bytes]) -> None:
        self.name, self.binary = name, binary
        self.head = binary.read(HEAD_BYTES)
        # Python's csv module ends rows so on Windows, and each is one line's end and not two.
        newline = "\n" if b"\r\r\n" in self.head else None
        self._text = io.TextIOWrapper(binary, "utf-8-sig", errors="replace", newline=newline)

    @cached_property
    def opening(self) -> dict[int, str]:
        """The first lines that are not blank, stripped, by number: enough to tell the format by."""
        self._text.seek(0)
        texts = map(str.strip, self._text.read(HEAD_BYTES).split("\n"))
        return {number: text for number, text in enumerate(texts, 1) if text}

    def lines(self, most: int = MOST_LINES) -> Iterator[Line]:
        """Every line from the start, without its end."""
        self._text.seek(0)
        for number, text in enumerate(iter(lambda: self._text.readline(LONGEST_LINE), ""), 1):
            if number == LINES_BEFORE_COUNTING and self._count_lines() > most:
                raise LifeError(f"it has more lines than the limit of {most:,} for its format")
            yield Line(number, text.rstrip("\r\n"))
            if len(text) == LONGEST_LINE:  # only now, since RLE goes on from here in chunks
                raise LineError(
                    number, f"the line is beyond the limit of {LONGEST_LINE:,} characters"
                )

    def _count_lines(self) -> int:
        """Far quicker than finding out by parsing them."""
        position = self.binary.tell()
        self.binary.seek(0)
        chunks = iter(lambda: self.binary.read(HEAD_BYTES), b"")
        count = sum(chunk.count(b"\n") or chunk.count(b"\r") for chunk in chunks)
        self.binary.seek(position)
        return count

    def chunks(self, first_line: int, characters: int) -> Iterator[Line]:
        """The text from a line on, many lines at a time."""
        self._text.seek(0)
        for _ in islice(self.lines(), first_line - 1):
            pass
        number = first_line
        while text := self._text.read(characters) + self._text.readline(characters):
            yield Line(number, text)
            number += text.count("\n")
