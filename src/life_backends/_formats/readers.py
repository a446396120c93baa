"""Finds a file's format. A new format is a module, and a line in READERS."""

from collections.abc import Callable

from .._system.errors import LifeError
from . import apgcode, image, lif, macrocell, npy
from .handmade import frames, lists
from .handmade import reader as handmade
from .handmade.lines import list_start
from .pattern import Pattern
from .rle import reader as rle
from .source import Source

Reader = Callable[[Source, Pattern], None]

OTHER_FILES = {
    b"PK\x03\x04": "a zip archive, which is unsupported; unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Office document, which is unsupported; save the sheet as CSV",
    b"\xff\xd8\xff": "a JPEG image, which blurs its pixels; save the image as PNG",
    b"%PDF": "a PDF document, which is unsupported; copy the pattern into a text file",
    b"{\\rtf": "rich text, which is unsupported; save it as plain text",
    b"#MCell": "an MCell file, which is unsupported; save it from Golly as RLE",
    b"\xff\xfe": "UTF-16 text; save it as UTF-8",
    b"\xfe\xff": "UTF-16 text; save it as UTF-8",
}


def _is_script(source: Source) -> bool:
    """A Python file that begins with a list of cells is read as that list."""
    code = next((text for text in source.opening.values() if text[0] != "#"), "")
    return source.name.endswith(".lua") or (source.name.endswith(".py") and not list_start(code))


def _is_not_a_pattern(source: Source) -> bool:
    is_other = source.head.startswith(tuple(OTHER_FILES)) or _is_script(source)
    return is_other or b"\0" in source.head or not source.opening


def _refuse(source: Source, pattern: Pattern) -> None:
    if not source.opening:
        raise LifeError("it is empty, with no pattern in it")
    if _is_script(source):
        raise LifeError(
            "it is a script, which is unsupported; run it in Golly and save the pattern"
        )
    kinds = (kind for magic, kind in OTHER_FILES.items() if source.head.startswith(magic))
    unknown = "binary data of no known format; if it is UTF-16 text, save it as UTF-8"
    raise LifeError("it is " + next(kinds, unknown))


def _is_json(source: Source) -> bool:
    """Its strings could hold what looks like another format."""
    return bool(lists.OBJECT_START.match("".join(source.opening.values())))


# The first whose test passes reads the file.
READERS: list[tuple[Callable[[Source], bool], Reader]] = [
    (npy.recognises, npy.read),
    (image.recognises, image.read),
    (_is_not_a_pattern, _refuse),
    (_is_json, handmade.read),
    (macrocell.recognises, macrocell.read),
    (lif.recognises, lif.read),
    (apgcode.recognises, apgcode.read),
    (rle.recognises, rle.read),
    (lif.has_blocks, lif.read),
    (frames.recognises, frames.read),
    (lambda source: True, handmade.read),
]
TAKE_A_LIVE_MARK = (frames.read, handmade.read, image.read)


def reader_for(source: Source) -> Reader:
    return next(reader for recognises, reader in READERS if recognises(source))
