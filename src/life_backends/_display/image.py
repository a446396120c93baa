"""Grids as PNG and GIF images."""

from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from .._spec.grid import Grid
from .scale import shrink

DEAD, LIVE = (250, 250, 247), (22, 50, 92)
SHADES = 16
PALETTE = np.linspace(DEAD, LIVE, SHADES).round().astype(np.uint8).tobytes()
FAINTEST = 7  # the shade of a pixel that covers one live cell among many: it must still show
COMFORTABLE_PIXELS, LARGEST_CELL = 640, 16
PNG_PIXELS, GIF_PIXELS = 4096, 1024
FRAME_MILLISECONDS = 60


def picture(grid: Grid, most_pixels: int) -> Image.Image:
    side = max(grid.width, grid.height)
    factor = -(-side // most_pixels)
    counts = shrink(grid, factor)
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
