"""Reports as plain text for a terminal, and as Markdown."""

import io
import re
import textwrap
from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from .report import METHOD, Report, Table

COLUMNS = 80


def _parts(report: Report) -> Iterator[Table | tuple[str] | str]:
    """Tables, headings (in a tuple) and paragraphs, in the order in which they are read."""
    if table := report.side_by_side():
        yield table
    for section in report.sections:
        yield (section.label,)
        yield f"{section.results.date}; {section.results.software}; baseline: {section.baseline}."
        yield from section.workload_tables()
        yield section.backends()
        yield section.memory()
        yield from section.notes()
        yield section.best()


def terminal(report: Report) -> str:
    texts = [
        terminal_table(part) if isinstance(part, Table) else textwrap.fill("".join(part), COLUMNS)
        for part in _parts(report)
    ]
    return "\n\n".join(texts)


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
    texts = ["# Game of Life benchmark"]
    for part in _parts(report):
        if isinstance(part, Table):
            rule = [
                "--:" if index in part.numeric else "---" for index in range(len(part.headings))
            ]
            rows = [map(_escape, part.headings), rule, *(map(_escape, row) for row in part.rows)]
            texts += [
                f"### {_escape(part.title)}",
                "\n".join(f"| {' | '.join(row)} |" for row in rows),
            ]
        else:
            texts.append(f"## {_escape(part[0])}" if isinstance(part, tuple) else _escape(part))
    return "\n\n".join([*texts, "## Method", METHOD]) + "\n"


def _escape(text: str) -> str:
    """Also whatever would start a list, or become a link or an emoji by itself."""
    text = re.sub(
        r"[\\`*_\[\]|~#$@!]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )", r"\\\g<0>", text.strip()
    )
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
