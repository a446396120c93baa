"""Writes a grid as a picture in text. `handmade` reads those, with all their kin."""

from typing import BinaryIO

from .._core.grid import Box, live_box, size_of
from .._core.snapshot import Snapshot
from .canvas import text_rows
from .comments import kept_comments
from .pattern import credits_of


def write_txt(snapshot: Snapshot, file: BinaryIO) -> None:
    whole = Box(0, 0, *size_of(snapshot.grid))  # the plane has no size once it is extinct
    file.writelines(text_rows(snapshot.grid, whole, ".*") if whole.right else [b".\n"])


def write_cells(snapshot: Snapshot, file: BinaryIO) -> None:
    comments = credits_of(snapshot, "!Name:", "!Author:")
    comments += [f"!Generation {snapshot.generation}", f"!Rule: {snapshot.game.rule}"]
    comments += kept_comments(snapshot, "!")
    file.writelines(f"{line}\n".encode() for line in comments)
    box = live_box(snapshot.grid)
    file.writelines(text_rows(snapshot.grid, box, ".O") if box else [b".\n"])
