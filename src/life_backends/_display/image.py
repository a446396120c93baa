"""Grids as PNG and GIF images."""

import pickle
import tempfile
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from .._spec.grid import Box, Grid
from .._spec.plane import NOWHERE, PlaneGrid
from .scale import shrink

DEAD, LIVE = (250, 250, 247), (22, 50, 92)
SHADES = 16
PALETTE = np.linspace(DEAD, LIVE, SHADES).round().astype(np.uint8).tobytes()
FAINTEST = 7  # the shade of a pixel that covers one live cell among many: it must still show
COMFORTABLE_PIXELS, LARGEST_CELL = 640, 16
PNG_PIXELS, GIF_PIXELS = 4096, 1024
FRAME_MILLISECONDS = 60


def picture(grid: Grid, most_pixels: int) -> Image.Image:
    counts, factor = shrink(grid, most_pixels, most_pixels)
    if not counts.size:  # the plane, once extinct
        counts = np.zeros((1, 1))
    side = max(1, grid.width, grid.height)
    shades = (FAINTEST + counts * ((SHADES - 1 - FAINTEST) / factor**2)).astype(np.uint8)
    zoom = max(1, min(LARGEST_CELL, COMFORTABLE_PIXELS // side))
    shades[counts == 0] = 0
    pixels = shades.repeat(zoom, axis=0).repeat(zoom, axis=1)
    if zoom >= 6:  # a gap between cells, so that they can be counted
        pixels[zoom - 1 :: zoom] = pixels[:, zoom - 1 :: zoom] = 0
    image = Image.fromarray(pixels)
    image.putpalette(PALETTE)
    return image


def write_png(grid: Grid, file: BinaryIO, most_pixels: int = PNG_PIXELS) -> None:
    picture(grid, most_pixels).save(file, "PNG")


class Animation:
    """A GIF written a frame at a time; `Image.save` would hold every frame in memory."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def add(self, grid: Grid) -> None:
        frame = picture(grid, GIF_PIXELS)
        if not self._file.tell():
            self._file.writelines(GifImagePlugin.getheader(frame, info={"loop": 0})[0])
        self._file.writelines(GifImagePlugin.getdata(frame, duration=FRAME_MILLISECONDS))

    def finish(self) -> None:
        self._file.write(b";")


class PlaneAnimation(Animation):
    """Its frame holds the live cells of the whole run, so the cells wait on disk until the end."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self._waiting = tempfile.TemporaryFile()  # noqa: SIM115
        self._count = 0
        self._box: Box | None = None

    def add(self, grid: Grid) -> None:
        assert isinstance(grid, PlaneGrid)
        pickle.dump(grid.tree, self._waiting)
        self._count += 1
        if grid.tree.box:
            self._box = grid.box.joined(self._box)

    def finish(self) -> None:
        with self._waiting:
            self._waiting.seek(0)
            for _ in range(self._count):
                super().add(PlaneGrid(pickle.load(self._waiting), (self._box or NOWHERE).grown(1)))
        super().finish()
