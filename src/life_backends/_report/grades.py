"""The verdicts on a class, for its teacher: as a table, a spreadsheet, Markdown or a page."""

from collections import Counter
from typing import NamedTuple

from .._conformance.record import CheckRecord
from .._system.errors import counted, printable
from .._system.files import Exporter, FileKind
from . import html, spreadsheet, text
from .report import Table

TITLE = "Game of Life: verdicts"


class Grade(NamedTuple):
    """One record's row, as text that is safe to show."""

    submission: str
    status: str
    edges: str
    sizes: str
    mistakes: str
    reason: str
    call: str
    grid: str
    """The smallest failing grid, with a slash between its rows."""
    notes: str

    @classmethod
    def of(cls, record: CheckRecord) -> "Grade":
        finding = record.finding
        values = [
            record.backend,
            record.status,
            record.edges,
            record.sizes if record.passed else None,
            finding and ", ".join(finding.mistakes),
            record.reason,
            record.call,
            finding and finding.small_input(),
            " ".join(" ".join(record.notes).split()),
        ]
        return cls(*(_on_one_line(value or "") for value in values))


def _on_one_line(value: str) -> str:
    return printable(value).replace("\n", r"\n")


def summary(records: list[CheckRecord]) -> str:
    statuses = Counter(record.status for record in records)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    mistakes = Counter(name for r in records if r.finding for name in r.finding.mistakes)
    commonest = ", ".join(f"{name} ({count})" for name, count in mistakes.most_common(5))
    sentence = f"{counted(len(records), 'submission')}: {counts}."
    return f"{sentence} The commonest mistakes: {commonest}." if mistakes else sentence


def overview(records: list[CheckRecord]) -> Table:
    rows = [
        [grade.submission, grade.status, _in_brief(record, grade)]
        for record, grade in zip(records, map(Grade.of, records), strict=True)
    ]
    return Table(summary(records), ["submission", "verdict", "in brief"], rows)


def _in_brief(record: CheckRecord, grade: Grade) -> str:
    if record.passed:
        return record.conventions
    if record.step_is_a_guess:
        return f"nothing comes near to Life ({grade.mistakes or 'no known mistake'})"
    if grade.mistakes:
        return grade.mistakes
    if record.finding:
        return _on_one_line(str(record.fault or "gave the wrong cells"))
    return grade.reason.partition(". ")[0].removesuffix(".")


def as_csv(records: list[CheckRecord]) -> str:
    return spreadsheet.csv_of(Grade._fields, (Grade.of(record)._asdict() for record in records))


def as_markdown(records: list[CheckRecord]) -> str:
    parts = [f"# {TITLE}", text.as_markdown(overview(records))]
    for record in records:
        parts.append(text.as_markdown(text.Heading(Grade.of(record).submission)))
        # Indented, it is a block of code, which no text inside can end.
        parts.append("\n".join(f"    {line}".rstrip() for line in str(record).splitlines()))
    return "\n\n".join(parts) + "\n"


def as_page(records: list[CheckRecord]) -> str:
    table = overview(records)
    entries = zip(records, map(Grade.of, records), table.rows, strict=True)
    return html.render(
        "grades.html.jinja", title=TITLE, overview=table, entries=list(entries), printable=printable
    )


EXPORTERS: dict[str, Exporter[list[CheckRecord]]] = {
    ".csv": Exporter(as_csv, FileKind("a table of verdicts", rb"\Asubmission,status,")),
    ".md": Exporter(as_markdown, FileKind("a page of verdicts", rf"\A# {TITLE}\s".encode())),
    ".html": Exporter(as_page, FileKind("a page of verdicts", f"<title>{TITLE}<".encode())),
}
