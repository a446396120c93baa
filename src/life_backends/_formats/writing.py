"""The formats that a grid can be saved in. A new one is a module, and a line in WRITERS."""

import re
from collections.abc import Callable
from typing import BinaryIO

from .._core.game import CONWAY, Game
from .._core.grid import Box
from .._core.plane import PlaneGrid
from .._core.snapshot import Snapshot
from .._system.errors import join_words
from . import macrocell, npy, plaintext
from .pattern import GENERATION_SETTING, POSITION_SETTING, game_settings, is_own_comment
from .rle.writer import write as write_rle

Writer = Callable[[Snapshot, BinaryIO], None]

GOLLYS_RLE = Box(0, 0, 1, 1).grown(10**9)


def _gzipped(write: Writer) -> Writer:
    def write_gzip(snapshot: Snapshot, file: BinaryIO) -> None:
        import gzip

        # Level 1 is several times quicker, and soup hardly packs tighter at any other.
        with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as packed:
            write(snapshot, packed)  # type: ignore[arg-type]

    return write_gzip


def _with_history(write: Writer) -> Writer:
    def write_with_history(snapshot: Snapshot, file: BinaryIO) -> None:
        write(snapshot, file)
        if snapshot.goal and snapshot.goal.history:
            from .run_history import write_history

            write_history(snapshot.goal.history, write, file)

    return write_with_history


RESUMABLE: dict[str, Writer] = {
    ".rle": _with_history(write_rle),
    ".rle.gz": _gzipped(_with_history(write_rle)),
    ".mc": _with_history(macrocell.write),
    ".mc.gz": _gzipped(_with_history(macrocell.write)),
}
WRITERS: dict[str, Writer] = {
    **RESUMABLE,
    ".cells": plaintext.write_cells,
    ".txt": plaintext.write_txt,
    ".npy": npy.write,
}

BARE_CELLS = (".txt", ".npy")  # these look the same whoever wrote them
NOT_RESUMABLE = (".cells", *BARE_CELLS)
OWN_START = re.compile(
    r"#CXRLE Pos=\S+ Gen=.*|\[M2\] \(life-backends\)\n#R .*\n#G .*|!Generation .*"
)


def has_only_our_header(head: bytes) -> bool:
    """Return whether a file begins as our writers begin it, with no comment of the user's."""
    text = head.decode(errors="replace")
    if not (start := OWN_START.match(text)):
        return False
    return all(map(is_own_comment, re.findall(r"(?m)^[#!].+", text[start.end() :])))


def what_is_lost(name: str, snapshot: Snapshot) -> str:
    """What a file of this name does not give back, and that a run from it would need."""
    grid = snapshot.grid
    box = grid.tree.box if isinstance(grid, PlaneGrid) else None
    if name.endswith((".rle", ".rle.gz")) and not GOLLYS_RLE.holds(box):
        return "Golly misreads RLE with cells beyond ±1,000,000,000; for Golly, save it as .mc"
    if not name.endswith(NOT_RESUMABLE):
        return ""
    lost = _lost_from_the_game(name, snapshot)
    if box and (box.left or box.top):
        lost.append(f"the position {box.left},{box.top}")
    return f"this format does not keep {join_words(lost, 'or')}; .rle and .mc do" if lost else ""


def lost_from_the_input(name: str, snapshot: Snapshot) -> list[str]:
    """List what the snapshot's input file has, and a file of this name cannot hold.

    A rule or boundary that the user has overridden does not count.
    """
    origin, lost = snapshot.origin, []
    if name.endswith(BARE_CELLS) and (origin.comments or origin.name or origin.author):
        lost.append("comments or a title")
    if name.endswith(NOT_RESUMABLE):
        not_held = [*_lost_from_the_game(name, snapshot), POSITION_SETTING, GENERATION_SETTING]
        lost += [setting for setting in origin.settings if setting in not_held]
    return [*lost, *origin.dropped]


def _lost_from_the_game(name: str, snapshot: Snapshot) -> list[str]:
    grid = snapshot.grid
    if name.endswith(".cells"):
        read_back = Game(snapshot.game.rule, "plane")
    else:
        has_no_dead_mark = name.endswith(".txt") and grid.population() == grid.width * grid.height
        read_back = Game(CONWAY, "plane" if has_no_dead_mark else "dead")
    kept = game_settings(read_back)
    return [setting for setting in game_settings(snapshot.game) if setting not in kept]
