"""Render a document as GitHub-flavoured Markdown."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from .._system.files import Exporter, FileKind
from .document import (
    Block,
    Chart,
    Document,
    Gallery,
    Grids,
    Paragraph,
    Preformatted,
    Section,
    Table,
    plain_text,
    printable_line,
    printable_lines,
)

T = TypeVar("T")

SPECIAL_CHARACTER = re.compile(
    r"""
    [\\`*_\[\]|~\#$@!]      # emphasis, links, tables, headings, mathematics and mentions
    | :(?=\S)               # an emoji, or the scheme of an automatic link
    | (?<=www)\.            # an automatic link
    | ^[-+=]                # a bullet, or the underline of a heading
    | (?<=\d)[.)](?=[ ])    # an item of a numbered list
    """,
    re.VERBOSE,
)


def render(document: Document) -> str:
    """Return a document as Markdown, without its charts."""
    titles = "\n\n".join(map(_escape, filter(None, [document.custom_title, document.title])))
    return f"# {titles}\n\n{_render_blocks(document.blocks, level=2)}\n"


def exporter(build: Callable[[T], Document], title: str, description: str) -> Exporter[T]:
    """Return an exporter that saves a value as a Markdown file.

    Args:
        build: The function that turns the value into a document.
        title: The title of that document. Only an existing file with this title may be replaced.
        description: What error messages call such a file, for example "a report".
    """
    signature = rf"\A# (?:[^\n]*\s+)?{re.escape(_escape(title))}\s".encode()
    return Exporter(lambda value: render(build(value)), FileKind(description, signature))


def _render_blocks(blocks: Iterable[Block], level: int) -> str:
    return "\n\n".join(filter(None, (_render_block(block, level) for block in blocks)))


def _render_block(block: Block, level: int) -> str:
    """Return one part of a report as Markdown, or "" if there is nothing to show.

    `level` is the number of # signs before a section's heading.
    """
    match block:
        case Section():
            body = _render_blocks(block.blocks, level + 1)
            return f"{'#' * level} {_escape(block.title)}\n\n{body}" if body else ""
        case Paragraph():
            return _escape(plain_text(block.text))
        case Preformatted():
            return _code_block(block.text)
        case Table():
            return _render_table(block)
        case Grids():
            return _code_block("\n".join(block.plain_lines()))
        case Gallery():
            return _render_table(block.table)
        case Chart():
            return ""


def _render_table(table: Table) -> str:
    alignments = ["--:" if n in table.numeric else "---" for n in range(len(table.headings))]
    headings, *rows = ([*map(_escape, row)] for row in (table.headings, *table.plain_rows()))
    lines = "\n".join(f"| {' | '.join(row)} |" for row in (headings, alignments, *rows))
    return "\n\n".join([lines, *map(_escape, table.all_notes)])


def _code_block(text: str) -> str:
    """Indent text as a Markdown code block, which backticks in the text cannot end early."""
    return "\n".join(f"    {line}".rstrip() for line in printable_lines(text).splitlines())


def _escape(text: str) -> str:
    """Escape text so that a Markdown viewer shows it literally, on one line."""
    text = SPECIAL_CHARACTER.sub(r"\\\g<0>", printable_line(text).strip())
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
