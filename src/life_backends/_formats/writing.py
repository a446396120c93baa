"""Choose a writer by file extension, and work out what a format would lose.

The two plain-text writers are here too. To add a format, write a function that takes a snapshot and
a binary file, and list it in WRITERS.
"""

import re
from collections.abc import Callable
from typing import BinaryIO

from .._core.game import CONWAY, Game
from .._core.grid import Box, live_box, size_of, text_rows
from .._core.quadtree import PlaneGrid
from .._core.snapshot import Snapshot
from .._system.errors import join_words
from . import macrocell, npy
from .checkpoint import write_history
from .comments import credit_comments, is_generated_comment, kept_comments
from .pattern import GENERATION_SETTING, POSITION_SETTING, game_settings
from .rle.writer import write as write_rle

Writer = Callable[[Snapshot, BinaryIO], None]

GOLLY_RLE_LIMITS = Box(0, 0, 1, 1).grown(10**9)  # Golly misreads RLE with cells outside this box


def _write_txt(snapshot: Snapshot, file: BinaryIO) -> None:
    """Write the whole grid as rows of "." and "*", with no header."""
    whole = Box(0, 0, *size_of(snapshot.grid))  # a plane with no live cells has size 0x0
    file.writelines(text_rows(snapshot.grid, whole, ".*") if whole.right else [b".\n"])


def _write_cells(snapshot: Snapshot, file: BinaryIO) -> None:
    """Write the live cells' bounding box in LifeWiki's plaintext format (.cells), with comments."""
    comments = credit_comments(snapshot, "!Name:", "!Author:")
    comments += [f"!Generation {snapshot.generation}", f"!Rule: {snapshot.game.rule}"]
    comments += kept_comments(snapshot, "!")
    file.writelines(f"{line}\n".encode() for line in comments)
    box = live_box(snapshot.grid)
    file.writelines(text_rows(snapshot.grid, box, ".O") if box else [b".\n"])


def _gzipped(write: Writer) -> Writer:
    """Return a writer that compresses the output of `write` with gzip."""

    def write_gzip(snapshot: Snapshot, file: BinaryIO) -> None:
        import gzip

        # Level 1 is several times faster, and higher levels barely shrink random cells further.
        with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as packed:
            write(snapshot, packed)  # type: ignore[arg-type]

    return write_gzip


def _with_history(write: Writer) -> Writer:
    """Return a function that saves a snapshot with `write`, and then appends the run's history.

    The history is a record of earlier generations, which lets a resumed run detect a cycle. Nothing
    is appended if the snapshot has no history.
    """

    def write_with_history(snapshot: Snapshot, file: BinaryIO) -> None:
        write(snapshot, file)
        if snapshot.goal and snapshot.goal.history:
            write_history(snapshot.goal.history, write, file)

    return write_with_history


# The formats that store everything needed to continue a run.
RESUMABLE: dict[str, Writer] = {
    ".rle": _with_history(write_rle),
    ".rle.gz": _gzipped(_with_history(write_rle)),
    ".mc": _with_history(macrocell.write),
    ".mc.gz": _gzipped(_with_history(macrocell.write)),
}
WRITERS: dict[str, Writer] = {
    **RESUMABLE,
    ".cells": _write_cells,
    ".txt": _write_txt,
    ".npy": npy.write,
}

BARE_CELLS = (".txt", ".npy")  # these formats store only cells, with no comments or settings
NOT_RESUMABLE = (".cells", *BARE_CELLS)
GENERATED_HEADER = re.compile(
    r"#CXRLE Pos=\S+ Gen=.*|\[M2\] \(life-backends\)\n#R .*\n#G .*|!Generation .*"
)


def has_only_generated_header(head: bytes) -> bool:
    """Return whether a file's first bytes show that this package wrote it, with no user comment."""
    text = head.decode(errors="replace")
    if not (start := GENERATED_HEADER.match(text)):
        return False
    return all(map(is_generated_comment, re.findall(r"(?m)^[#!].+", text[start.end() :])))


def loss_warning(name: str, snapshot: Snapshot) -> str:
    """Return a warning if saving a snapshot as the file `name` would lose information, or else "".

    The extension of `name` gives the format. The warning says that the format drops the rule, the
    boundary or the cells' position, or that the program Golly would misread cells so far out.
    """
    grid = snapshot.grid
    box = grid.tree.box if isinstance(grid, PlaneGrid) else None
    if name.endswith((".rle", ".rle.gz")) and not GOLLY_RLE_LIMITS.contains(box):
        return "Golly misreads RLE with cells beyond ±1,000,000,000; for Golly, save it as .mc"
    if not name.endswith(NOT_RESUMABLE):
        return ""
    lost = _lost_rule_and_boundary(name, snapshot)
    if box and (box.left or box.top):
        lost.append(f"the position {box.left},{box.top}")
    return f"this format does not keep {join_words(lost, 'or')}; .rle and .mc do" if lost else ""


def lost_from_input(name: str, snapshot: Snapshot) -> list[str]:
    """List what the snapshot's original pattern file holds that a file saved as `name` would not.

    The extension of `name` gives the format. The items are phrases such as "comments or a title". A
    rule or boundary that the user has overridden does not count.
    """
    origin, lost = snapshot.origin, []
    if name.endswith(BARE_CELLS) and (origin.comments or origin.name or origin.author):
        lost.append("comments or a title")
    if name.endswith(NOT_RESUMABLE):
        not_held = [*_lost_rule_and_boundary(name, snapshot), POSITION_SETTING, GENERATION_SETTING]
        lost += [setting for setting in origin.settings if setting in not_held]
    return [*lost, *origin.dropped]


def _lost_rule_and_boundary(name: str, snapshot: Snapshot) -> list[str]:
    """List which of a snapshot's rule and boundary would be lost by saving it as the file `name`.

    `name` ends in .cells, .txt or .npy. The items are phrases such as "the rule B36/S23".
    """
    grid = snapshot.grid
    if name.endswith(".cells"):
        read_back = Game(snapshot.game.rule, "plane")
    else:
        has_no_dead_cell = name.endswith(".txt") and grid.population() == grid.width * grid.height
        read_back = Game(CONWAY, "plane" if has_no_dead_cell else "dead")
    kept = game_settings(read_back)
    return [setting for setting in game_settings(snapshot.game) if setting not in kept]
