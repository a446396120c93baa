"""A run as a GIF. It is written a frame at a time; `Image.save` would hold them all in memory."""

import base64
import os
import pickle
import tempfile
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import GifImagePlugin

from ..._spec.grid import Box, Packed, Size, pack, unpack
from ..._spec.quadtree import squares_over
from ..._spec.snapshot import Snapshot
from ..._system.files import Exporter, checked_path, export
from .image import picture
from .palette import PICTURE
from .scale import Counts, count_in_squares, level_to_fit, shrink
from .view import Framing, View, focus_of, in_view

MOST_PIXELS = 1024
DISTANT_LEVEL = 6  # a pixel is 64 cells a side
DEFAULT_HUNDREDTHS = 6  # of a second, which is the unit of a GIF's delays
FEWEST_HUNDREDTHS = 2  # browsers play anything quicker at 10


def gif_writer(file: BinaryIO, start: Snapshot, view: View, fps: float | None) -> "GifWriter":
    hundredths = max(FEWEST_HUNDREDTHS, round(100 / fps)) if fps else DEFAULT_HUNDREDTHS
    if isinstance(view, Box) or (view == "grid" and start.game.boundary != "plane"):
        return GifWriter(file, view, hundredths)
    return _FittedGifWriter(file, view, hundredths, Framing(view, start))


class GifWriter:
    """For a view that is known beforehand."""

    def __init__(self, file: BinaryIO, view: View, hundredths: int) -> None:
        self._file, self._view, self._hundredths = file, view, hundredths
        self._last: object = None

    def add(self, snapshot: Snapshot, only_if_changed: bool) -> bool:
        """Returns whether it was added."""
        counts, factor = shrink(in_view(snapshot, self._view), MOST_PIXELS, MOST_PIXELS)
        if self._is_a_repeat(counts) and only_if_changed:
            return False
        self._write(counts, factor)
        return True

    def _is_a_repeat(self, counts: Counts, place: Box | None = None) -> bool:
        earlier, self._last = self._last, (place, counts.shape, counts.tobytes())
        return earlier == self._last

    def finish(self) -> None:
        self._file.write(b";")

    def _write(self, counts: Counts, factor: int) -> None:
        frame = picture(counts, factor)
        if not self._file.tell():
            self._file.writelines(GifImagePlugin.getheader(frame, info={"loop": 0})[0])
        self._file.writelines(GifImagePlugin.getdata(frame, duration=10 * self._hundredths))


class _Sketch(NamedTuple):
    """One generation, no finer than it can be shown: the squares of a level that hold a cell."""

    level: int
    squares: Box
    packed_mask: Packed
    counts: Counts


class _FittedGifWriter(GifWriter):
    """The frame's size depends on the whole run, so the generations wait on disk until its end."""

    def __init__(self, file: BinaryIO, view: View, hundredths: int, framing: Framing) -> None:
        super().__init__(file, view, hundredths)
        self._framing = framing
        self._waiting = tempfile.TemporaryFile()  # noqa: SIM115
        self._foci: list[Box | None] = []

    def add(self, snapshot: Snapshot, only_if_changed: bool) -> bool:
        if focus := focus_of(snapshot, self._view):
            level = _level_for(focus)
            in_sight = self._in_sight(snapshot, focus, level)
            counts = count_in_squares(snapshot, in_sight, level)
            seen, squares = squares_over(in_sight, level), squares_over(focus, level)
            left, top, right, bottom = squares.moved(-seen.left, -seen.top)
            in_focus = counts[top:bottom, left:right]
            place = None if self._view == "follow" else squares
            if self._is_a_repeat(in_focus, place) and only_if_changed:
                return False
            mask, fits_a_byte = counts > 0, 4**level < 256
            used = counts[mask].astype(np.uint8 if fits_a_byte else float)
            pickle.dump(_Sketch(level, seen, pack(mask), used), self._waiting)
        self._framing.include(focus)
        self._foci.append(focus)
        return True

    def _in_sight(self, snapshot: Snapshot, focus: Box, level: int) -> Box:
        """A ship that has escaped may yet be inside the frame."""
        if self._view != "action":
            return focus
        surroundings = focus.resized(Size(MOST_PIXELS << level, MOST_PIXELS << level))
        return focus.joined(surroundings.overlap(snapshot.live_box() or focus))

    def finish(self) -> None:
        boxes = list(map(self._framing.box_for, self._foci))
        level = max(map(_level_for, boxes))
        frames = [squares_over(box, level) for box in boxes]
        shape = (max(each.size.height for each in frames), max(each.size.width for each in frames))
        shown = np.zeros(0, bool)
        with self._waiting:
            self._waiting.seek(0)
            for focus, frame in zip(self._foci, frames, strict=True):
                counts = np.zeros(shape)
                if focus:
                    _draw(pickle.load(self._waiting), counts, frame, level)
                # From far off, the first part of a long run is one dot that never changes.
                if level < DISTANT_LEVEL or not np.array_equal(counts > 0, shown):
                    self._write(counts, 1 << level)
                    shown = counts > 0
        super().finish()


def _level_for(box: Box) -> int:
    return level_to_fit(box, MOST_PIXELS, MOST_PIXELS)


def _draw(sketch: _Sketch, counts: Counts, frame: Box, level: int) -> None:
    """Adds up its squares into those of the frame, which may be of a higher level."""
    squares, coarser = sketch.squares, level - sketch.level
    columns = [(x >> coarser) - frame.left for x in range(squares.left, squares.right)]
    rows = [(y >> coarser) - frame.top for y in range(squares.top, squares.bottom)]
    mask = unpack(sketch.packed_mask, len(columns)).view(bool)
    ys, xs = np.divmod(np.flatnonzero(mask), len(columns))
    ys, xs = np.take(rows, ys), np.take(columns, xs)
    inside = (ys >= 0) & (ys < counts.shape[0]) & (xs >= 0) & (xs < counts.shape[1])
    np.add.at(counts, (ys[inside], xs[inside]), sketch.counts[inside].astype(float))


class Animation:
    """A run as a GIF. It shows itself in a notebook."""

    def __init__(self, gif: bytes) -> None:
        self._gif = gif

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it to a .gif file. A failure loses nothing."""
        export(self._gif, checked_path(path), {".gif": Exporter(bytes, PICTURE)})

    def _repr_html_(self) -> str:
        source = "data:image/gif;base64," + base64.b64encode(self._gif).decode()
        return f'<img src="{source}" alt="An animation of the Game of Life">'

    def __repr__(self) -> str:
        return f"<Animation of {len(self._gif):,} bytes; save it as a .gif to see it>"
