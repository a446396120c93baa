"""Writing files so that a failure never costs what was there before."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

from .errors import LifeError

T = TypeVar("T")


def by_extension(path: Path, table: Mapping[str, T]) -> T:
    for extension, entry in table.items():
        if path.name.lower().endswith(extension):
            return entry
    raise LifeError(f"cannot tell what to write to {path}; end its name in {', '.join(table)}")


def check_writable(path: Path) -> None:
    """Fail now, and not after an hour's work."""
    with _explaining(path):
        temporary = _temporary_beside(_destination(path))
        temporary.touch(exist_ok=False)
        temporary.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once the block has ended well."""
    with _explaining(path):
        destination = _destination(path)
        temporary = _temporary_beside(destination)
        try:
            with temporary.open("xb") as file:
                if destination.exists():
                    temporary.chmod(destination.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(destination)
        finally:
            temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def _destination(path: Path) -> Path:
    destination = Path(os.path.realpath(path))  # keep a symbolic link, and replace its target
    if not destination.parent.is_dir():
        raise LifeError(f"cannot write {path}: there is no folder {path.parent}; make it first")
    if destination.exists() and not destination.is_file():
        raise LifeError(f"cannot write {path}: it is not an ordinary file; choose another name")
    if destination.exists() and not os.access(destination, os.W_OK):
        raise LifeError(f"cannot write {path}: it is read-only; choose another name")
    return destination


def _temporary_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:40]}.{os.urandom(4).hex()}.part")


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # standard output was closed while the file was open; the file is not at fault
    except OSError as error:
        raise LifeError(
            f"cannot write {path}: {error.strerror or error}; choose another place"
        ) from error
