"""Reports as plain text for a terminal, and as Markdown."""

import io
import re
import textwrap
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.table import Table as RichTable
from rich.text import Text

from .._benchmark.reports import scaling, tables
from .._benchmark.reports.advice import advice
from .._benchmark.reports.leaderboard import leaderboard
from .._benchmark.reports.tables import Matrix
from .contents import Contents, Section, Table

TITLE = "Game of Life benchmark"
COLUMNS, GAP = 80, 2
RULED_HEADINGS = box.Box(str(box.SIMPLE_HEAD).replace("─", "-"))  # which any encoding has


class Heading(NamedTuple):
    """The name of a section."""

    text: str


Part = Table | Heading | str


def _answer(section: Section, is_brief: bool) -> list[Part]:
    opening: list[Part] = [Heading(section.label), *advice(section)]
    return [*opening, *scaling.tables(section), leaderboard(section, is_brief)]


def terminal(report: Contents) -> str:
    parts: list[Part] = []
    for section in report.sections:
        parts += _answer(section, is_brief=True)
        if not scaling.tables(section):  # which have the times
            parts += _matrix_that_fits(Matrix(section))
    if table := tables.side_by_side(report):
        parts.append(table)
    return "\n\n".join(map(_as_plain_text, parts))


def _matrix_that_fits(matrix: Matrix) -> list[Table]:
    """It loses its ratios if it is too wide, and then goes on in further blocks of columns."""
    if not matrix.rows:
        return []
    if sum(_widths(table := matrix.table())) <= COLUMNS:
        return [table]
    table = matrix.table(with_ratios=False)
    widths, blocks = _widths(table), [[0]]
    for column in range(1, len(widths)):
        if len(blocks[-1]) > 1 and sum(widths[c] for c in [*blocks[-1], column]) > COLUMNS:
            blocks.append([0])
        blocks[-1].append(column)
    return [
        Table(
            table.title if block is blocks[0] else "(continued)",
            [table.headings[column] for column in block],
            [[row[column] for column in block] for row in table.rows],
            table.numeric,
            table.notes if block is blocks[-1] else (),
        )
        for block in blocks
    ]


def _widths(table: Table) -> list[int]:
    columns = zip(table.headings, *table.rows, strict=True)
    return [max(map(cell_len, column)) + GAP for column in columns]


def _as_plain_text(part: Part) -> str:
    if isinstance(part, Table):
        return terminal_table(part)
    return paragraph(part.text if isinstance(part, Heading) else part)


def paragraph(text: str) -> str:
    return textwrap.fill(text, COLUMNS, break_on_hyphens=False)


def terminal_table(table: Table) -> str:
    drawn = RichTable(box=RULED_HEADINGS, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, heading in enumerate(table.headings):
        is_number = index in table.numeric
        justify: JustifyMethod = "right" if is_number else "left"
        drawn.add_column(Text(heading), justify=justify, overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(Text, row))  # as Text, brackets in a name are not markup
    Console(file=(output := io.StringIO()), width=COLUMNS, color_system=None).print(drawn)
    lines = [paragraph(table.title), *output.getvalue().splitlines()]
    if table.notes:
        lines += ["", *map(paragraph, table.notes)]
    return "\n".join(line.rstrip() for line in lines)


def markdown(report: Contents) -> str:
    parts: list[Part] = []
    for section in report.sections:
        parts += [*_answer(section, is_brief=False), Matrix(section).table(), section.circumstances]
        parts += [*tables.workload_tables(section), tables.start_up(section)]
        parts.append(tables.memory(section))
    if table := tables.side_by_side(report):
        parts.append(table)
    parts += [Heading("Method"), report.method()]
    return "\n\n".join([f"# {TITLE}", *map(as_markdown, parts)]) + "\n"


def as_markdown(part: Part) -> str:
    if isinstance(part, Table):
        rule = ["--:" if index in part.numeric else "---" for index in range(len(part.headings))]
        rows = [map(_escape, part.headings), rule, *(map(_escape, row) for row in part.rows)]
        lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n\n".join([f"### {_escape(part.title)}", lines, *map(_escape, part.notes)])
    return f"## {_escape(part.text)}" if isinstance(part, Heading) else _escape(part)


def _escape(text: str) -> str:
    """Escapes Markdown's marks, and what a renderer would turn into a list, link or emoji."""
    text = re.sub(
        r"[\\`*_\[\]|~#$@!]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )", r"\\\g<0>", text.strip()
    )
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
