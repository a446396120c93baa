"""A file on its way to a reader: unpacked, decoded, and cut into numbered lines."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import islice
from typing import IO, NamedTuple

from .._spec.grid import LONGEST_SIDE, MOST_CELLS
from .._system.errors import LifeError
from .._system.resources import in_bytes

HEAD_BYTES = 1 << 20
LONGEST_LINE = 2 * LONGEST_SIDE
MOST_STREAMED_BYTES = 256 << 20
MOST_LINES, LINES_BEFORE_COUNTING = LONGEST_SIDE, 1 << 14
GZIP_MAGIC = b"\x1f\x8b"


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
        self._text = io.TextIOWrapper(binary, encoding="utf-8-sig", errors="replace", newline="")

    @cached_property
    def opening(self) -> dict[int, str]:
        """The first lines that are not blank, stripped, by number: enough to tell the format by."""
        self._text.seek(0)
        texts = map(str.strip, _with_plain_ends(self._text.read(HEAD_BYTES)).split("\n"))
        return {number: text for number, text in enumerate(texts, 1) if text}

    def lines(self, most: int = MOST_LINES) -> Iterator[Line]:
        """Every line from the start, without its end."""
        self._text.seek(0)
        number, text = 0, ""
        while following := self._text.readline(LONGEST_LINE):
            previous, text = text, following
            if text == "\r\n" and previous.endswith("\r"):
                continue  # the rest of the previous line's end
            number += 1
            if len(text) == LONGEST_LINE:
                raise LineError(
                    number, f"the line is beyond the limit of {LONGEST_LINE:,} characters"
                )
            if number == LINES_BEFORE_COUNTING and self._count_lines() > most:
                raise LifeError(f"it has more lines than the limit of {most:,} for its format")
            yield Line(number, text.rstrip("\r\n"))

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
            yield Line(number, text := _with_plain_ends(text))
            number += text.count("\n")


def _with_plain_ends(text: str) -> str:
    if "\r" not in text:
        return text
    # The first kind is CRLF that was converted once too often.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def seekable(stream: IO[bytes], is_file: bool) -> Iterator[IO[bytes]]:
    """A plain file as it is. Anything else could be endless, so it is copied, up to a limit."""
    with ExitStack() as cleanup:
        if not is_file:
            stream = cleanup.enter_context(_copy(stream))
        is_gzip = stream.read(2) == GZIP_MAGIC
        stream.seek(0)
        if is_gzip:
            import gzip
            import zlib

            try:
                stream = cleanup.enter_context(_copy(gzip.GzipFile(fileobj=stream, mode="rb")))
            except (gzip.BadGzipFile, zlib.error, EOFError) as error:
                raise LifeError(f"the gzip data is damaged ({error}); get a fresh copy") from None
        yield stream


@contextmanager
def _copy(stream: IO[bytes] | io.BufferedIOBase) -> Iterator[IO[bytes]]:
    import tempfile

    with tempfile.SpooledTemporaryFile(16 * HEAD_BYTES) as copy:
        chunk = stream.read(HEAD_BYTES)
        limit = max(MOST_STREAMED_BYTES, _longest_own_rle(chunk))
        while chunk:
            if copy.tell() + len(chunk) > limit:
                raise LifeError(
                    f"it is longer than the limit of {in_bytes(limit)} for gzip and pipes; "
                    "give it as a plain file"
                )
            copy.write(chunk)
            # A short read was the end; a terminal would wait for another Ctrl-D.
            chunk = stream.read(HEAD_BYTES) if len(chunk) == HEAD_BYTES else b""
        copy.seek(0)
        yield copy


def _longest_own_rle(head: bytes) -> int:
    """Whatever we saved must open again, however large; no RLE of ours has 3 bytes a cell."""
    match = re.match(rb"#CXRLE .*\n(?:#C .*\n)?x = (\d{1,8}), y = (\d{1,8}), rule = \S+:", head)
    cells = int(match[1]) * int(match[2]) if match else 0
    return 3 * cells if cells <= MOST_CELLS else 0
