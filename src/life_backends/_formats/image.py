"""Read a two-colour image, with one cell for each pixel. Pillow is imported only when needed."""

import re
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from .._core.grid import Size, band_spans
from .._system.errors import LifeError
from .._system.messages import option
from .canvas import Canvas
from .pattern import Pattern
from .source import Source

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 1 << 26
FORMATS = ("PNG", "PPM", "GIF", "BMP")  # Pillow's name "PPM" covers PBM and PGM too
MAGIC = re.compile(rb"\x89PNG|GIF8[79]a|BM....\0{4}|P[1-6](\s+[0-9]+){2}\s", re.DOTALL)
LUMINANCE = np.array([0.299, 0.587, 0.114]) / 255


def recognises(source: Source) -> bool:
    """Return whether the file begins like a PNG, GIF, BMP, PBM, PGM or PPM image."""
    head = source.head[:4096]
    return bool(MAGIC.match(re.sub(rb"#[^\r\n]*", b"", head) if head[:1] == b"P" else head))


def read(source: Source, pattern: Pattern) -> None:
    """Read an image into `pattern`. Except for PBM, the user must say which colour is live."""
    is_pbm = source.head.startswith((b"P1", b"P4"))
    live = (pattern.live_symbol or ("black" if is_pbm else "")).lower()
    if live not in ("black", "white"):
        raise LifeError(
            "the file is an image; to read a cell from each pixel, say which colour is live with "
            f"{option('live', 'black')} or {option('live', 'white')}"
        )
    image = _load_image(source)
    colours = _live_colours(image, is_white=live == "white")
    pattern.cells = canvas = Canvas()
    for top, bottom in band_spans(image.width, 0, image.height):
        canvas.add_cells(0, top, np.isin(_colours(image, top, bottom), colours))
    pattern.fill_grid(Size(*image.size))
    pattern.dropped.add("an image's colours and metadata")


def _live_colours(image: "Image", is_white: bool) -> list[int]:
    """Return the colour of a two-colour image's live cells, as a list of one colour number.

    The live colour is the lighter if `is_white`, and otherwise the darker. If the whole image is
    one colour and that colour means dead, the list is empty.
    """
    lightness = _lightness_of_colours(image)
    if len(lightness) == 1:
        return [colour for colour, value in lightness.items() if (value > 0.5) == is_white]
    darker, lighter = sorted(lightness, key=lambda colour: lightness[colour])
    if lightness[darker] == lightness[lighter]:
        raise LifeError("the image's two colours are equally light; draw it in black and white")
    return [lighter if is_white else darker]


def _load_image(source: Source) -> "Image":
    """Decode the image, or raise LifeError if it is damaged, animated or too large."""
    from PIL import Image

    too_large = LifeError(f"the image is beyond the limit of {MAX_PIXELS:,} pixels")
    source.binary.seek(0)
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(source.binary, formats=FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise too_large
        if getattr(image, "is_animated", False):
            raise LifeError("the image is an animation; give one frame of it")
        image.load()
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise LifeError(f"the image is damaged or cut short ({error}); save it again") from None
    if source.head.startswith((b"P1", b"P2", b"P3")):
        _refuse_extra_pixels(source, image)
    return image


def _refuse_extra_pixels(source: Source, image: "Image") -> None:
    """Raise LifeError if a plain-text PBM, PGM or PPM image has more pixels than it declares.

    Pillow would silently ignore the extra pixels.
    """
    words = (word for line in source.lines() for word in line.text.partition("#")[0].split())
    count: float
    if image.mode == "1":  # PBM needs no spaces between its digits
        count = sum(map(len, words)) - len(f"P1{image.width}{image.height}")
    else:
        count = (sum(1 for _ in words) - 4) / len(image.getbands())
    if count > image.width * image.height:
        raise LifeError(
            f"the image has more pixels than its size, {Size(*image.size)}; correct the size"
        )


def _colours(image: "Image", top: int, bottom: int) -> npt.NDArray[Any]:
    """Return a number for the colour of each pixel in the rows from `top` to `bottom`.

    The number is the grey level in a 16-bit image, and otherwise the four RGBA bytes.
    """
    band = image.crop((0, top, image.width, bottom))
    if image.mode.startswith("I"):
        return np.asarray(band)
    colours = np.asarray(band.convert("RGBA")).view("<u4")[..., 0]
    return np.where(colours >> 24, colours, 0)  # all transparent pixels count as colour 0


def _lightness_of_colours(image: "Image") -> dict[int, float]:
    """Map each colour in the image to its lightness, from 0 to 1.

    Transparent pixels count as a background that contrasts with the other colour.

    Raises:
        LifeError: If the image has more than two colours.
    """
    found: set[int] = set()
    for top, bottom in band_spans(image.width, 0, image.height):
        band = _colours(image, top, bottom)
        lowest, highest = band.min(), band.max()
        found |= {int(lowest), int(highest)}
        if len(found) > 2 or ((band != lowest) & (band != highest)).any():
            raise LifeError("the image has more than two colours; draw it in black and white")
    if image.mode.startswith("I"):
        return {grey: grey / 65535 for grey in found}
    lightness = {
        colour: float(LUMINANCE @ list(colour.to_bytes(4, "little")[:3])) for colour in found
    }
    if 0 in found:
        lightness[0] = float(max(lightness.values()) <= 0.5)
    return lightness
