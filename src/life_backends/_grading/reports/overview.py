"""The verdicts on a class, for its teacher: as a table, a spreadsheet, Markdown or a page."""

import textwrap
from collections import Counter
from typing import NamedTuple

from ..._conformance.cases.on_grids import DESCRIPTIONS
from ..._conformance.verdict import Verdict
from ..._report import html, spreadsheet, text
from ..._report.contents import Table
from ..._system.errors import escape_controls, pluralize
from ..check import student_of

TITLE, FEEDBACK = "Game of Life: verdicts", "Game of Life: feedback"
PARTIAL = "This result is partial: the run was interrupted before every check had finished."
LONGEST_BRIEF = 120


class Grade(NamedTuple):
    """One verdict's row, as text that is safe to show."""

    submission: str
    status: str
    score: str
    edges: str
    sizes: str
    mistakes: str
    reason: str
    call: str
    grid: str
    """The smallest failing grid, with a slash between its rows."""
    notes: str
    id: str
    """The student's number in Canvas or Moodle."""
    late: str
    partial: str

    @classmethod
    def of(cls, verdict: Verdict) -> "Grade":
        finding, student = verdict.finding, student_of(verdict)
        values = {
            "submission": verdict.backend,
            "status": verdict.status,
            "score": None if verdict.score is None else str(verdict.score),
            "edges": verdict.edges,
            "sizes": verdict.sizes if verdict.passed else None,
            "mistakes": finding and ", ".join(finding.mistakes),
            "reason": verdict.reason,
            "call": verdict.call,
            "grid": finding and finding.small_input(),
            "notes": " ".join(" ".join(verdict.notes).split()),
            "id": student and student.id,
            "late": "yes" if student and student.is_late else None,
            "partial": "yes" if verdict.partial else None,
        }
        return cls(**{column: _on_one_line(value or "") for column, value in values.items()})


def _on_one_line(value: str) -> str:
    return escape_controls(value).replace("\n", r"\n")


def warnings_for(verdicts: list[Verdict]) -> list[str]:
    """Return the paragraphs that must be shown with these verdicts in every format."""
    return [PARTIAL] if any(verdict.partial for verdict in verdicts) else []


def summary(verdicts: list[Verdict]) -> str:
    statuses = Counter(verdict.status for verdict in verdicts)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    mistakes = Counter(name for v in verdicts if v.finding for name in v.finding.mistakes)
    commonest = ", ".join(f"{name} ({count})" for name, count in mistakes.most_common(5))
    sentence = f"{pluralize(len(verdicts), 'submission')}: {counts}."
    return f"{sentence} The commonest mistakes: {commonest}." if mistakes else sentence


def overview(verdicts: list[Verdict]) -> Table:
    rows = [
        [
            grade.submission,
            grade.status,
            grade.score,
            _in_brief(verdict, grade) + " (late)" * bool(grade.late),
        ]
        for verdict, grade in zip(verdicts, map(Grade.of, verdicts), strict=True)
    ]
    return Table(summary(verdicts), ["submission", "verdict", "score", "in brief"], rows, (2,))


def _in_brief(verdict: Verdict, grade: Grade) -> str:
    if verdict.passed:
        return verdict.conventions
    if grade.mistakes:
        return grade.mistakes
    if verdict.status == "fail" and not verdict.groups:
        return textwrap.shorten(grade.reason, LONGEST_BRIEF, placeholder=" ...")
    if verdict.finding:
        return _on_one_line(str(verdict.backend_error or "gave the wrong cells"))
    return grade.reason.partition(". ")[0].removesuffix(".")


def as_csv(verdicts: list[Verdict]) -> str:
    return spreadsheet.csv_of(Grade._fields, (Grade.of(verdict)._asdict() for verdict in verdicts))


def as_markdown(verdicts: list[Verdict]) -> str:
    parts = [f"# {TITLE}", *warnings_for(verdicts), text.as_markdown(overview(verdicts))]
    for verdict in verdicts:
        parts.append(text.as_markdown(text.Heading(Grade.of(verdict).submission)))
        # Indented, it is a block of code, which no text inside can end.
        parts.append("\n".join(f"    {line}".rstrip() for line in str(verdict).splitlines()))
    return "\n\n".join(parts) + "\n"


def as_page(verdicts: list[Verdict]) -> str:
    entries = [(verdict, Grade.of(verdict)) for verdict in verdicts]
    return html.render(
        "grades.html.jinja",
        title=TITLE,
        warnings=warnings_for(verdicts),
        overview=overview(verdicts),
        entries=entries,
    )


def as_feedback(verdict: Verdict) -> str:
    """A page for one student."""
    return html.render(
        "feedback.html.jinja",
        title=FEEDBACK,
        warnings=warnings_for([verdict]),
        verdict=verdict,
        grade=Grade.of(verdict),
        descriptions=DESCRIPTIONS,
    )
