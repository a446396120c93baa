"""The input to a pattern reader: a file, a pipe or gzip data, as bytes or as numbered lines."""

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

HEAD_BYTES = 1 << 20  # the format is detected from this much of the file
PEEK_LENGTH = 999  # a line is classified by this many of its first characters
MAX_LINE_LENGTH = 2 * MAX_SIDE
MAX_LINES = MAX_SIDE
LINES_BEFORE_COUNTING = 1 << 14  # a shorter file is not worth checking against MAX_LINES

CHUNK_BYTES = 1 << 20
MAX_STREAMED_BYTES = 256 << 20
MAX_COMPRESSION_RATIO = 250  # files saved by this package compress by less than 230 times
GZIP_MAGIC = b"\x1f\x8b"


class Line(NamedTuple):
    """One or more lines of text from a file, with the number of the first line, counted from 1."""

    number: int
    text: str


class LineError(LifeError):
    """An error in a pattern file, with the number of the line on which it was found."""

    def __init__(self, number: int, problem: str) -> None:
        super().__init__(problem)
        self.number = number


@contextmanager
def at_line(number: int) -> Iterator[None]:
    """Attach a line number to any LifeError that the block raises without a line number."""
    try:
        yield
    except LineError:
        raise
    except LifeError as error:
        raise LineError(number, str(error)) from None


def too_many_lines_error(limit: int) -> LifeError:
    """Return the error for a file with more than `limit` lines."""
    return LifeError(f"the file has more lines than the limit of {limit:,} for its format")


class Source:
    """A pattern file that can be read from the start repeatedly, as bytes or as lines of UTF-8.

    Attributes:
        name: The file's name, for messages.
        binary: The seekable stream of the file's bytes.
        head: The first 1 MiB of the file.
    """

    def __init__(self, name: str, binary: IO[bytes]) -> None:
        self.name, self.binary = name, binary
        self.head = binary.read(HEAD_BYTES)
        # On Windows, Python's csv module may end rows with CR CR LF, which is one line ending.
        newline = "\n" if b"\r\r\n" in self.head else None
        self._text = io.TextIOWrapper(binary, "utf-8-sig", errors="replace", newline=newline)

    @cached_property
    def opening(self) -> dict[int, str]:
        """The non-blank lines in the file's first 1 MiB, stripped and keyed by line number."""
        self._text.seek(0)
        texts = map(str.strip, self._text.read(HEAD_BYTES).split("\n"))
        return {number: text for number, text in enumerate(texts, 1) if text}

    def lines(self) -> Iterator[Line]:
        """Yield every line of the file from the start, without its line ending."""
        self._text.seek(0)
        for number, text in enumerate(iter(lambda: self._text.readline(MAX_LINE_LENGTH), ""), 1):
            if number == LINES_BEFORE_COUNTING and self._count_lines() > MAX_LINES:
                raise too_many_lines_error(MAX_LINES)
            yield Line(number, text.rstrip("\r\n"))
            # Check after the yield: the RLE reader stops here, and reads a longer line in chunks.
            if len(text) == MAX_LINE_LENGTH:
                raise LineError(
                    number, f"the line is beyond the limit of {MAX_LINE_LENGTH:,} characters"
                )

    def _count_lines(self) -> int:
        """Count the file's lines without decoding them, to reject an oversized file quickly."""
        position = self.binary.tell()
        self.binary.seek(0)
        chunks = iter(lambda: self.binary.read(HEAD_BYTES), b"")
        count = sum(chunk.count(b"\n") or chunk.count(b"\r") for chunk in chunks)
        self.binary.seek(position)
        return count

    def chunks(self, first_line: int, characters: int) -> Iterator[Line]:
        """Yield the text from line `first_line` onwards, about `characters` characters at a time.

        Each chunk ends at the end of a line, unless that line is very long.
        """
        self._text.seek(0)
        for _ in islice(self.lines(), first_line - 1):
            pass
        number = first_line
        while text := self._text.read(characters) + self._text.readline(characters):
            yield Line(number, text)
            number += text.count("\n")


@contextmanager
def seekable(stream: IO[bytes], is_file: bool) -> Iterator[IO[bytes]]:
    """Provide a seekable stream of the content of `stream`, decompressed if it is gzip data.

    Unless `is_file` is true, the stream is assumed to be a pipe and is copied to a temporary file.
    """
    with ExitStack() as cleanup:
        if not is_file:
            import tempfile

            copy = cleanup.enter_context(tempfile.SpooledTemporaryFile(16 * CHUNK_BYTES))
            for chunk in _limited_chunks(stream):
                copy.write(chunk)
            stream = copy
        stream.seek(0)
        if stream.read(2) == GZIP_MAGIC:
            stream = cleanup.enter_context(_open_gzip(stream))
        stream.seek(0)
        yield stream


def _open_gzip(compressed: IO[bytes]) -> IO[bytes]:
    """Return a stream of decompressed gzip data, or raise LifeError if it is damaged or too long.

    The data is decompressed once for these checks and again as it is read, so nothing is written to
    disk.
    """
    import gzip
    import zlib

    max_saved_bytes = MAX_COMPRESSION_RATIO * compressed.seek(0, io.SEEK_END)
    compressed.seek(0)
    stream = cast(IO[bytes], gzip.GzipFile(fileobj=compressed, mode="rb"))
    try:
        for _ in _limited_chunks(stream, max_saved_bytes):
            pass
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise LifeError(f"the gzip data is damaged ({error}); get a fresh copy") from None
    return stream


def _limited_chunks(stream: IO[bytes], max_saved_bytes: int = 3 * MAX_CELLS) -> Iterator[bytes]:
    """Yield the chunks of a stream that could be endless, and raise LifeError if it is too long.

    The limit is normally 256 MiB. If the stream is an RLE file that this package saved, the limit
    rises to suit the width and height in the file's header, but not above `max_saved_bytes`.
    """
    chunk, length = stream.read(CHUNK_BYTES), 0
    limit = max(MAX_STREAMED_BYTES, min(_max_saved_rle_bytes(chunk), max_saved_bytes))
    while chunk:
        length += len(chunk)
        if length > limit:
            raise LifeError(
                f"the input is longer than the limit of {format_bytes(limit)} for gzip and pipes; "
                "give it as a plain file"
            )
        yield chunk
        # A short read means the end. Reading again would make a terminal wait for another Ctrl-D.
        chunk = stream.read(CHUNK_BYTES) if len(chunk) == CHUNK_BYTES else b""


def _max_saved_rle_bytes(head: bytes) -> int:
    """Return the most bytes that an RLE file saved by this package can have, given its first bytes.

    The bound is 3 bytes for each cell of the width and height in the header. The result is 0 if
    this package did not save the file. The caller uses the bound to exempt such files from its
    usual limit on length.
    """
    match = re.match(rb"#CXRLE .*\n(?:#[CNO].*\n)*x = (\d{1,19}), y = (\d{1,19}), rule = ", head)
    return 3 * int(match[1]) * int(match[2]) if match else 0
