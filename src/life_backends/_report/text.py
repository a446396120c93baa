"""Reports as plain text for a terminal, and as Markdown."""

import io
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from .report import Report, Table

COLUMNS = 80


class Heading(NamedTuple):
    """The name of a section."""

    text: str


def _parts(report: Report) -> Iterator[Table | Heading | str]:
    """Tables, headings and paragraphs, in the order in which they are read."""
    if table := report.side_by_side():
        yield table
    for section in report.sections:
        yield Heading(section.label)
        yield f"{section.results.date}; {section.results.software}; baseline: {section.baseline}."
        yield from section.workload_tables()
        yield section.backends()
        yield section.memory()
        yield from section.notes()
        yield section.best()


def terminal(report: Report) -> str:
    return "\n\n".join(map(_as_plain_text, _parts(report)))


def _as_plain_text(part: Table | Heading | str) -> str:
    if isinstance(part, Table):
        return terminal_table(part)
    return textwrap.fill(part.text if isinstance(part, Heading) else part, COLUMNS)


def terminal_table(table: Table) -> str:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, heading in enumerate(table.headings):
        drawn.add_column(
            Text(heading), justify="right" if index in table.numeric else "left", overflow="fold"
        )
    for row in table.rows:
        drawn.add_row(*map(Text, row))  # as Text, brackets in a name are not markup
    Console(file=(output := io.StringIO()), width=COLUMNS, color_system=None).print(drawn)
    lines = [textwrap.fill(table.title, COLUMNS), *output.getvalue().splitlines()]
    return "\n".join(line.rstrip() for line in lines)


def markdown(report: Report) -> str:
    parts = map(as_markdown, _parts(report))
    return (
        "\n\n".join(["# Game of Life benchmark", *parts, "## Method", _escape(report.method())])
        + "\n"
    )


def as_markdown(part: Table | Heading | str) -> str:
    if isinstance(part, Table):
        rule = ["--:" if index in part.numeric else "---" for index in range(len(part.headings))]
        rows = [map(_escape, part.headings), rule, *(map(_escape, row) for row in part.rows)]
        return "\n".join(
            [f"### {_escape(part.title)}\n", *(f"| {' | '.join(row)} |" for row in rows)]
        )
    return f"## {_escape(part.text)}" if isinstance(part, Heading) else _escape(part)


def _escape(text: str) -> str:
    """Escapes Markdown's marks, and what a renderer would turn into a list, link or emoji."""
    text = re.sub(
        r"[\\`*_\[\]|~#$@!]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )", r"\\\g<0>", text.strip()
    )
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
