"""The formats that a grid can be saved in. A new one is a module, and a line in WRITERS."""

from collections.abc import Callable
from typing import BinaryIO

from .._spec.snapshot import Snapshot
from . import macrocell, npy, picture, rle_writer

Writer = Callable[[Snapshot, BinaryIO], None]


def _gzipped(write: Writer) -> Writer:
    def write_gzip(snapshot: Snapshot, file: BinaryIO) -> None:
        import gzip

        # Level 1 is several times quicker, and soup hardly packs tighter at any other.
        with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as packed:
            write(snapshot, packed)  # type: ignore[arg-type]

    return write_gzip


RESUMABLE: dict[str, Writer] = {
    ".rle": rle_writer.write,
    ".rle.gz": _gzipped(rle_writer.write),
    ".mc": macrocell.write,
    ".mc.gz": _gzipped(macrocell.write),
}
WRITERS: dict[str, Writer] = {
    **RESUMABLE,
    ".cells": picture.write_cells,
    ".txt": picture.write_txt,
    ".npy": npy.write,
}
