"""The comments that pass from the file that was read to the files that are saved."""

import re

from .._system.errors import escape_controls
from .source import Line

MAX_BYTES = 512 << 10  # readers look for the pattern in the first 1 MiB
MAX_LINE = 2000  # Golly reads the end of a line of over 10,000 bytes as cells
BYTES_ADDED_TO_A_LINE = 16  # at most, by a writer
MARKER = re.compile(r"#[CcD](?: |$)|#+(?: |$)|!|// ?|% ")
NOT_PLAIN = re.compile(r"[^ -~\t\xa0]+")


class KeptComments:
    """A file's comments and prose, without their markers."""

    def __init__(self) -> None:
        self.is_full = False
        self._texts: dict[Line, str] = {}  # a reader may go through the file twice
        self._bytes = 0

    def add(self, line: Line) -> None:
        """Keep a line, with its control characters spelled out, unless the limit is reached."""
        if self.is_full or (line := _stripped(line)) in self._texts:
            return
        marker = MARKER.match(line.text)
        text = line.text[marker.end() if marker else 0 :][:MAX_BYTES]
        text = NOT_PLAIN.sub(lambda match: escape_controls(match[0]), text)
        self._bytes += len(text.encode()) + BYTES_ADDED_TO_A_LINE * (1 + len(text) // MAX_LINE)
        self.is_full = self._bytes > MAX_BYTES
        if not self.is_full:
            self._texts[line] = text

    def discard(self, line: Line) -> None:
        self._texts.pop(_stripped(line), None)

    def lines(self) -> tuple[str, ...]:
        """Return the comments in the order of the file, with very long lines split."""
        texts = (self._texts[line] for line in sorted(self._texts, key=lambda line: line.number))
        return tuple(
            text[start : start + MAX_LINE]
            for text in texts
            for start in range(0, len(text) or 1, MAX_LINE)
        )


def _stripped(line: Line) -> Line:
    return Line(line.number, line.text.strip())
