"""Writing files so that a failure never costs what was there before."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from .errors import CannotWrite, LifeError, TooLarge, quoted

T = TypeVar("T")


def by_extension(path: Path, table: Mapping[str, T]) -> T:
    for extension, entry in table.items():
        if path.name.lower().endswith(extension):
            return entry
    raise LifeError(f"cannot tell what to write to {path}; end its name in {', '.join(table)}")


class NewFile:
    """A file beside `path`, which takes its place only if it is kept."""

    def __init__(self, path: Path) -> None:
        self._destination = _destination(path)
        name = f".{self._destination.name[:40]}.{os.urandom(4).hex()}.part"
        self._temporary = self._destination.with_name(name)
        self.file: BinaryIO = self._temporary.open("xb")
        with suppress(OSError):  # there is no old file, or the file system keeps no modes
            self._temporary.chmod(self._destination.stat().st_mode)

    def keep(self) -> None:
        with self.file:
            self.file.flush()
            os.fsync(self.file.fileno())
        self._temporary.replace(self._destination)

    def close(self) -> None:
        """Discards it, unless it has been kept."""
        with suppress(OSError):  # the disk may still be full
            self.file.close()
        self._temporary.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Fail now, and not after an hour's work."""
    with writing(path):
        NewFile(path).close()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once the block has ended well."""
    with writing(path), closing(NewFile(path)) as new:
        yield new.file
        new.keep()


@contextmanager
def writing(name: Path | str) -> Iterator[None]:
    """Whatever room or right is lacking in this block is raised as CannotWrite."""
    try:
        yield
    except OSError as error:
        raise CannotWrite(f"cannot write {name}: {error.strerror or error}") from error
    except (TooLarge, MemoryError) as error:
        cause = error if isinstance(error, TooLarge) else "memory ran out"
        raise CannotWrite(f"cannot write {name}: {cause}") from None


def is_same_place(path: Path, other: Path | None) -> bool:
    return other is not None and Path(os.path.realpath(path)) == Path(os.path.realpath(other))


def _destination(path: Path) -> Path:
    destination = Path(os.path.realpath(path))  # keep a symbolic link, and replace its target
    if not destination.parent.is_dir():
        raise CannotWrite(f"cannot write {path}: there is no folder {path.parent}; make it first")
    if destination.exists() and not destination.is_file():
        raise CannotWrite(f"cannot write {path}: it is not an ordinary file; choose another name")
    if destination.exists() and not os.access(destination, os.W_OK):
        raise CannotWrite(f"cannot write {path}: it is read-only; choose another name")
    return destination


def checked_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise LifeError(f"{quoted(path)} is not a path")
    return Path(path)
