"""The formats that a grid can be saved in. A new one is a module, and a line in WRITERS."""

import re
from collections.abc import Callable
from typing import BinaryIO

from .._spec.game import CONWAY
from .._spec.grid import Box
from .._spec.plane import PlaneGrid
from .._spec.snapshot import Snapshot
from .._system.errors import listed
from . import macrocell, npy, plaintext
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


RESUMABLE: dict[str, Writer] = {
    ".rle": write_rle,
    ".rle.gz": _gzipped(write_rle),
    ".mc": macrocell.write,
    ".mc.gz": _gzipped(macrocell.write),
}
WRITERS: dict[str, Writer] = {
    **RESUMABLE,
    ".cells": plaintext.write_cells,
    ".txt": plaintext.write_txt,
    ".npy": npy.write,
}

BARE_CELLS = (".txt", ".npy")  # these look the same whoever wrote them


def was_saved_by_a_run(head: bytes) -> bool:
    """As far as its first bytes show."""
    marks = rb"\A#CXRLE Pos=\S+ Gen=|\A\[M2\] \(life-backends\)|(\A|\n)!Generation [0-9]"
    return bool(re.search(marks, head))


def what_is_lost(name: str, snapshot: Snapshot) -> str:
    """What a file of this name does not give back, and that a run from it would need."""
    grid, (rule, boundary) = snapshot.grid, snapshot.game
    box = grid.tree.box if isinstance(grid, PlaneGrid) else None
    if name.endswith((".rle", ".rle.gz")) and not GOLLYS_RLE.holds(box):
        return "Golly misreads RLE with cells beyond ±1,000,000,000; for Golly, save it as .mc"
    if name.endswith(".cells"):
        kept_rule, kept_boundary = rule, "plane"
    elif name.endswith((".txt", ".npy")):
        has_no_dead_mark = name.endswith(".txt") and grid.population() == grid.width * grid.height
        kept_rule, kept_boundary = CONWAY, "plane" if has_no_dead_mark else "dead"
    else:
        return ""
    lost = [f"the rule {rule}"] if rule != kept_rule else []
    if boundary != kept_boundary:
        lost.append(f"the boundary {boundary}")
    if box and (box.left or box.top):
        lost.append(f"the position {box.left},{box.top}")
    return f"this format does not keep {listed(lost, 'or')}; .rle and .mc do" if lost else ""
