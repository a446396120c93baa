"""Grids as images."""

import io
from typing import BinaryIO

import numpy as np
from PIL import Image

from ...._core.plane import PlaneGrid
from ...._core.snapshot import Snapshot
from .palette import PALETTE, SHADES
from .scale import ROWS_AT_ONCE, Counts, shrink
from .view import View, choose_view, in_view

FAINTEST = 7  # the shade of a pixel that covers one live cell among many: it must still show
COMFORTABLE_PIXELS, LARGEST_CELL = 640, 16
PNG_PIXELS, NOTEBOOK_PIXELS = 4096, 1024


def picture(counts: Counts, factor: int) -> Image.Image:
    """`counts` are the live cells in squares of `factor` cells a side."""
    if not counts.size:  # the plane, once extinct
        counts = np.zeros((1, 1))
    pixels, shades_a_cell = np.zeros(counts.shape, np.uint8), (SHADES - 1 - FAINTEST) / factor**2
    for top in range(0, len(counts), ROWS_AT_ONCE):
        rows = counts[top : top + ROWS_AT_ONCE]
        pixels[top : top + ROWS_AT_ONCE] = np.where(rows, FAINTEST + rows * shades_a_cell, 0)
    zoom = max(1, min(LARGEST_CELL, COMFORTABLE_PIXELS // max(counts.shape)))
    if zoom > 1:
        pixels = pixels.repeat(zoom, axis=1).repeat(zoom, axis=0)
    if zoom >= 6:  # a gap between cells, so that they can be counted
        pixels[zoom - 1 :: zoom] = pixels[:, zoom - 1 :: zoom] = 0
    image = Image.fromarray(pixels)
    image.putpalette(PALETTE)
    return image


def write_png(snapshot: Snapshot, view: View, file: BinaryIO) -> None:
    picture(*shrink(in_view(snapshot, view), PNG_PIXELS, PNG_PIXELS)).save(file, "PNG")


def png_for_notebook(snapshot: Snapshot) -> bytes:
    grid = in_view(snapshot, choose_view(None, snapshot))
    if isinstance(grid, PlaneGrid):
        grid = PlaneGrid(grid.tree, grid.box.grown(1))
    picture(*shrink(grid, NOTEBOOK_PIXELS, NOTEBOOK_PIXELS)).save(image := io.BytesIO(), "PNG")
    return image.getvalue()
