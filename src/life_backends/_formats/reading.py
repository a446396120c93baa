"""Open a pattern from a file, standard input or a name, detect its format, and read it.

To add a format, write a module with `recognises` and `read`, and list it in `_choose_reader`.
"""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from .._system.errors import LifeError, short_repr
from .._system.messages import advice, note
from . import apgcode, catalogue, checkpoint, comments, named_soups
from .handmade.symbols import normalise_value
from .pattern import MAX_QUOTED_LINES, Pattern, SavedHistory
from .rle import reader as rle
from .source import Line, LineError, Source, seekable

MAX_HISTORY_BYTES_IN_MEMORY = 16 << 20

UNSUPPORTED_SIGNATURES = {
    b"PK\x03\x04": "a zip archive, which is unsupported; unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Office document, which is unsupported; save the sheet as CSV",
    b"\xff\xd8\xff": "a JPEG image, which blurs its pixels; save the image as PNG",
    b"%PDF": "a PDF document, which is unsupported; copy the pattern into a text file",
    b"{\\rtf": "rich text, which is unsupported; save it as plain text",
    b"#MCell": "in MCell format, which is unsupported; save it from Golly as RLE",
    b"\xff\xfe": "UTF-16 text; save it as UTF-8",
    b"\xfe\xff": "UTF-16 text; save it as UTF-8",
}


class _Reader(NamedTuple):
    """The function that reads one file format into a Pattern."""

    read: Callable[[Source, Pattern], None]
    uses_live_symbol: bool = False
    """Whether the format lets the user say which symbol or colour stands for a live cell."""


RLE_READER = _Reader(rle.read)


def read_pattern(pattern: str, rule_overridden: bool = False, live: str | None = None) -> Pattern:
    """Read a pattern from a file, from standard input, or by name.

    Args:
        pattern: A path, "-" for standard input, a built-in name, an apgcode such as "xq4_153", or
            "soup:NAME". An existing file takes precedence over a name.
        rule_overridden: Whether the user has given a rule, so that the file's rule is not parsed.
        live: The symbol or colour of a live cell, for formats that leave it open.

    Raises:
        LifeError: If the pattern cannot be found or read. The message begins with its name.
    """
    name = "standard input" if pattern == "-" else pattern
    with _errors_naming(name), _open(pattern) as (stream, reader):
        found = _read(Source(name, stream), rule_overridden, live, reader)
    if pattern != "-" and os.path.isfile(pattern):  # noqa: PTH113
        found.origin = found.origin._replace(path=Path(pattern).absolute())
    return found


def read_text(text: str, live: str | None = None) -> Pattern:
    """Read a pattern from a string in any text format. `live` names the symbol of a live cell."""
    with _errors_naming("the text"):
        return _read(Source("the text", io.BytesIO(text.encode(errors="replace"))), live=live)


def read_built_in(name: str) -> Pattern:
    """Read the built-in pattern with this exact name, even if a file has the same name."""
    return read_text(catalogue.built_in_patterns()[name].cells)


@contextmanager
def _errors_naming(name: str) -> Iterator[None]:
    """Prefix the message of an error in the `with` block with `name` and any line number.

    `name` identifies the input being read, such as a file's path. An OSError becomes a LifeError.
    """
    try:
        yield
    except LineError as error:
        raise LifeError(f"{name}, line {error.number}: {error}") from None
    except LifeError as error:
        raise LifeError(f"{name}: {error}") from None
    except OSError as error:
        raise LifeError(f"cannot read {name}: {error.strerror or error}") from error


@contextmanager
def _open(pattern: str) -> Iterator[tuple[IO[bytes], _Reader | None]]:
    """Open a pattern given as a path, as "-" for standard input, or as a name such as "glider".

    Yield a binary stream, and the parser for its format, or None if the format must be detected.
    """
    path = Path(pattern)
    # The os.path functions are used because Path's methods raise an error for a very long name.
    if pattern == "-":
        with seekable(sys.stdin.buffer, is_file=False) as stream:
            yield stream, None
    elif os.path.exists(path) and not path.is_dir():  # noqa: PTH110
        with path.open("rb") as file, seekable(file, path.is_file()) as stream:
            yield stream, None
    elif built_in := catalogue.find(pattern):
        yield io.BytesIO(built_in.cells.encode()), RLE_READER
    elif apgcode.APGCODE.fullmatch(pattern):
        yield io.BytesIO(pattern.encode()), _Reader(apgcode.read)
    elif pattern.lower().startswith(named_soups.PREFIX):
        yield io.BytesIO(named_soups.rle_of(pattern)), RLE_READER
    elif os.path.isdir(path):  # noqa: PTH112
        raise LifeError("this is a folder; name a file in it")
    elif pattern.endswith("!") or "\n" in pattern:
        hint = advice("to paste a pattern, give - and then paste it", "give text to life.parse")
        raise LifeError(f"there is no such file; {hint}")
    else:
        closest = catalogue.closest_name(path.stem)
        hint = f"did you mean {closest}?" if closest else "`life patterns` lists the built-in ones"
        raise LifeError(f"there is no such file or built-in pattern; {hint}")


