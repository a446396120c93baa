"""Opens a pattern and finds its format. A new format is a module, and a line in READERS."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .._spec.grid import Size
from .._spec.snapshot import Snapshot
from .._system.errors import LifeError
from . import apgcode, catalogue, lif, macrocell, npy, picture, rle, table
from .cleaning import is_comment
from .pattern import Pattern
from .placement import place
from .source import HEAD_BYTES, LineError, Source
from .unpacking import seekable

SCRIPTS = (".lua", ".py")
OTHER_FILES = {
    b"PK\x03\x04": "a zip archive, which is unsupported; unpack it, or save the sheet as CSV",
    b"\x89PNG": "an image, which is unsupported; save the grid as .rle to open it again",
    b"GIF8": "an image, which is unsupported; save the grid as .rle to open it again",
    b"#MCell": "an MCell file, which is unsupported; save it from Golly as RLE",
}


def _is_not_a_pattern(source: Source) -> bool:
    is_other = source.head.startswith(tuple(OTHER_FILES)) or source.name.endswith(SCRIPTS)
    return is_other or b"\0" in source.head or not source.opening


def _refuse(source: Source, pattern: Pattern) -> None:
    if not source.opening:
        raise LifeError("it is empty; give a file with a pattern in it")
    if source.name.endswith(SCRIPTS):
        raise LifeError(
            "it is a script, which is unsupported; run it in Golly and save the pattern"
        )
    kinds = (kind for magic, kind in OTHER_FILES.items() if source.head.startswith(magic))
    raise LifeError("it is " + next(kinds, "not UTF-8 text; if it is UTF-16, save it as UTF-8"))


# The first whose test passes reads the file.
READERS: list[tuple[Callable[[Source], bool], Callable[[Source, Pattern], None]]] = [
    (npy.recognises, npy.read),
    (_is_not_a_pattern, _refuse),
    (macrocell.recognises, macrocell.read),
    (lif.recognises, lif.read),
    (apgcode.recognises, apgcode.read),
    (rle.recognises, rle.read),
    (lif.has_blocks, lif.read),
    (table.recognises, table.read),
    (lambda source: True, picture.read),
]


def read_pattern(pattern: str, size: Size | None, rule_overridden: bool = False) -> Snapshot:
    name = "standard input" if pattern == "-" else pattern
    found = Pattern(rule_overridden)
    try:
        with _opened(pattern) as stream:
            _read(Source(name, stream), found)
        if found.remarked_rule and not found.rule:
            found.set_rule(found.remarked_rule)
        return place(found, size)
    except LineError as error:
        raise LifeError(f"{name}, line {error.number}: {error}") from None
    except LifeError as error:
        raise LifeError(f"{name}: {error}") from None
    except OSError as error:
        raise LifeError(f"cannot read {name}: {error.strerror or error}") from error


def _read(source: Source, pattern: Pattern) -> None:
    reader = next(reader for recognises, reader in READERS if recognises(source))
    try:
        reader(source, pattern)
    except LifeError:
        *whole_lines, _ = "", *source.opening.values()
        is_cut_off = reader is picture.read and len(source.head) == HEAD_BYTES
        if is_cut_off and all(map(is_comment, whole_lines[1:] or source.opening.values())):
            raise LifeError("the comments above the pattern pass the limit of 1 MiB") from None
        raise


def read_built_in(name: str, size: Size | None = None) -> Snapshot:
    """Unlike `read_pattern`, it never takes a file of that name instead."""
    stream = io.BytesIO(catalogue.built_in_patterns()[name].cells.encode())
    rle.read(Source(name, stream), found := Pattern(False))
    return place(found, size)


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
    elif pattern.endswith("!"):
        raise LifeError("there is no such file; to paste a pattern, give - and then paste it")
    else:
        nearest = catalogue.nearest(path.stem)
        hint = f"did you mean {nearest}?" if nearest else "`life patterns` lists the built-in ones"
        raise LifeError(f"there is no such file or built-in pattern; {hint}")
