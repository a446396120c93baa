"""The folder in which someone's code runs, so that what it writes or deletes there is a copy."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

VARIABLE = "LIFE_SCRATCH"
"""It names that folder to a worker, and marks every process that the worker starts."""
MOST_COPIED, MOST_BYTES_COPIED = 1000, 64 << 20


def own_scratch() -> Path | None:
    """None, unless this process is a worker or was started by one."""
    return Path(os.environ[VARIABLE]) if VARIABLE in os.environ else None


def copy_into(scratch: Path, folder: Path) -> Path:
    """A copy of the folder, from which every relative path leads where it did.

    It may be a whole home folder, so hidden folders and what is around it or past the limits are
    linked.
    """
    copy = scratch / "root" / folder.relative_to(folder.anchor)
    copy.mkdir(parents=True)
    for parent, its_copy in zip(folder.parents, copy.parents, strict=False):
        for entry in _entries(parent):
            _link(its_copy / entry.name, entry)
    copies_left, bytes_left, folders = MOST_COPIED, MOST_BYTES_COPIED, [folder]
    for original in folders:  # it grows as it is gone through, so the nearest files come first
        for entry in _entries(original):
            place = copy / entry.relative_to(folder)
            with suppress(OSError):  # its code could not have read it either
                size = entry.lstat().st_size
                if copies_left <= 0 or size > bytes_left or not _is_plain(entry, scratch):
                    _link(place, entry)
                    continue
                copies_left, bytes_left = copies_left - 1, bytes_left - size
                if entry.is_dir():
                    place.mkdir()
                    folders.append(entry)
                else:
                    _copy_file(place, entry)
    return copy


def _copy_file(place: Path, original: Path) -> None:
    shutil.copy2(original, place)
    if os.access(original, os.X_OK) and not os.access(place, os.X_OK):  # /tmp may forbid programs
        place.unlink()
        _link(place, original)


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(folder.iterdir())
    return []


def _is_plain(entry: Path, scratch: Path) -> bool:
    if entry.is_symlink() or entry == scratch:
        return False
    return entry.is_file() or (entry.is_dir() and not entry.name.startswith("."))


def _link(place: Path, original: Path) -> None:
    with suppress(OSError):  # the place may be taken, and on Windows few users may make links
        place.symlink_to(original)