def _read(
    source: Source,
    rule_overridden: bool = False,
    live: str | None = None,
    reader: _Reader | None = None,
) -> Pattern:
    """Read a pattern file, including any record of earlier generations that a checkpoint holds.

    `rule_overridden` means that the user has given a rule, so the file's rule is not parsed. `live`
    is the symbol or colour that the user named as a live cell. `reader` is the parser to use, or
    None to detect the format.
    """
    if not checkpoint.CYCLE_CHECKPOINT.search(source.head):
        return _read_without_history(source, rule_overridden, live, reader)
    from tempfile import SpooledTemporaryFile

    with (
        SpooledTemporaryFile(MAX_HISTORY_BYTES_IN_MEMORY) as pattern_file,
        SpooledTemporaryFile(MAX_HISTORY_BYTES_IN_MEMORY) as start_file,
    ):
        records = checkpoint.split_history(source.binary, pattern_file, start_file)
        has_history = bool(records or start_file.tell())
        pattern_file.seek(0)
        start_file.seek(0)
        pattern = _read_without_history(Source(source.name, pattern_file), rule_overridden, live)
        if has_history:
            pattern.history = _read_history(Source(source.name, start_file), records)
    return pattern


def _read_history(start_source: Source, records: list[bytes]) -> SavedHistory:
    """Parse a checkpoint's record of earlier generations, which a resumed run uses to find cycles.

    `start_source` holds the run's initial pattern. `records` holds the checkpoint's lines that give
    hashes of earlier generations and the area covered. Damaged data raises LifeError.
    """
    try:
        start = _read_without_history(start_source)
        return SavedHistory(start, *checkpoint.parse_history(records, start.generation))
    except (LifeError, ValueError):
        raise LifeError(
            "the checkpoint's history is damaged; to continue without the earlier generations, "
            f"delete the lines that begin with {checkpoint.HISTORY_PREFIX.decode().strip()}"
        ) from None


def _read_without_history(
    source: Source,
    rule_overridden: bool = False,
    live: str | None = None,
    reader: _Reader | None = None,
) -> Pattern:
    """Read a pattern file, and tell the user of any ignored lines and assumptions.

    A checkpoint's history (its record of earlier generations) is not parsed. `rule_overridden`
    means that the user has given a rule, so the file's rule is not parsed either. `live` is the
    symbol or colour that the user named as a live cell. `reader` is the parser to use, or None to
    detect the format.
    """
    live_symbol = None if live is None else normalise_value(live) or live.strip()
    if live_symbol == "":
        raise LifeError("the live symbol cannot be a space; draw live cells with a character")
    reader = reader or _choose_reader(source)
    pattern = Pattern(rule_overridden, live_symbol)
    comments.refuse_added_cells(Line(1, source.head.decode(errors="replace")))
    reader.read(source, pattern)
    comments.resolve_rule(pattern)
    pattern.complete_origin()
    if live and not reader.uses_live_symbol:
        pattern.notes.append(
            f"this format says which cells are live, so {short_repr(live)} is not used"
        )
    _show_notes(source.name, pattern)
    return pattern


def _choose_reader(source: Source) -> _Reader:
    """Detect a file's format from its content, or raise LifeError if the format is unsupported."""
    # These imports take a tenth of a short run, and built-in patterns do not need them.
    from . import image, lif, macrocell, npy
    from .handmade import lists, picture
    from .handmade import reader as handmade

    if npy.recognises(source):
        return _Reader(npy.read)
    if image.recognises(source):
        return _Reader(image.read, uses_live_symbol=True)
    _refuse_unsupported(source)
    handmade_reader = _Reader(handmade.read, uses_live_symbol=True)
    text_formats = [
        # JSON comes first, since its strings could contain text that looks like another format.
        (lists.is_json_object, handmade_reader),
        (macrocell.recognises, _Reader(macrocell.read)),
        (lif.recognises, _Reader(lif.read)),
        (apgcode.recognises, _Reader(apgcode.read)),
        (rle.recognises, RLE_READER),
        (lif.has_blocks, _Reader(lif.read)),
        (picture.has_frame, _Reader(picture.read_framed, uses_live_symbol=True)),
    ]
    matches = (reader for recognises, reader in text_formats if recognises(source))
    return next(matches, handmade_reader)


def _refuse_unsupported(source: Source) -> None:
    """Raise LifeError if the file is empty, a script, binary data or another known non-pattern."""
    from .handmade.lines import list_start

    if not source.opening:
        raise LifeError("the file is empty, with no pattern in it")
    # A Python file that begins with a list of cells is read as that list.
    code = next((text for text in source.opening.values() if text[0] != "#"), "")
    if source.name.endswith(".lua") or (source.name.endswith(".py") and not list_start(code)):
        raise LifeError(
            "the file is a script, which is unsupported; run it in Golly and save the pattern"
        )
    for signature, description in UNSUPPORTED_SIGNATURES.items():
        if source.head.startswith(signature):
            raise LifeError(f"the file is {description}")
    if b"\0" in source.head:
        raise LifeError(
            "the file is binary data of no known format; if it is UTF-16 text, save it as UTF-8"
        )


def _show_notes(name: str, pattern: Pattern) -> None:
    """Tell the user which lines of the file `name` were ignored, and how the file was read."""
    for number, text in pattern.ignored_lines[:MAX_QUOTED_LINES]:
        note(f"{name}, line {number}: ignored {short_repr(text)}")
    if more := pattern.ignored_lines[MAX_QUOTED_LINES:]:
        note(f"{name}: ignored more prose, from line {more[0].number} on")
    for text in pattern.notes:
        note(f"{name}: {text}")
