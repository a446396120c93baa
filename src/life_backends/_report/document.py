"""The parts that a report is built from, independent of any output format.

Every string in a document is plain text, and may come from a user. The renderers escape it.

To add a kind of block, define a class here and add it to `Block`. Then give it a case in
`terminal.py`, in `markdown.py` and in `templates/blocks.html.jinja`.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from .._system.errors import escape_controls

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_LABEL_FOLDERS = 3

SpanStyle = Literal["plain", "strong", "quiet", "command", "good", "bad", "undecided"]


@dataclass(frozen=True)
class Span:
    """A few words with a style or a link. Only HTML shows the style and the link.

    A span with the style "command" is a shell command, which a terminal keeps on one line.
    """

    text: str
    style: SpanStyle = "plain"
    url: str = ""


@dataclass(frozen=True)
class Attachment:
    """A text file that is embedded in an HTML page, and shown as a download link."""

    file_name: str
    content: str


@dataclass(frozen=True)
class Snippet:
    """Text in a report for the reader to copy. An HTML page hides it until `label` is clicked."""

    label: str
    content: str


Inline = str | Span | Attachment | Snippet
Text = Inline | tuple[Inline, ...]
"""The content of a paragraph or a table cell: one inline part, or several in a row."""


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of prose. The style affects only HTML."""

    text: Text
    style: Literal["plain", "quiet", "highlight", "warning"] = "plain"


@dataclass(frozen=True)
class Preformatted:
    """Text whose line breaks and spacing must be kept, such as a compiler's output."""

    text: str


@dataclass(frozen=True)
class Cell:
    """A table cell that has secondary text or a coloured background."""

    text: Text
    detail: str = ""
    """Secondary text, which a terminal leaves out if the table is too wide."""
    shade: float = 0
    """The background colour in HTML, from -1 (bad) through 0 (no colour) to 1 (good)."""


@dataclass(frozen=True)
class Table:
    """A table with a heading for each column, and optional notes below it."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Text | Cell]]
    numeric: Collection[int] = ()
    """The indices of the columns that hold numbers, which are aligned to the right."""
    notes: Sequence[str] = ()
    """Paragraphs that explain the table."""
    layout: Literal["plain", "ranking", "matrix"] = "plain"
    """How the table adapts to a narrow screen.

    A "ranking" has five columns: a place, a name, two numbers and a remark. On a phone, the remark
    moves to its own line. A "matrix" may have any number of columns, and its first column labels
    the rows. That column stays in view in HTML, and is repeated if a terminal splits the table.
    """
    detail_note: str = ""
    """A note that explains the cells' secondary text, and is shown only if that text is shown."""

    @property
    def all_notes(self) -> list[str]:
        """The paragraphs below the table: any note on the cells' secondary text, then the rest."""
        return [self.detail_note, *self.notes] if self.detail_note else [*self.notes]

    def plain_rows(self) -> list[list[str]]:
        """Return the text of every cell, without styles or links."""
        return [[plain_text(cell) for cell in row] for row in self.rows]


@dataclass(frozen=True)
class Chart:
    """A matplotlib chart. Only HTML shows it, so a table should give the same numbers."""

    draw: Callable[[], "Figure"]
    """A function that draws the chart. Text formats never call it, and so never load matplotlib."""
    description: str
    """What the chart shows, for people who use a screen reader."""
    caption: str = ""


@dataclass(frozen=True)
class Grids:
    """Small Life grids of one size, shown side by side, with any wrong cells highlighted."""

    by_caption: Mapping[str, Sequence[str]]
    """The rows of each grid, in which "." is a dead cell and "*" is a live cell.

    "X" is a live cell that should be dead, and "_" is a dead cell that should be live.
    """

    @property
    def has_wrong_cells(self) -> bool:
        """Whether any grid contains a cell that is marked as wrong."""
        return any("X" in row or "_" in row for rows in self.by_caption.values() for row in rows)

    def plain_lines(self) -> list[str]:
        """Draw the grids side by side as lines of text, with a key to the wrong cells."""
        columns = [[caption, *rows] for caption, rows in self.by_caption.items()]
        width = max(len(text) for column in columns for text in column) + 3
        lines = ["".join(text.ljust(width) for text in row) for row in zip(*columns, strict=True)]
        key = ["(X should be dead; _ should be live.)"] if self.has_wrong_cells else []
        return [*(line.rstrip() for line in lines), *key]


@dataclass(frozen=True)
class Card:
    """A picture of a Life pattern, with a few lines of text beside it."""

    label: str
    """The name of the picture, for people who use a screen reader."""
    live_cells: Collection[tuple[int, int]]
    """The (x, y) coordinates of the live cells, measured from the pattern's top left corner."""
    lines: Sequence[Text]


@dataclass(frozen=True)
class Gallery:
    """A set of Life patterns, shown as picture cards in HTML and as a table in text formats."""

    cards: Sequence[Card]
    table: Table
    size: Literal["small", "large"] = "small"


@dataclass(frozen=True)
class Section:
    """A heading in a report, and the paragraphs, tables or nested sections under it.

    The terminal and Markdown leave out a section with nothing that they can show, such as a section
    with only charts.
    """

    title: str
    blocks: Sequence["Block"]
    anchor: str = ""
    """The name by which a link in the same HTML page refers to this section, without the "#"."""
    collapsed: bool = False
    """Whether an HTML page hides the blocks until the title is clicked."""


Block = Section | Paragraph | Preformatted | Table | Chart | Grids | Gallery


@dataclass(frozen=True)
class Document:
    """A whole report, as a title and a series of blocks that any output format can render."""

    title: str
    """The kind of report, by which a saved file is recognised. A terminal leaves this title out."""
    blocks: Sequence[Block]
    custom_title: str = ""
    """The user's own title, if any. In a file, `title` then becomes the subtitle."""


def plain_text(text: Text | Cell) -> str:
    """Return the words of a paragraph or a table cell, without styles or links."""
    match text:
        case tuple():
            return "".join(map(plain_text, text))
        case Cell():
            return ", ".join(filter(None, [plain_text(text.text), text.detail]))
        case Span():
            return text.text
        case Attachment():
            return f"{text.file_name} (attached to the HTML page)"
        case Snippet():
            return text.content
        case str():
            return text


def printable_line(text: str) -> str:
    r"""Replace every control character, including a line break, with an escape such as `\n`."""
    return escape_controls(text).replace("\n", r"\n")


def printable_lines(text: str) -> str:
    r"""Replace control characters with escapes such as `\x1b`, but keep line breaks and tabs."""
    return "\t".join(map(escape_controls, text.split("\t")))


def shorten_paths(names: Collection[str]) -> dict[str, str]:
    """Map each path to a label without its folders, as "src/life.py:step" to "life.py:step".

    Paths that would get the same label keep as many of their innermost folders as they need.
    """
    labels, undecided = {name: name for name in names}, set(names)
    for folders_kept in range(MAX_LABEL_FOLDERS + 1):
        outer_folders = re.compile(rf"[^\s:]*[/\\](?=(?:[^\s:/\\]+[/\\]){{{folders_kept}}}\S)")
        shortened = {name: outer_folders.sub("", name) for name in names}
        counts = Counter(shortened.values())
        unique = {name: shortened[name] for name in undecided if counts[shortened[name]] == 1}
        labels |= unique
        undecided -= set(unique)
    return labels
