"""Copies what one student handed in, from a zip or a folder, into a folder of ours."""

import io
import os
import shutil
import stat
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, NamedTuple

from .._system.errors import LifeError, short_repr
from .._system.resources import format_bytes
from .._system.scratch import leads_outside

MAX_BYTES, MAX_FILES = 200 << 20, 5000  # for one submission
MAX_BYTES_IN_ALL = 8 << 30
MAX_ZIPS_WITHIN = 2
NOT_THEIR_WORK = {"__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini"}
ENVIRONMENTS = {"site-packages", "venv"}


class Damaged(LifeError):
    """A zip that is cut short or corrupt, or needs a password."""


class Upload(NamedTuple):
    """One file, or a folder, which may be all that shows that a student is there."""

    name: PurePosixPath
    size: int
    mode: int
    open: Callable[[], IO[bytes]]
    is_outside_link: bool = False
    """A link in a folder, to something outside the submission. It has no content."""

    @property
    def leaves_its_folder(self) -> bool:
        parts = self.name.parts
        return ".." in parts or any(PureWindowsPath(part).anchor for part in parts)

    @property
    def is_work(self) -> bool:
        is_wanted = not self.is_folder and all(map(_is_worth_copying, self.name.parts))
        return is_wanted or self.leaves_its_folder

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)


def could_be_work(name: str) -> bool:
    return not name.startswith(".") and name not in NOT_THEIR_WORK


def _is_worth_copying(name: str) -> bool:
    return could_be_work(name) and name not in ENVIRONMENTS


def is_zip(name: PurePosixPath | Path) -> bool:
    return name.suffix.lower() == ".zip"


def open_zip(path: Path, name: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except Exception as error:  # zipfile has no one error for a bad archive
        raise Damaged(f"{name} is not a whole zip ({_cause(error)})") from None


def uploads_in_zip(archive: zipfile.ZipFile) -> Iterator[Upload]:
    for info in archive.infolist():
        name = info.filename.replace("\\", "/")  # as some programs for Windows write it
        mode = stat.S_IFDIR if name.endswith("/") else info.external_attr >> 16
        upload = Upload(PurePosixPath(name), info.file_size, mode, partial(archive.open, info))
        if upload.name.parts and (could_be_work(upload.name.parts[0]) or upload.leaves_its_folder):
            yield upload


def uploads_at(path: Path, name: str, submission: Path) -> Iterator[Upload]:
    """A file under this name, or all the files in a folder, with this name in front.

    A link is followed only if it stays within `submission`.
    """
    yield from _upload_at(path, PurePosixPath(name), submission)
    if leads_outside(path, submission):
        return
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(filter(_is_worth_copying, subfolders))
        for entry in map(Path(folder).joinpath, sorted(filter(could_be_work, names + subfolders))):
            inner_name = PurePosixPath(name, entry.relative_to(path).as_posix())
            yield from (u for u in _upload_at(entry, inner_name, submission) if not u.is_folder)


def _upload_at(path: Path, name: PurePosixPath, submission: Path) -> Iterator[Upload]:
    if leads_outside(path, submission):
        yield Upload(name, 0, stat.S_IFLNK, io.BytesIO, is_outside_link=True)
    elif path.is_file() or path.is_dir():
        facts = path.stat()
        yield Upload(name, facts.st_size, facts.st_mode, lambda: path.open("rb"))


class Unpacker:
    """It counts what it writes, so that no archive can fill the disk."""

    def __init__(self) -> None:
        self._bytes_in_all = self._bytes = self._files = 0

    def unpack(self, uploads: Iterable[Upload], folder: Path) -> list[str]:
        """One submission, and why any zips in it stay shut. If it is refused, nothing is left."""
        self._bytes = self._files = 0
        try:
            damage = self._write_all(uploads, folder, MAX_ZIPS_WITHIN)
        except LifeError:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        self._bytes_in_all += self._bytes
        return damage

    def _write_all(self, uploads: Iterable[Upload], folder: Path, depth: int) -> list[str]:
        admitted = [self._admitted(upload) for upload in uploads if upload.is_work]
        zips = [file for file in _write_all_or_none(admitted, folder) if is_zip(file)]
        damage = []
        for file in zips if depth else ():
            try:
                damage += self._unzip(file, depth - 1, is_one_of_several=len(zips) > 1)
            except Damaged as error:
                damage.append(str(error))
        return damage

    def _unzip(self, file: Path, depth: int, is_one_of_several: bool) -> list[str]:
        """It gets a folder of its own if it could be one version of several."""
        with open_zip(file, short_repr(file.name)) as archive:
            inner = [upload for upload in uploads_in_zip(archive) if upload.is_work]
            clashes = any((file.parent / upload.name).exists() for upload in inner)
            folder = file.with_suffix("") if is_one_of_several or clashes else file.parent
            damage = self._write_all(inner, folder, depth)
        file.unlink()
        return damage

    def _admitted(self, upload: Upload) -> Upload:
        self._bytes, self._files = self._bytes + upload.size, self._files + 1
        if upload.leaves_its_folder:
            raise LifeError(f"its path {short_repr(str(upload.name))} leaves its folder")
        if stat.S_ISLNK(upload.mode):
            raise LifeError(f"its {short_repr(str(upload.name))} is a link")
        if self._bytes > MAX_BYTES or self._files > MAX_FILES:
            raise LifeError(f"it has over {format_bytes(MAX_BYTES)} or {MAX_FILES:,} files")
        if self._bytes_in_all + self._bytes > MAX_BYTES_IN_ALL:
            raise LifeError(f"with those before it, it has over {format_bytes(MAX_BYTES_IN_ALL)}")
        return upload


def _write_all_or_none(uploads: list[Upload], folder: Path) -> list[Path]:
    """A part of a damaged zip must not be taken for the student's work."""
    files = []
    try:
        for upload in uploads:
            files.append(folder / upload.name)
            _write(upload, files[-1])
    except Damaged:
        for file in filter(Path.is_file, files):
            file.unlink()
        raise
    return files


def _write(upload: Upload, file: Path) -> None:
    name = short_repr(str(upload.name))
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as copy, upload.open() as source:
            shutil.copyfileobj(source, copy)
        file.chmod(0o700 if upload.mode & stat.S_IXUSR else 0o600)
    except FileExistsError:
        raise LifeError(f"it has {name} twice") from None
    except Exception as error:  # each kind of compression has errors of its own
        is_the_disk = isinstance(error, OSError) and error.errno
        kind = LifeError if is_the_disk else Damaged
        raise kind(f"{name} cannot be read ({_cause(error)})") from None


def _cause(error: Exception) -> str:
    if "password" in str(error):
        return "it needs a password"
    return getattr(error, "strerror", None) or str(error)
