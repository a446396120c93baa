"""A file on its way to a reader: unpacked, decoded, and able to say which line is at fault."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import IO

from .._spec.grid import LONGEST_SIDE, MOST_CELLS
from .._system.errors import LifeError
from .._system.resources import in_bytes

HEAD_BYTES = 1 << 20
LONGEST_LINE = 2 * LONGEST_SIDE
MOST_STREAMED_BYTES = 256 << 20
MOST_LINES, LINES_BEFORE_COUNTING = LONGEST_SIDE, 1 << 14
GZIP_MAGIC = b"\x1f\x8b"
RULE_IN_TITLE = re.compile(r"(?i)\brule\s*[=:]\s*(\S.*)")
RULE_IN_COMMENT = re.compile(r"(?i)\s*[#!]\s*rule\s*[=:]\s*(\S.*)")


class Source:
    def __init__(self, name: str, binary: IO[bytes], rule_overridden: bool = False) -> None:
        self.name, self.binary, self.rule_overridden = name, binary, rule_overridden
        self.line = 0
        """The line that a reader is at, or 0 when an error would be about the whole file."""
        self.rule_in_passing = ""
        self.head = binary.read(HEAD_BYTES)
        self._text = io.TextIOWrapper(binary, encoding="utf-8-sig", errors="replace")

    @cached_property
    def numbered_opening(self) -> dict[int, str]:
        """The first lines that are not blank, stripped: enough to tell the format by."""
        self._text.seek(0)
        lines = map(str.strip, self._text.read(HEAD_BYTES).split("\n"))
        return {number: line for number, line in enumerate(lines, 1) if line}

    @cached_property
    def opening(self) -> list[str]:
        return list(self.numbered_opening.values())

    def pass_over(self, line: str) -> None:
        """Skip a title or a comment, but not a rule that it names."""
        is_comment = line.lstrip().startswith(("#", "!"))
        if match := (RULE_IN_COMMENT.match if is_comment else RULE_IN_TITLE.search)(line[:999]):
            self.rule_in_passing = match[1]

    def lines(self, most: int = MOST_LINES) -> Iterator[str]:
        """Every line from the start, without its end."""
        self._text.seek(0)
        self.line = 0
        while line := self._text.readline(LONGEST_LINE):
            self.line += 1
            if len(line) == LONGEST_LINE:
                raise LifeError(f"the line is beyond the limit of {LONGEST_LINE:,} characters")
            if self.line == LINES_BEFORE_COUNTING and self._count_lines() > most:
                self.line = 0
                raise LifeError(f"it has more lines than the limit of {most:,} for its format")
            yield line.removesuffix("\n")
        self.line = 0

    def _count_lines(self) -> int:
        """Far quicker than finding out by parsing them."""
        position, end = self.binary.tell(), b"\n" if b"\n" in self.head else b"\r"
        self.binary.seek(0)
        count = sum(chunk.count(end) for chunk in iter(lambda: self.binary.read(HEAD_BYTES), b""))
        self.binary.seek(position)
        return count

    def chunks(self, first_line: int, characters: int) -> Iterator[str]:
        """The text from a line on. `self.line` is where each chunk begins."""
        self._text.seek(0)
        for _ in range(first_line - 1):
            self._text.readline()
        self.line = first_line
        while chunk := self._text.read(characters) + self._text.readline(characters):
            yield chunk
            self.line += chunk.count("\n")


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
