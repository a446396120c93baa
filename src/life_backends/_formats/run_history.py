"""Store a run's history in comments at the end of its checkpoint.

A run that stops at a cycle must remember its start and the fingerprints of some generations. They
follow the pattern as comments, so that the checkpoint is still ordinary RLE or macrocell:

    #C History mark 120 8812436650101        a generation and its fingerprint
    #C History visited -4 -4 17 9            on the plane: left, top, right and bottom
    #C History start x = 3, y = 3, ...       each line of the start, in the checkpoint's format
"""

import io
from collections.abc import Callable
from dataclasses import replace
from tempfile import SpooledTemporaryFile
from typing import IO, Any, BinaryIO, cast

from .._core.grid import Box
from .._core.snapshot import Origin, RunHistory, Snapshot
from .._system.errors import LifeError
from .pattern import Pattern, SavedHistory
from .source import Source

PREFIX = b"#C History "
MAX_BYTES_IN_MEMORY = 16 << 20


def write_history(
    history: RunHistory, write: Callable[[Snapshot, BinaryIO], None], file: BinaryIO
) -> None:
    """Append a history to a checkpoint that `write` has just written."""
    file.writelines(PREFIX + b"mark %d %d\n" % mark for mark in history.marks.items())
    if history.visited:
        file.write(PREFIX + b"visited %d %d %d %d\n" % history.visited)
    start = replace(history.start, goal=None, origin=Origin())
    write(start, cast(BinaryIO, _PrefixedLines(file, PREFIX + b"start ")))


def read_with_history(
    source: Source, read: Callable[[Source], Pattern], read_start: Callable[[Source], Pattern]
) -> Pattern:
    """Read a checkpoint's pattern, and attach the history if there is one."""
    with (
        SpooledTemporaryFile(MAX_BYTES_IN_MEMORY) as pattern_text,
        SpooledTemporaryFile(MAX_BYTES_IN_MEMORY) as start_text,
    ):
        records = _split(source.binary, pattern_text, start_text)
        has_history = bool(records or start_text.tell())
        pattern_text.seek(0)
        start_text.seek(0)
        pattern = read(Source(source.name, pattern_text))
        if has_history:
            try:
                start = read_start(Source(source.name, start_text))
                pattern.history = _history_from(records, start)
            except (LifeError, ValueError):
                raise LifeError(
                    "the checkpoint's history is damaged; to continue without the earlier "
                    f"generations, delete the lines that begin with {PREFIX.decode().strip()}"
                ) from None
    return pattern


def _split(checkpoint: IO[bytes], pattern: IO[bytes], start: IO[bytes]) -> list[list[bytes]]:
    """Copy the lines of the pattern and of the start apart, and return the words of the others."""
    records = []
    checkpoint.seek(0)
    for line in checkpoint:
        if not line.startswith(PREFIX):
            pattern.write(line)
        elif line.startswith(b"start ", len(PREFIX)):
            start.write(line.removeprefix(PREFIX + b"start "))
        else:
            records.append(line.removeprefix(PREFIX).split())
    return records


def _history_from(records: list[list[bytes]], start: Pattern) -> SavedHistory:
    marks, visited = {}, None
    for record in records:
        match record:
            case [b"mark", generation, fingerprint]:
                marks[int(generation)] = int(fingerprint)
            case [b"visited", left, top, right, bottom]:
                visited = Box(int(left), int(top), int(right), int(bottom))
            case _:
                raise ValueError(record)
    if min(marks) != start.generation:
        raise ValueError("the first mark is not the start's")
    return SavedHistory(start, dict(sorted(marks.items())), visited)


class _PrefixedLines(io.IOBase):
    """Passes text on to a file, with a prefix at the start of every line."""

    def __init__(self, file: BinaryIO, prefix: bytes) -> None:
        self._file, self._prefix, self._is_at_line_start = file, prefix, True

    def write(self, text: Any) -> None:
        for line in bytes(text).splitlines(keepends=True):
            self._file.write(self._prefix + line if self._is_at_line_start else line)
            self._is_at_line_start = line.endswith(b"\n")
