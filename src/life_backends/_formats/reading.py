"""Opens a pattern and reads it, wherever it comes from."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from .._system.errors import LifeError, short_repr
from .._system.messages import advice, note
from . import apgcode, catalogue, comments, named_soups
from .handmade.marks import mark_in
from .pattern import CYCLE_CHECKPOINT, MAX_QUOTED, Pattern
from .rle import reader as rle
from .source import Line, LineError, Source, seekable


def read_pattern(pattern: str, rule_overridden: bool = False, live: str | None = None) -> Pattern:
    """`pattern` is a path, "-", a built-in name, an apgcode or the name of a soup."""
    name = "standard input" if pattern == "-" else pattern
    with _blaming(name), _opened(pattern) as (stream, is_rle):
        found = _read(Source(name, stream), rule_overridden, live, is_rle)
    if pattern != "-" and os.path.isfile(pattern):  # noqa: PTH113
        found.origin = found.origin._replace(path=Path(pattern).absolute())
    return found


def read_text(text: str, live: str | None = None) -> Pattern:
    with _blaming("the text"):
        return _read(Source("the text", io.BytesIO(text.encode(errors="replace"))), False, live)


def read_built_in(name: str) -> Pattern:
    """Unlike `read_pattern`, it never takes a file of that name instead."""
    return read_text(catalogue.built_in_patterns()[name].cells)


def _read(source: Source, rule_overridden: bool, live: str | None, is_rle: bool = False) -> Pattern:
    read = partial(_read_one, rule_overridden=rule_overridden, live=live, is_rle=is_rle)
    if not CYCLE_CHECKPOINT.search(source.head):
        return read(source)
    from .run_history import read_with_history

    return read_with_history(source, read, partial(read, rule_overridden=False, live=None))


def _read_one(source: Source, rule_overridden: bool, live: str | None, is_rle: bool) -> Pattern:
    found = Pattern(rule_overridden, None if live is None else mark_in(live) or live.strip())
    if found.live_mark == "":
        raise LifeError("the live mark cannot be a blank; draw live cells with a character")
    reader, takes_a_mark = (rle.read, False) if is_rle else _recognised(source)
    comments.refuse_added_cells(Line(1, source.head.decode(errors="replace")))
    reader(source, found)
    comments.settle_rule(found)
    found.complete_origin()
    if live and not takes_a_mark:
        found.notes.append(
            f"its format says which cells are live, so {short_repr(live)} is not used"
        )
    _tell_notes(source.name, found)
    return found


def _tell_notes(name: str, found: Pattern) -> None:
    for number, text in found.passed_over[:MAX_QUOTED]:
        note(f"{name}, line {number}: passed over {short_repr(text)}")
    if more := found.passed_over[MAX_QUOTED:]:
        note(f"{name}: passed over more prose, from line {more[0].number} on")
    for text in found.notes:
        note(f"{name}: {text}")


def _recognised(source: Source) -> tuple[Callable[[Source, Pattern], None], bool]:
    from . import readers  # loading every format takes a tenth of a short run

    reader = readers.reader_for(source)
    return reader, reader in readers.TAKE_A_LIVE_MARK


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
def _opened(pattern: str) -> Iterator[tuple[IO[bytes], bool]]:
    """Its bytes, and whether they are known to be RLE."""
    path = Path(pattern)
    if pattern == "-":
        with seekable(sys.stdin.buffer, is_file=False) as stream:
            yield stream, False
    elif os.path.exists(path) and not path.is_dir():  # noqa: PTH110  (Path.exists raises on a long name)
        with path.open("rb") as file, seekable(file, path.is_file()) as stream:
            yield stream, False
    elif built_in := catalogue.find(pattern):
        yield io.BytesIO(built_in.cells.encode()), True
    elif apgcode.APGCODE.fullmatch(pattern):
        yield io.BytesIO(pattern.encode()), False
    elif pattern.lower().startswith(named_soups.PREFIX):
        yield io.BytesIO(named_soups.rle_of(pattern)), True
    elif os.path.isdir(path):  # noqa: PTH112
        raise LifeError("it is a folder; name a file in it")
    elif pattern.endswith("!") or "\n" in pattern:
        cure = advice("to paste a pattern, give - and then paste it", "give text to life.parse")
        raise LifeError(f"there is no such file; {cure}")
    else:
        nearest = catalogue.nearest(path.stem)
        hint = f"did you mean {nearest}?" if nearest else "`life patterns` lists the built-in ones"
        raise LifeError(f"there is no such file or built-in pattern; {hint}")
