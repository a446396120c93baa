"""The comments that turn a saved RLE or macrocell file into a checkpoint of a run.

Comments above the cells give the run's goal, which is the generation at which it will stop:

    #C Checkpoint of a run to generation 5000, until cycle
    #C It has ended there, with period 2     only if the run has already found a repetition

A run that stops at a cycle must also remember its start, and the fingerprints (hashes) of some
earlier generations. This history follows the cells:

    #C History mark 120 8812436650101        a generation and its fingerprint
    #C History visited -4 -4 17 9            on the plane: left, top, right and bottom
    #C History start x = 3, y = 3, ...       each line of the start, in the checkpoint's format
"""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from typing import IO, Any, BinaryIO, cast

from .._core.grid import Box
from .._core.snapshot import UNTILS, Goal, Origin, RunHistory, Snapshot, Until

GOAL_COMMENT = re.compile(
    rf"#C Checkpoint of a run to generation (\d{{1,19}}), until ({'|'.join(UNTILS)})"
)
ENDED_COMMENT = re.compile(r"#C It has ended there, with period ([1-9][0-9]{0,18})")
CYCLE_CHECKPOINT = re.compile(rb"\n#C Checkpoint of a run to generation \d+, until cycle")
HISTORY_PREFIX = b"#C History "
START_PREFIX = HISTORY_PREFIX + b"start "


def goal_comments(goal: Goal) -> list[str]:
    """Return the comment lines that record when a checkpointed run will stop."""
    lines = [f"#C Checkpoint of a run to generation {goal.generation}, until {goal.until}"]
    if goal.period:
        lines.append(f"#C It has ended there, with period {goal.period}")
    return lines


def is_goal_comment(line: str) -> bool:
    """Return whether a line is a comment that records when a checkpointed run will stop."""
    return bool(GOAL_COMMENT.fullmatch(line) or ENDED_COMMENT.fullmatch(line))


def read_goal_comment(line: str, goal: Goal | None) -> Goal | None:
    """Parse one line of a checkpoint file for the run's goal, which says when the run will stop.

    A goal can take two comment lines, so pass the result for the previous lines as `goal`. Return
    the updated goal, or `goal` unchanged if the line is about something else.
    """
    if match := GOAL_COMMENT.fullmatch(line):
        return Goal(int(match[1]), cast(Until, match[2]))
    if goal and (match := ENDED_COMMENT.fullmatch(line)):
        return goal._replace(period=int(match[1]))
    return goal


def unfinished_goal(head: bytes) -> Goal | None:
    """Return the stopping generation and condition of the unfinished run in a checkpoint file.

    `head` is the file's first bytes. The result is None if the file is not a checkpoint, or the run
    has reached its last generation.
    """
    goal, text = None, head.decode(errors="replace")
    for line in text.splitlines():
        goal = read_goal_comment(line.strip(), goal)
    reached = re.search(r"(?m)(?:^#CXRLE.* Gen=|^#G )([0-9]{1,19})", text)
    return goal if goal and goal.generation > (int(reached[1]) if reached else 0) else None


def write_history(
    history: RunHistory, write: Callable[[Snapshot, BinaryIO], None], file: BinaryIO
) -> None:
    """Append comment lines to a checkpoint file, so that the resumed run can still detect cycles.

    The lines hold hashes of earlier generations, the area that the live cells have covered, and the
    run's initial pattern. `write` writes that pattern in the checkpoint's file format.
    """
    for generation, fingerprint in history.fingerprints.items():
        file.write(HISTORY_PREFIX + b"mark %d %d\n" % (generation, fingerprint))
    if history.visited:
        file.write(HISTORY_PREFIX + b"visited %d %d %d %d\n" % history.visited)
    start = replace(history.start, goal=None, origin=Origin())
    write(start, cast(BinaryIO, _PrefixedLines(file, START_PREFIX)))


def split_history(checkpoint: IO[bytes], pattern: IO[bytes], start: IO[bytes]) -> list[bytes]:
    """Separate a checkpoint file into the current pattern and the run's "#C History" comments.

    The current pattern is written to `pattern`. The run's initial pattern, which is embedded in
    those comments, is written to `start`. The remaining history comments, such as hashes of earlier
    generations, are returned without the "#C History " prefix.
    """
    records = []
    checkpoint.seek(0)
    for line in checkpoint:
        if line.startswith(START_PREFIX):
            start.write(line.removeprefix(START_PREFIX))
        elif line.startswith(HISTORY_PREFIX):
            records.append(line.removeprefix(HISTORY_PREFIX))
        else:
            pattern.write(line)
    return records


def parse_history(records: list[bytes], first_generation: int) -> tuple[dict[int, int], Box | None]:
    """Parse the lines of a checkpoint file that describe the run's earlier generations.

    Each record is "mark GENERATION HASH" or "visited LEFT TOP RIGHT BOTTOM".

    Returns:
        The hash of the cells at each recorded generation, in order of generation, and the rectangle
        of the plane that the live cells have covered, or None if none is recorded.

    Raises:
        ValueError: If a record is malformed, or the earliest hash is not for `first_generation`.
    """
    fingerprints, visited = {}, None
    for record in records:
        match record.split():
            case [b"mark", generation, fingerprint]:
                fingerprints[int(generation)] = int(fingerprint)
            case [b"visited", left, top, right, bottom]:
                visited = Box(int(left), int(top), int(right), int(bottom))
            case _:
                raise ValueError(record)
    if min(fingerprints) != first_generation:
        raise ValueError("the first fingerprint is not that of the run's start")
    return dict(sorted(fingerprints.items())), visited


class _PrefixedLines(io.IOBase):
    """A writable stream that copies bytes to `file`, with `prefix` at the start of every line."""

    def __init__(self, file: BinaryIO, prefix: bytes) -> None:
        self._file, self._prefix, self._is_at_line_start = file, prefix, True

    def write(self, text: Any) -> None:
        for line in bytes(text).splitlines(keepends=True):
            self._file.write(self._prefix + line if self._is_at_line_start else line)
            self._is_at_line_start = line.endswith(b"\n")
