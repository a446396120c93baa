"""An image of two colours gives a cell for each pixel."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from support import grid, picture, read_text

import life_backends as life

ROWS = [".**..", "**...", ".*.*."]
CELLS = grid(*ROWS)


def image_file(dead, live, kind="PNG", dtype=np.uint8, mode=None):
    image = Image.fromarray(np.array([dead, live], dtype)[CELLS])
    if mode:
        image = image.convert(mode)
    image.save(file := io.BytesIO(), kind)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "live"),
    [
        ("P1\n# a comment\n5 3\n01100\n11000\n0 1 0 1 0\n", None),
        ("P1 5 3 10011 00111 10101\n", "white"),
        ("P2\n5 3\n1\n0 1 1 0 0\n1 1 0 0 0\n0 1 0 1 0\n", "White"),
        (image_file(True, False, "PPM", bool), None),
        (image_file(255, 0, "PPM"), "black"),
        (image_file([0, 0, 40], [250, 250, 0], "PPM"), "white"),
        (image_file(200, 100), "black"),
        (image_file(300, 40000, dtype=np.uint16), "white"),
        (image_file([255, 255, 255], [255, 0, 0], mode="P"), "black"),
        (image_file([0, 0, 0, 0], [0, 0, 0, 255]), "black"),
        (image_file([255, 255, 255, 0], [255, 255, 255, 255]), "white"),
        (image_file(255, 0, "GIF"), "black"),
        (image_file(255, 0, "BMP"), "black"),
    ],
    ids=lambda value: repr(value)[:12],
)
def test_each_image_format_gives_the_cells(data, live):
    assert picture(read_text(data, live=live)) == ROWS


def test_an_image_of_one_colour_is_all_live_or_all_dead():
    counts = [
        read_text(image_file(0, 0), live=live).to_array().sum() for live in ("black", "white")
    ]
    assert counts == [15, 0]


def animated_gif():
    first, second = (Image.fromarray(255 * cells) for cells in (CELLS, 1 - CELLS))
    first.save(file := io.BytesIO(), "GIF", save_all=True, append_images=[second])
    return file.getvalue()


def png_with_declared_size(side):
    """Return a small PNG file whose header declares a square of `side` pixels."""
    data = image_file(0, 255)
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize(
    ("data", "live", "cause"),
    [
        (image_file(0, 255, "PPM"), None, 'an image.*live="black"'),
        (image_file(0, 255), "*", "an image"),
        ("P2 3 1 9\n0 5 9\n", "black", "more than two colours"),
        (image_file([9, 9, 9, 255], [9, 9, 9, 128]), "black", "equally light"),
        (animated_gif(), "black", "an animation"),
        ("P1 3 1\n010\n111\n", None, "more pixels than its size"),
        ("P1 3 2\n010\n", None, "cut short"),
        (image_file(0, 255)[:-25], "black", "cut short"),
        (png_with_declared_size(10_000), "black", "limit"),
        (png_with_declared_size(1_000_000), "black", "limit"),
        ("P4 999999 999999\n", None, "limit"),
    ],
    ids=lambda value: repr(value)[:12],
)
def test_an_invalid_image_is_refused_with_the_cause(data, live, cause):
    with pytest.raises(life.LifeError, match=cause):
        read_text(data, live=live)
