"""Opens a pattern and finds its format. A new format is a module, and a line in READERS."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .._system.errors import LifeError, quoted
from .._system.messages import advice, note
from . import apgcode, catalogue, comments, image, lif, macrocell, npy
from .handmade import frames, lists
from .handmade import reader as handmade
from .handmade.lines import LIST_START
from .handmade.marks import mark_in
from .pattern import MOST_QUOTED, Pattern
from .rle import reader as rle
from .source import Line, LineError, Source, seekable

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
    is_list = LIST_START.match(code[:999])
    return source.name.endswith(".lua") or (source.name.endswith(".py") and not is_list)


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
READERS: list[tuple[Callable[[Source], bool], Callable[[Source, Pattern], None]]] = [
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


def read_pattern(pattern: str, rule_overridden: bool = False, live: str | None = None) -> Pattern:
    """`pattern` is a path, "-", a built-in name or an apgcode."""
    name = "standard input" if pattern == "-" else pattern
    with _blaming(name), _opened(pattern) as stream:
        found = _read(Source(name, stream), rule_overridden, live)
    if pattern != "-" and os.path.isfile(pattern):  # noqa: PTH113
        found.origin = found.origin._replace(path=Path(pattern).absolute())
    return found


def read_text(text: str, live: str | None = None) -> Pattern:
    with _blaming("the text"):
        return _read(Source("the text", io.BytesIO(text.encode(errors="replace"))), False, live)


def read_built_in(name: str) -> Pattern:
    """Unlike `read_pattern`, it never takes a file of that name instead."""
    return read_text(catalogue.built_in_patterns()[name].cells)


def _read(source: Source, rule_overridden: bool, live: str | None) -> Pattern:
    found = Pattern(rule_overridden, None if live is None else mark_in(live) or live.strip())
    if found.live_mark == "":
        raise LifeError("the live mark cannot be a blank; draw live cells with a character")
    reader = next(reader for recognises, reader in READERS if recognises(source))
    comments.refuse_added_cells(Line(1, source.head.decode(errors="replace")))
    reader(source, found)
    comments.settle_rule(found)
    if live and reader not in (frames.read, handmade.read, image.read):
        found.notes.append(f"its format says which cells are live, so {quoted(live)} is not used")
    for number, text in found.passed_over[:MOST_QUOTED]:
        note(f"{source.name}, line {number}: passed over {quoted(text)}")
    for number, _ in found.passed_over[MOST_QUOTED:]:
        note(f"{source.name}: passed over more prose, from line {number} on")
    for text in found.notes:
        note(f"{source.name}: {text}")
    return found


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except LineError as error:
        raise LifeError(f"{name}, line {error.number}: {error}") from None
    except LifeError as error:
        raise LifeError(f"{name}: {error}") from None
    except OSError as error:
        raise LifeError(f"cannot read {name}: {error.strerror or error}") from error


@contextmanager
def _opened(pattern: str) -> Iterator[IO[bytes]]:
    path = Path(pattern)
    if pattern == "-":
        with seekable(sys.stdin.buffer, is_file=False) as stream:
            yield stream
    elif os.path.exists(path) and not path.is_dir():  # noqa: PTH110  (Path.exists raises on a long name)
        with path.open("rb") as file, seekable(file, path.is_file()) as stream:
            yield stream
    elif built_in := catalogue.find(pattern):
        yield io.BytesIO(built_in.cells.encode())
    elif apgcode.APGCODE.fullmatch(pattern):
        yield io.BytesIO(pattern.encode())
    elif os.path.isdir(path):  # noqa: PTH112
        raise LifeError("it is a folder; name a file in it")
    elif pattern.endswith("!") or "\n" in pattern:
        cure = advice("to paste a pattern, give - and then paste it", "give text to life.parse")
        raise LifeError(f"there is no such file; {cure}")
    else:
        nearest = catalogue.nearest(path.stem)
        hint = f"did you mean {nearest}?" if nearest else "`life patterns` lists the built-in ones"
        raise LifeError(f"there is no such file or built-in pattern; {hint}")
