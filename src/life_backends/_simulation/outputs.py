"""The files that a run writes."""

from typing import BinaryIO

from .._formats.writing import WRITERS
from .._spec.snapshot import Start


def _write_png(start: Start, file: BinaryIO) -> None:
    from .._display.image import write_png

    write_png(start._grid, file)


SAVERS = {**WRITERS, ".png": _write_png}
