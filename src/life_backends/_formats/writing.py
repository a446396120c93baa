"""The formats that a grid can be saved in. A new one is a module, and a line in WRITERS."""

from collections.abc import Callable
from typing import BinaryIO

from .._spec.snapshot import Snapshot
from . import npy, picture, rle_writer

Writer = Callable[[Snapshot, BinaryIO], None]


RESUMABLE: dict[str, Writer] = {".rle": rle_writer.write, ".rle.gz": rle_writer.write_gzip}


WRITERS: dict[str, Writer] = {
    **RESUMABLE,
    ".cells": picture.write_cells,
    ".txt": picture.write_txt,
    ".npy": npy.write,
}
