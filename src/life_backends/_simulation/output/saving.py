"""Saves a single generation, and decides which existing files may be replaced."""

from contextlib import suppress
from pathlib import Path

from ..._core.grid import size_of
from ..._core.snapshot import Snapshot
from ..._formats.checkpoint import unfinished_goal
from ..._formats.reading import read_pattern
from ..._formats.writing import (
    BARE_CELLS,
    WRITERS,
    has_only_generated_header,
    loss_warning,
    lost_from_input,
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
from .images import PICTURE, write_png
from .views import View, choose_view

PATTERN = FileKind("a pattern", b"")  # matches any content, as only patterns use these extensions
FILE_KINDS = {
    **dict.fromkeys(WRITERS, PATTERN),
    ".txt": FileKind("a picture of cells", rb"\A(\xef\xbb\xbf)?[.*Oo\s]*\Z"),
    ".npy": FileKind("a grid of uint8", rb"\A\x93NUMPY.{4,6}\{'descr': '\|u1', .* \(\d+, \d+\)"),
    ".png": PICTURE,
}


def save(path: Path, snapshot: Snapshot, view: View | None = None) -> None:
    """Write a generation atomically, in the format that the path's extension names.

    `view` selects the cells of a PNG. Every other format holds all cells.
    """
    with replacing(path) as file:
        if by_extension(path, FILE_KINDS) is PICTURE:
            write_png(snapshot, view or choose_view(None, snapshot), file)
        else:
            by_extension(path, WRITERS)(snapshot, file)


def warn_about_losses(path: Path, snapshot: Snapshot) -> None:
    """Warn if the format of `path` cannot store part of the snapshot, such as its rule."""
    if loss := loss_warning(path.name.lower(), snapshot):
        note(f"{path}: {loss}")


def check_can_save(path: Path, start: Snapshot) -> None:
    """Raise CannotWrite if the run that begins at `start` must not, or cannot, be saved to `path`.

    A run may replace its own checkpoint, and its input file if nothing in that file would be lost.
    It may not replace a file of another kind, or the checkpoint of another unfinished run.
    """
    kind, source = by_extension(path, FILE_KINDS), start.origin.path
    if kind is not PICTURE and any(
        is_same_path(path, own) for own in (source, start.origin.checkpoint)
    ):
        if is_same_path(path, source) and (lost := lost_from_input(path.name.lower(), start)):
            raise CannotWrite(
                f"cannot write {path}: it is the input, and saving over it would lose "
                f"{join_words(lost)}; choose another name"
            )
        return check_writable(path)
    check_output(path, kind, [source, *start.origin.placed])
    if goal := unfinished_goal(read_head(path)):
        command = join_command(["life", "run", str(path), "--checkpoint", str(path)])
        remedy = advice(f"`{command}` and the same outputs", f"life.read({str(path)!r})")
        raise CannotWrite(
            f"cannot write {path}: it is the checkpoint of an unfinished run to generation "
            f"{goal.generation}; continue that run with {remedy}, or delete the file to start again"
        )


def check_not_meant_as_input(path: Path, start: Snapshot, start_is_explicit: bool) -> None:
    """Raise CannotWrite if a run with no input file would replace a pattern that may be the user's.

    In `life run -o mine.rle`, the user may have meant mine.rle as the input, and forgotten the name
    after -o. So such a run may replace only what a similar run wrote earlier.

    Args:
        path: An output of the run.
        start: The run's first generation.
        start_is_explicit: Whether the user described a start, such as with --size or --place.
    """
    if path.name.lower().endswith(tuple(WRITERS)) and read_head(path):
        check_can_save(path, start)  # its error messages are more specific
        if not (start_is_explicit and _is_earlier_output(path, start)):
            raise CannotWrite(
                f"cannot write {path}: no pattern is named, so a new start would replace it; "
                "to run it, put it before the flags, or else delete it first"
            )


def _is_earlier_output(path: Path, start: Snapshot) -> bool:
    """Return whether the file at `path` looks like this program's output, and not a user's work.

    A .txt or .npy file must have the same grid size as `start`. A file in another format must have
    this program's header, and no comment that a user added.
    """
    if not path.name.lower().endswith(BARE_CELLS):
        return has_only_generated_header(read_head(path))
    if start.game.boundary == "plane":  # the output's size is not known before the run
        return False
    with suppress(LifeError):
        return read_pattern(str(path)).size == size_of(start.grid)
    return False
