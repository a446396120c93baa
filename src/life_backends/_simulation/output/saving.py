"""Saving one generation: what it may replace, and what its format leaves out."""

from contextlib import suppress
from pathlib import Path

from ..._core.grid import size_of
from ..._core.snapshot import Snapshot
from ..._formats.pattern import unfinished_goal
from ..._formats.reading import read_pattern
from ..._formats.writing import (
    BARE_CELLS,
    WRITERS,
    has_only_our_header,
    lost_from_the_input,
    what_is_lost,
)
from ..._system.errors import CannotWrite, LifeError, join_words
from ..._system.files import (
    FileKind,
    by_extension,
    check_output,
    check_writable,
    is_same_path,
    read_head,
    replacing,
)
from ..._system.messages import advice, note
from ..._system.programs import join_command
from .pictures.palette import PICTURE
from .pictures.view import View, choose_view

PATTERN = FileKind("a pattern", b"")  # nothing else has these extensions
KINDS = {
    **dict.fromkeys(WRITERS, PATTERN),
    ".txt": FileKind("a picture of cells", rb"\A(\xef\xbb\xbf)?[.*Oo\s]*\Z"),
    ".npy": FileKind("a grid of uint8", rb"\A\x93NUMPY.{4,6}\{'descr': '\|u1', .* \(\d+, \d+\)"),
    ".png": PICTURE,
}


def check_can_save(path: Path, start: Snapshot) -> None:
    """Refuse a path whose file must stay.

    A run may replace its own checkpoint, and its input if the output holds all that the input has.
    """
    kind, source = by_extension(path, KINDS), start.origin.path
    if kind is not PICTURE and any(
        is_same_path(path, own) for own in (source, start.origin.checkpoint)
    ):
        if is_same_path(path, source) and (lost := lost_from_the_input(path.name.lower(), start)):
            raise CannotWrite(
                f"cannot write {path}: it is the input, and saving over it would lose "
                f"{join_words(lost)}; choose another name"
            )
        return check_writable(path)
    check_output(path, kind, [source, *start.origin.placed])
    if goal := unfinished_goal(read_head(path)):
        command = join_command(["life", "run", str(path), "--checkpoint", str(path)])
        cure = advice(f"`{command}` and the same outputs", f"life.read({str(path)!r})")
        raise CannotWrite(
            f"cannot write {path}: it is the checkpoint of an unfinished run to generation "
            f"{goal.generation}; continue that run with {cure}, or delete the file to start again"
        )


def is_earlier_output(path: Path, start: Snapshot) -> bool:
    """Return whether a run that read no pattern, like this one, could have saved this file."""
    if not path.name.lower().endswith(BARE_CELLS):
        return has_only_our_header(read_head(path))
    if start.game.boundary == "plane":  # its size is not known before the run
        return False
    with suppress(LifeError):
        return read_pattern(str(path)).size == size_of(start.grid)
    return False


def save(path: Path, snapshot: Snapshot, view: View | None = None) -> None:
    """Only an image has a view. Any other file holds every cell."""
    with replacing(path) as file:
        if by_extension(path, KINDS) is PICTURE:
            from .pictures.image import write_png

            write_png(snapshot, view or choose_view(None, snapshot), file)
        else:
            by_extension(path, WRITERS)(snapshot, file)


def note_what_is_lost(path: Path, snapshot: Snapshot) -> None:
    if loss := what_is_lost(path.name.lower(), snapshot):
        note(f"{path}: {loss}")
