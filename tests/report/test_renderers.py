"""Every renderer shows a document's strings as text, wherever in the document they appear."""

import csv
import html as html_text
import re

import pytest
from markdown_it import MarkdownIt

from life_backends._report import html, markdown, terminal
from life_backends._report.document import (
    Attachment,
    Card,
    Cell,
    Chart,
    Document,
    Gallery,
    Grids,
    Paragraph,
    Preformatted,
    Section,
    Snippet,
    Span,
    Table,
)
from life_backends._report.spreadsheet import to_csv

MARKUP = '"><i>*a*|[b]\x1b\n```\n#'


def document_full_of(text):
    inline = (text, Span(text, "strong"), Span(text, "command"), Span(text, url="#x"))
    inline += (Attachment(text, text), Snippet(text, text))
    table = Table([text, text], [[text, Cell(text, text, 1)]], notes=[text], detail_note=text)
    blocks = [Paragraph(inline), Preformatted(text), table, Grids({text: ["*X"]})]
    blocks.append(Gallery([Card(text, [(0, 0)], [text])], table))
    return Document(text, [Section(text, [Section(text, blocks, text, collapsed=True)], text)])


def render_through_markdown(document):
    return MarkdownIt().enable("table").render(markdown.render(document))


@pytest.mark.parametrize("render", [html.render, render_through_markdown])
def test_markup_in_a_document_adds_no_elements(render):
    def tags(page):
        return re.findall(r"<(/?\w+)", page)

    page = render(document_full_of(MARKUP))
    assert tags(page) == tags(render(document_full_of("plain")))
    assert '"><i>*a*|[b]\\x1b' in html_text.unescape(page)


@pytest.mark.parametrize("render", [html.render, markdown.render, terminal.render])
def test_control_characters_are_escaped(render):
    assert "\x1b" not in render(document_full_of(MARKUP))


def test_markdown_cannot_open_an_html_block():
    assert "<div" not in render_through_markdown(Document("title", [Paragraph("<div hidden")]))


@pytest.mark.parametrize("render", [html.render, markdown.render, terminal.render])
def test_preformatted_text_keeps_its_tabs(render):
    assert "1\t2" in render(Document("title", [Preformatted("1\t2\n3\t4")]))


@pytest.mark.parametrize("render", [markdown.render, terminal.render])
def test_text_formats_leave_out_a_section_that_has_only_a_chart(render):
    chart = Chart(lambda: pytest.fail("the chart was drawn"), "a chart")
    text = render(Document("title", [Section("Charts", [chart]), Paragraph("The end")]))
    assert ("Charts" in text, "The end" in text) == (False, True)


def test_a_terminal_wraps_prose_but_not_a_command():
    words = "word " * 30
    prose, command = (
        terminal.render(Document("title", [Paragraph(text)]))
        for text in (words, ("Run: ", Span(words, "command")))
    )
    assert (prose.count("\n"), command.count("\n")) == (1, 0)


def test_wrong_cells_are_marked_and_explained():
    document = Document("title", [Grids({"expected": [".*"], "actual": ["X_"]})])
    assert terminal.render(document).splitlines() == [
        "expected   actual",
        ".*         X_",
        "(X should be dead; _ should be live.)",
    ]
    assert '<td class="wrongly-live">×</td><td class="wrongly-dead">○</td>' in html.render(document)


def test_an_attachment_holds_the_exact_text():
    page = html.render(Document("title", [Paragraph(Attachment("input.txt", "#1 50%\r\n"))]))
    assert 'download="input.txt" href="data:text/plain;charset=utf-8,%231%2050%25%0D%0A"' in page


def test_csv_has_no_formulas_or_control_characters():
    values = ["=1", "+1", "-1", "@a", " =1", "a\n=1", "a=1", -1]
    rows = csv.DictReader(to_csv(["value"], ({"value": value} for value in values)).splitlines())
    assert [row["value"] for row in rows] == [
        "'=1",
        "'+1",
        "'-1",
        "'@a",
        "' =1",
        "a\\n=1",
        "a=1",
        "-1",
    ]
