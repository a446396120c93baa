"""Records a run as a GIF whose frames are evenly spaced.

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

from ..._core.grid import Box, Packed, Size, pack, unpack
from ..._core.quadtree import squares_over
from ..._core.snapshot import Snapshot
from ..._system.files import Exporter, PathLike, checked_path, export
from ..run import Run
from .images import PICTURE, Counts, count_in_blocks, downsample, draw_image, level_to_fit
from .observers import Observer
from .views import Framing, View, cells_in_view, focus_of

MAX_PIXELS = 1024
MAX_STEPS = 500  # a GIF has at most this many frames after its first
# A GIF with too many frames keeps every nth. With 2 or 3, common oscillators would look still.
THINNING_FACTORS = (5, 7, 11)
MAX_STRIDE_FOR_EXACT_CYCLES = 1000  # an exact test takes as many single steps as the stride
# A GIF's delays are in hundredths of a second. Browsers replace a delay of under 2 with 10.
DEFAULT_DELAY, MIN_DELAY = 6, 2


class _Frame(NamedTuple):
    """One frame of a GIF that is being recorded. Its picture waits in a temporary file.

    Attributes:
        generation: The generation that the frame shows.
        offset: The position of the picture in the temporary file, in bytes.
        appearance: A hash that is equal for frames that look the same.
        focus: The rectangle of cells that must be visible. It is None if no cell is live, or if all
            frames show one rectangle that is known in advance.
    """

    generation: int
    offset: int
    appearance: int
    focus: Box | None


class GifRecorder(Observer):
    """An observer that writes a run as a looping GIF, which ends after one period of any cycle.

    Args:
        file: The file that receives the GIF when the run ends.
        start: The run's first generation.
        generations: The maximum length of the run.
        view: Which cells the frames show.
        fps: The frames per second, or None for the default.
    """

    def __init__(
        self, file: BinaryIO, start: Snapshot, generations: int, view: View, fps: float | None
    ) -> None:
        self.interval = max(1, generations // MAX_STEPS)
        self._file, self._view = file, view
        self._delay = max(MIN_DELAY, round(100 / fps)) if fps else DEFAULT_DELAY
        is_fixed = isinstance(view, Box) or (view == "grid" and start.game.boundary != "plane")
        self._framing = None if is_fixed else Framing(view, start)
        self._contents = tempfile.TemporaryFile()  # noqa: SIM115
        self._frames: list[_Frame] = []
        self._stride = 1  # generations from one frame to the next
        self._is_complete = False  # whether the frames already cover one period of a cycle

    def observe(self, run: Run) -> int | None:
        if self._is_complete:
            return None
        generation, is_full = run.state.generation, len(self._frames) > MAX_STEPS
        exact = (is_full or run.finished) and self._stride <= MAX_STRIDE_FOR_EXACT_CYCLES
        cycle = run.find_cycle(exact)
        if cycle and generation >= (end := cycle.since + cycle.period):
            self._frames = [frame for frame in self._frames if frame.generation < end]
            if not self._frames or (cycle.period == 1 and self._frames[-1].generation < end - 1):
                self._add_frame(run.state.snapshot())  # a final still life must not be skipped
            self._is_complete = True
            return None
        if is_full and not (generation - run.first_generation) % self._stride:
            self._thin_out()
        since_last_frame = (generation - run.first_generation) % self._stride
        if not since_last_frame:
            self._add_frame(run.state.snapshot())
        return generation - since_last_frame + self._stride

    def finish(self, run: Run) -> None:
        with self._contents:
            images = self._framed_images(self._framing) if self._framing else self._read_contents()
            for number, (header, image) in enumerate(images):
                self._file.write(image if number else header + image)
        self._file.write(b";")  # the GIF trailer

    def _add_frame(self, snapshot: Snapshot) -> None:
        """Store a generation as the GIF's next frame, in a temporary file.

        If the rectangle to show is known in advance, the frame is encoded now. Otherwise a
        scaled-down copy of the cells is stored, to be drawn once the GIF's scale is known.
        """
        content: object = None
        focus, appearance = None, 0
        if not self._framing:
            grid = cells_in_view(snapshot, self._view)
            content = self._encode(*downsample(grid, MAX_PIXELS, MAX_PIXELS))
            appearance = hash(content)
        elif focus := focus_of(snapshot, self._view):
            content, appearance = _thumbnail_of(snapshot, focus, self._view)
        offset = self._contents.seek(0, os.SEEK_END)
        pickle.dump(content, self._contents)
        self._frames.append(_Frame(snapshot.generation, offset, appearance, focus))

    def _thin_out(self) -> None:
        """Shorten the GIF by keeping only every nth frame, both so far and from now on.

        If possible, n is chosen so that an oscillator does not look still in the remaining frames.
        """

        def shows_movement(factor: int) -> bool:
            *_, before, last = self._frames[::factor]
            return before.appearance != last.appearance

        factor = next(filter(shows_movement, THINNING_FACTORS), THINNING_FACTORS[0])
        self._frames, self._stride = self._frames[::factor], self._stride * factor

    def _read_contents(self) -> Iterator[Any]:
        for frame in self._frames:
            self._contents.seek(frame.offset)
            yield pickle.load(self._contents)

    def _framed_images(self, framing: Framing) -> Iterator[tuple[bytes, bytes]]:
        """Draw the stored generations at one scale, and yield each as (GIF header, GIF frame)."""
        for frame in self._frames:
            framing.include(frame.focus)
        boxes = [framing.box_for(frame.focus) for frame in self._frames]
        level = max(map(_level_for, boxes))
        views = [squares_over(box, level) for box in boxes]
        shape = (max(view.size.height for view in views), max(view.size.width for view in views))
        for thumbnail, view in zip(self._read_contents(), views, strict=True):
            counts = np.zeros(shape)
            if thumbnail:
                thumbnail.add_to(counts, view, level)
            yield self._encode(counts, 1 << level)

    def _encode(self, counts: Counts, block_side: int) -> tuple[bytes, bytes]:
        """Draw one frame, and return the bytes of a GIF file header and of the encoded frame.

        `counts` holds the number of live cells in each square of `block_side` cells a side.
        """
        image = draw_image(counts, block_side)
        header, _ = GifImagePlugin.getheader(image, info={"loop": 0})
        data = GifImagePlugin.getdata(image, duration=10 * self._delay)
        return b"".join(header), b"".join(data)


class _Thumbnail(NamedTuple):
    """A scaled-down generation, stored as the number of live cells in each square block of cells.

    A GIF's frames are kept in this form until the run ends and the GIF's scale is known.

    Attributes:
        level: A block is 2**`level` cells wide.
        blocks: The rectangle that the thumbnail covers, measured in blocks.
        is_occupied: A packed bit for each block, set if the block has a live cell.
        counts: The number of live cells in each occupied block, in reading order.
    """

    level: int
    blocks: Box
    is_occupied: Packed
    counts: Counts

    def add_to(self, counts: Counts, frame: Box, level: int) -> None:
        """Add this scaled-down generation to `counts`, an array of live cells per square block.

        The blocks of `counts` are 2**`level` cells wide, and may be larger than the thumbnail's
        own. `frame` is the rectangle that `counts` covers, measured in those blocks.
        """
        blocks, shift = self.blocks, level - self.level
        columns = [(x >> shift) - frame.left for x in range(blocks.left, blocks.right)]
        rows = [(y >> shift) - frame.top for y in range(blocks.top, blocks.bottom)]
        is_occupied = unpack(self.is_occupied, len(columns)).view(bool)
        ys, xs = np.divmod(np.flatnonzero(is_occupied), len(columns))
        ys, xs = np.take(rows, ys), np.take(columns, xs)
        inside = (ys >= 0) & (ys < counts.shape[0]) & (xs >= 0) & (xs < counts.shape[1])
        np.add.at(counts, (ys[inside], xs[inside]), self.counts[inside].astype(float))


def _thumbnail_of(snapshot: Snapshot, focus: Box, view: View) -> tuple[_Thumbnail, int]:
    """Return a scaled-down copy of a generation for a GIF, and a hash of how the copy looks.

    `focus` is the rectangle of cells that must be visible, and only that is hashed. For the view
    "action", the copy also covers the surroundings, where an escaping spaceship may still be seen.
    """
    level, visible = _level_for(focus), focus
    if view == "action":  # a ship that has escaped may still be inside the frame
        surroundings = focus.resized(Size(MAX_PIXELS << level, MAX_PIXELS << level))
        visible = focus.union(surroundings.overlap(snapshot.live_box() or focus))
    counts = count_in_blocks(snapshot, visible, level)
    visible_blocks, focus_blocks = squares_over(visible, level), squares_over(focus, level)
    left, top, right, bottom = focus_blocks.moved(-visible_blocks.left, -visible_blocks.top)
    position = focus_blocks.size if view == "follow" else focus_blocks
    appearance = hash((position, counts[top:bottom, left:right].tobytes()))
    is_occupied, fits_a_byte = counts > 0, 4**level < 256
    nonzero = counts[is_occupied].astype(np.uint8 if fits_a_byte else float)
    return _Thumbnail(level, visible_blocks, pack(is_occupied), nonzero), appearance


def _level_for(box: Box) -> int:
    return level_to_fit(box, MAX_PIXELS, MAX_PIXELS)


class Animation:
    """The GIF that `Simulation.animate` returns. A Jupyter notebook displays it automatically.

    Example:
        >>> import life_backends as life
        >>> life.Simulation("glider").animate(8).save("glider.gif")
    """

    def __init__(self, gif: bytes) -> None:
        self._gif = gif

    def save(self, path: PathLike) -> None:
        """Write the animation to a file. If writing fails, any existing file is unchanged.

        Args:
            path: A file name that ends in .gif.

        Raises:
            LifeError: The name has another extension, the file cannot be written, or the file
                exists and was not drawn by this package.
        """
        export(self._gif, checked_path(path), {".gif": Exporter(bytes, PICTURE)})

    def _repr_html_(self) -> str:
        source = "data:image/gif;base64," + base64.b64encode(self._gif).decode()
        return f'<img src="{source}" alt="An animation of the Game of Life">'

    def __repr__(self) -> str:
        return f"<Animation of {len(self._gif):,} bytes; save it as a .gif to see it>"
