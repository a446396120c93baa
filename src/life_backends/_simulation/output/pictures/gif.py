"""Record a run as a GIF whose frames are evenly spaced.

The length of a run is not known until it ends or enters a cycle. So every generation is recorded at
first, and the frames are thinned out whenever there are too many. They wait on disk until the end,
because `Image.save` would hold them all in memory.
"""

import base64
import os
import pickle
import tempfile
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from PIL import GifImagePlugin

from ...._core.grid import Box, Packed, Size, pack, unpack
from ...._core.quadtree import squares_over
from ...._core.snapshot import Snapshot
from ...._system.files import Exporter, checked_path, export
from ...run import Run
from ..observers import Observer
from .image import picture
from .palette import PICTURE
from .scale import Counts, count_in_squares, level_to_fit, shrink
from .view import Framing, View, focus_of, in_view

MAX_PIXELS = 1024
MAX_STEPS = 500  # from one frame to the next, so there is one more frame
THINNING_FACTORS = (5, 7, 11)  # with 2 or 3, the commonest oscillators would look still
MAX_STRIDE_FOR_EXACT_CYCLES = 1000  # an exact test takes as many single steps as the stride
DEFAULT_HUNDREDTHS = 6  # of a second, which is the unit of a GIF's delays
FEWEST_HUNDREDTHS = 2  # browsers play anything quicker at 10


class _Frame(NamedTuple):
    """A recorded generation. Its picture is in the temporary file."""

    generation: int
    offset: int
    look: int
    """A hash that is equal for frames that look the same."""
    focus: Box | None


class GifRecorder(Observer):
    """Writes a run to a file as an animation, which ends after one period of any cycle."""

    def __init__(
        self, file: BinaryIO, start: Snapshot, generations: int, view: View, fps: float | None
    ) -> None:
        self.gap = max(1, generations // MAX_STEPS)
        self._file, self._view = file, view
        self._hundredths = max(FEWEST_HUNDREDTHS, round(100 / fps)) if fps else DEFAULT_HUNDREDTHS
        is_fixed = isinstance(view, Box) or (view == "grid" and start.game.boundary != "plane")
        self._framing = None if is_fixed else Framing(view, start)
        self._pictures = tempfile.TemporaryFile()  # noqa: SIM115
        self._frames: list[_Frame] = []
        self._stride, self._is_complete = 1, False

    def look(self, run: Run) -> int | None:
        if self._is_complete:
            return None
        generation, is_full = run.state.generation, len(self._frames) > MAX_STEPS
        exact = (is_full or run.finished) and self._stride <= MAX_STRIDE_FOR_EXACT_CYCLES
        cycle = run.find_cycle(exact)
        if cycle and generation >= (end := cycle.since + cycle.period):
            self._frames = [frame for frame in self._frames if frame.generation < end]
            if not self._frames or (cycle.period == 1 and self._frames[-1].generation < end - 1):
                self._add(run.state.snapshot())  # the next frame would show the same still life
            self._is_complete = True
            return None
        if is_full and not (generation - run.first_generation) % self._stride:
            self._thin_out()
        past_a_frame = (generation - run.first_generation) % self._stride
        if not past_a_frame:
            self._add(run.state.snapshot())
        return generation - past_a_frame + self._stride

    def finish(self, run: Run) -> None:
        with self._pictures:
            images = self._fitted_images(self._framing) if self._framing else self._loaded()
            for number, (header, image) in enumerate(images):
                self._file.write(image if number else header + image)
        self._file.write(b";")

    def _add(self, snapshot: Snapshot) -> None:
        """Encode a frame at once if its view is fixed. Otherwise the view depends on the run."""
        content: object = None
        focus, look = None, 0
        if not self._framing:
            grid = in_view(snapshot, self._view)
            content = self._encoded(*shrink(grid, MAX_PIXELS, MAX_PIXELS))
            look = hash(content)
        elif focus := focus_of(snapshot, self._view):
            content, look = _sketch_of(snapshot, focus, self._view)
        offset = self._pictures.seek(0, os.SEEK_END)
        pickle.dump(content, self._pictures)
        self._frames.append(_Frame(snapshot.generation, offset, look, focus))

    def _thin_out(self) -> None:
        """Keep every nth frame, and avoid an n at which a periodic picture would stand still."""

        def shows_movement(factor: int) -> bool:
            *_, before, last = self._frames[::factor]
            return before.look != last.look

        factor = next(filter(shows_movement, THINNING_FACTORS), THINNING_FACTORS[0])
        self._frames, self._stride = self._frames[::factor], self._stride * factor

    def _loaded(self) -> Iterator[Any]:
        for frame in self._frames:
            self._pictures.seek(frame.offset)
            yield pickle.load(self._pictures)

    def _fitted_images(self, framing: Framing) -> Iterator[tuple[bytes, bytes]]:
        for frame in self._frames:
            framing.include(frame.focus)
        boxes = [framing.box_for(frame.focus) for frame in self._frames]
        level = max(map(_level_for, boxes))
        views = [squares_over(box, level) for box in boxes]
        shape = (max(view.size.height for view in views), max(view.size.width for view in views))
        for sketch, view in zip(self._loaded(), views, strict=True):
            counts = np.zeros(shape)
            if sketch:
                _draw(sketch, counts, view, level)
            yield self._encoded(counts, 1 << level)

    def _encoded(self, counts: Counts, factor: int) -> tuple[bytes, bytes]:
        """Return the header that a GIF of this image needs, and the image as one of its frames."""
        image = picture(counts, factor)
        header, _ = GifImagePlugin.getheader(image, info={"loop": 0})
        data = GifImagePlugin.getdata(image, duration=10 * self._hundredths)
        return b"".join(header), b"".join(data)


class _Sketch(NamedTuple):
    """One generation, no finer than it can be shown: the squares of a level that hold a cell."""

    level: int
    squares: Box
    packed_mask: Packed
    counts: Counts


def _sketch_of(snapshot: Snapshot, focus: Box, view: View) -> tuple[_Sketch, int]:
    """Return a sketch of what may be in view, and a hash of how the focus looks."""
    level, in_sight = _level_for(focus), focus
    if view == "action":  # a ship that has escaped may still be inside the frame
        surroundings = focus.resized(Size(MAX_PIXELS << level, MAX_PIXELS << level))
        in_sight = focus.joined(surroundings.overlap(snapshot.live_box() or focus))
    counts = count_in_squares(snapshot, in_sight, level)
    seen, squares = squares_over(in_sight, level), squares_over(focus, level)
    left, top, right, bottom = squares.moved(-seen.left, -seen.top)
    place = squares.size if view == "follow" else squares
    mask, fits_a_byte = counts > 0, 4**level < 256
    used = counts[mask].astype(np.uint8 if fits_a_byte else float)
    look = hash((place, counts[top:bottom, left:right].tobytes()))
    return _Sketch(level, seen, pack(mask), used), look


def _level_for(box: Box) -> int:
    return level_to_fit(box, MAX_PIXELS, MAX_PIXELS)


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
