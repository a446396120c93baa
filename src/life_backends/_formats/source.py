"""A file, a pipe or gzip data on its way to a reader: decoded, and cut into numbered lines."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import IO, NamedTuple, cast

from .._core.grid import MAX_CELLS, MAX_SIDE
from .._system.caching import cached_property
from .._system.errors import LifeError
from .._system.resources import format_bytes

HEAD_BYTES = 1 << 20
ENOUGH = 999  # characters to judge a line by
LONGEST_LINE = 2 * MAX_SIDE
MAX_LINES, LINES_BEFORE_COUNTING = MAX_SIDE, 1 << 14

CHUNK_BYTES = 1 << 20
MAX_STREAMED_BYTES = 256 << 20
TIGHTEST_OWN_GZIP = 250  # at the level that we write, nothing packs to under a 230th of its length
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


def too_many_lines(most: int) -> LifeError:
    return LifeError(f"it has more lines than the limit of {most:,} for its format")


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

    def lines(self, most: int = MAX_LINES) -> Iterator[Line]:
        """Every line from the start, without its end."""
        self._text.seek(0)
        for number, text in enumerate(iter(lambda: self._text.readline(LONGEST_LINE), ""), 1):
            if number == LINES_BEFORE_COUNTING and self._count_lines() > most:
                raise too_many_lines(most)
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


@contextmanager
def seekable(stream: IO[bytes], is_file: bool) -> Iterator[IO[bytes]]:
    with ExitStack() as cleanup:
        if not is_file:
            import tempfile

            copy = cleanup.enter_context(tempfile.SpooledTemporaryFile(16 * CHUNK_BYTES))
            for chunk in _limited(stream):
                copy.write(chunk)
            stream = copy
        stream.seek(0)
        if stream.read(2) == GZIP_MAGIC:
            stream = cleanup.enter_context(_unpacked(stream))
        stream.seek(0)
        yield stream


def _unpacked(packed: IO[bytes]) -> IO[bytes]:
    """It is measured first and then read in place, so nothing is unpacked to disk."""
    import gzip
    import zlib

    longest_own = TIGHTEST_OWN_GZIP * packed.seek(0, io.SEEK_END)
    packed.seek(0)
    stream = cast(IO[bytes], gzip.GzipFile(fileobj=packed, mode="rb"))
    try:
        for _ in _limited(stream, longest_own):
            pass
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise LifeError(f"the gzip data is damaged ({error}); get a fresh copy") from None
    return stream


def _limited(stream: IO[bytes], longest_own: int = 3 * MAX_CELLS) -> Iterator[bytes]:
    """The chunks of a stream that could be endless."""
    chunk, length = stream.read(CHUNK_BYTES), 0
    limit = max(MAX_STREAMED_BYTES, min(_longest_own_rle(chunk), longest_own))
    while chunk:
        length += len(chunk)
        if length > limit:
            raise LifeError(
                f"it is longer than the limit of {format_bytes(limit)} for gzip and pipes; "
                "give it as a plain file"
            )
        yield chunk
        # A short read was the end; a terminal would wait for another Ctrl-D.
        chunk = stream.read(CHUNK_BYTES) if len(chunk) == CHUNK_BYTES else b""


def _longest_own_rle(head: bytes) -> int:
    """Whatever we saved must open again, however large; no RLE of ours has 3 bytes a cell."""
    match = re.match(rb"#CXRLE .*\n(?:#[CNO].*\n)*x = (\d{1,19}), y = (\d{1,19}), rule = ", head)
    return 3 * int(match[1]) * int(match[2]) if match else 0
