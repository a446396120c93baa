"""The files that verdicts are written to."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..._conformance.verdict import Verdict
from ..._system.errors import CannotWrite, pluralize
from ..._system.files import Exporter, FileKind, check_writable, write_file, writing
from ..._system.messages import note
from . import overview, services
from .overview import FEEDBACK, TITLE

EXPORTERS: dict[str, Exporter[list[Verdict]]] = {
    ".csv": Exporter(overview.as_csv, FileKind("a table of verdicts", rb"\Asubmission,status,")),
    ".md": Exporter(
        overview.as_markdown, FileKind("a page of verdicts", rf"\A# {TITLE}\s".encode())
    ),
    ".html": Exporter(
        overview.as_page, FileKind("a page of verdicts", f"<title>{TITLE}<".encode())
    ),
    ".xml": Exporter(
        services.as_junit,
        FileKind("our JUnit report", f'<testsuites name="{services.NAME}"'.encode()),
    ),
    ".json": Exporter(
        services.as_gradescope,
        FileKind("our results for Gradescope", f'"checker": "{services.NAME}"'.encode()),
    ),
}
PAGE = Exporter(
    overview.as_feedback, FileKind("a page of feedback", f"<title>{FEEDBACK}<".encode())
)
LONGEST_NAME = 60  # characters, of up to four bytes each


def check_feedback_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise CannotWrite(f"cannot write feedback in {folder}: it is not a folder")
    check_writable(folder / "page.html" if folder.exists() else folder)


def write_feedback(verdicts: list[Verdict], folder: Path) -> None:
    """A page that cannot be written costs no other."""
    with writing(folder):
        folder.mkdir(exist_ok=True)
    errors, renamed = [], []
    for verdict, name in zip(verdicts, _file_names(v.backend for v in verdicts), strict=True):
        try:
            written = write_file(verdict, folder / name, PAGE, partial=verdict.partial)
        except CannotWrite as error:
            errors.append(error)
        else:
            if written.name != name:
                renamed.append(written)
    if renamed:
        note(
            f"the run was interrupted, so the pages in {folder} are unchanged; partial feedback "
            f"is beside them in {pluralize(len(renamed), 'new page')}, such as {renamed[0]}"
        )
    if errors:
        raise errors[0]


def _file_names(names: Iterable[str]) -> Iterator[str]:
    """They differ even where letter case does not count."""
    taken = set()
    for name in names:
        stem = unique = re.sub(r"[^\w .()-]+", "_", name)[:LONGEST_NAME].strip(" .-") or "_"
        number = 1
        while unique.casefold() in taken:
            number += 1
            unique = f"{stem} ({number})"
        taken.add(unique.casefold())
        yield f"{unique}.html"
