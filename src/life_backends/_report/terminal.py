"""Render a document as plain text for a terminal of 80 columns."""

import io
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rich import box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.table import Table as RichTable
from rich.text import Text as RichText

from .document import (
    Block,
    Cell,
    Chart,
    Document,
    Gallery,
    Grids,
    Paragraph,
    Preformatted,
    Section,
    Span,
    Table,
    Text,
    plain_text,
    printable_line,
    printable_lines,
)

WIDTH = 80
COLUMN_GAP = 2
MAX_UNBROKEN_LABEL = 40  # a ranking wraps its other columns sooner than break a name this long
# Headings are underlined with hyphens, because some encodings have no box-drawing characters.
TABLE_BORDERS = box.Box(str(box.SIMPLE_HEAD).replace("─", "-"))


def render(document: Document) -> str:
    """Return a document as plain text for a terminal, without charts.

    The only title shown is the user's own, if there is one. Control characters are replaced with
    escapes, so that a user's text cannot control the terminal.
    """
    return _render_blocks([Paragraph(document.custom_title), *document.blocks])


def _render_blocks(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_render_block, blocks)))


def _render_block(block: Block) -> str:
    """Return one part of a report as plain text, or "" for a part such as a chart that has none."""
    match block:
        case Section():
            return _render_section(block)
        case Paragraph():
            return _wrap(block.text)
        case Preformatted():
            return printable_lines(block.text)
        case Table():
            return "\n\n(continued)\n".join(map(_render_table, _fit_to_width(block)))
        case Grids():
            return printable_lines("\n".join(block.plain_lines()))
        case Gallery():
            return _render_block(block.table)
        case Chart():
            return ""


def _render_section(section: Section) -> str:
    """Return a report section's title and content as plain text, or "" if it has no content."""
    if not (body := _render_blocks(section.blocks)):
        return ""
    first = next(block for block in section.blocks if not isinstance(block, Chart))
    separator = "\n" if isinstance(first, Table | Gallery) else "\n\n"
    return _wrap(section.title) + separator + body


def _wrap(text: Text) -> str:
    """Wrap a paragraph to the terminal's width, unless it holds a command that users may copy."""
    line = printable_line(plain_text(text))
    parts = text if isinstance(text, tuple) else (text,)
    if any(isinstance(part, Span) and part.style == "command" for part in parts):
        return line
    return textwrap.fill(line, WIDTH, break_on_hyphens=False)


def _render_table(table: Table) -> str:
    """Return a table and its notes as plain text. Long cells continue on further lines."""
    grid = RichTable(box=TABLE_BORDERS, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    # Rich would read brackets in a plain string as markup, but not in a RichText.
    headings, *rows = ([*map(RichText, row)] for row in _printable_rows(table))
    for index, heading in enumerate(headings):
        justify: JustifyMethod = "right" if index in table.numeric else "left"
        longest = max((row[index].cell_len for row in rows), default=0)
        is_label = table.layout == "ranking" and index == 1 and longest <= MAX_UNBROKEN_LABEL
        grid.add_column(heading, justify=justify, overflow="fold", no_wrap=is_label)
    for row in rows:
        grid.add_row(*row)
    output = io.StringIO()
    # Without force_jupyter=False, Rich would display the table in a notebook and write nothing.
    Console(file=output, width=WIDTH, color_system=None, force_jupyter=False).print(grid)
    lines = output.getvalue().splitlines()
    if table.all_notes:
        lines += ["", *map(_wrap, table.all_notes)]
    return "\n".join(line.rstrip() for line in lines)


def _printable_rows(table: Table) -> list[list[str]]:
    """Return a table's headings and then its rows, with control characters escaped."""
    return [[*map(printable_line, row)] for row in (table.headings, *table.plain_rows())]


def _fit_to_width(table: Table) -> list[Table]:
    """Return one or more tables that show `table` within the terminal's width.

    Only a table whose `layout` is "matrix" is changed. Its cells first lose their secondary text.
    If it is still too wide, its columns are divided among several tables, which each repeat the
    first column.
    """
    if table.layout != "matrix" or sum(_column_widths(table)) <= WIDTH:
        return [table]
    rows = [[cell.text if isinstance(cell, Cell) else cell for cell in row] for row in table.rows]
    table = replace(table, rows=rows, detail_note="")
    widths, groups = _column_widths(table), [[0]]
    for column in range(1, len(widths)):
        if len(groups[-1]) > 1 and sum(widths[index] for index in [*groups[-1], column]) > WIDTH:
            groups.append([0])
        groups[-1].append(column)
    *earlier, last = (_select_columns(table, group) for group in groups)
    return [*(replace(part, notes=()) for part in earlier), last]


def _column_widths(table: Table) -> list[int]:
    """Return the width that each column needs in a terminal, including the gap after it."""
    columns = zip(*_printable_rows(table), strict=True)
    return [max(map(cell_len, column)) + COLUMN_GAP for column in columns]


def _select_columns(table: Table, columns: Sequence[int]) -> Table:
    """Return a copy of a table that has only the columns with the given indices."""
    return replace(
        table,
        headings=[table.headings[column] for column in columns],
        rows=[[row[column] for column in columns] for row in table.rows],
        numeric=[index for index, column in enumerate(columns) if column in table.numeric],
    )
