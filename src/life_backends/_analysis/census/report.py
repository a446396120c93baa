"""Present a census of soups in a terminal, as an HTML page, as CSV or as JSON.

A soup is a small random pattern, and a census counts the objects that soups leave behind. Each
object is identified by its apgcode, the name that the Catagolue database gives it.
"""

import io
import json
from collections.abc import Sequence
from typing import NamedTuple

from ..._core.game import CONWAY, Game, Rule
from ..._core.quadtree import PlaneGrid
from ..._core.quadtree_builder import quadtree_of_points
from ..._core.snapshot import Snapshot
from ..._formats.apgcode import cells_of
from ..._formats.rle.writer import write as write_rle
from ..._report import html
from ..._report.document import (
    Block,
    Card,
    Document,
    Gallery,
    Paragraph,
    Section,
    Snippet,
    Span,
    Table,
    Text,
)
from ..._report.spreadsheet import to_csv
from ..._report.terminal import render as render_for_terminal
from ..._system.files import Exporter, FileKind
from ..identify.identity import COMMON_NAMES
from .result import Census

TITLE = "A census of soups"
OBJECT_COLUMNS = ("apgcode", "name", "kind", "count", "per_soup", "first_soup")
SETTING_COLUMNS = ("rule", "symmetry", "seed", "soups", "complete")  # the same in every row
# The most items in each list: the common objects, the rare objects and the unsettled soups.
MAX_LISTED_BRIEFLY, MAX_LISTED = 10, 24
KIND_BY_PREFIX = {
    "xs": "{}-cell still life",
    "xp": "period-{} oscillator",
    "xq": "period-{} spaceship",
}
UNSETTLED_PHRASES = {
    "grows": "keeps growing",
    "explodes": "explodes",
    "unknown": "was still changing",
}
PAGE_HELP = (
    "Each apgcode links to the object's page on Catagolue. To copy an object, open its RLE and "
    "click the text to select it."
)


class ObjectCount(NamedTuple):
    """One kind of object that a census of random patterns found, and how often it was found.

    The fields are in the order of the first columns of the census's CSV file.
    """

    apgcode: str
    name: str
    """The object's common name, such as "glider", or "" if it has none."""
    kind: str
    """A description such as "period-2 oscillator"."""
    copies: int
    per_soup: float
    first_soup: str
    """The name of the first soup that produced the object."""

    @property
    def label(self) -> str:
        """The object's common name, such as "glider", or else text like "period-2 oscillator"."""
        return self.name or self.kind

    @property
    def frequency(self) -> str:
        """How often the object appears, such as "6.84 per soup" or "1 in 300 soups"."""
        if self.per_soup >= 0.1:
            return f"{self.per_soup:,.2f} per soup"
        return f"1 in {1 / self.per_soup:,.0f} soups"


def format_census(census: Census) -> str:
    """Return the brief report on a census, as text for a terminal."""
    return render_for_terminal(build_document(census, brief=True))


def build_document(census: Census, brief: bool = False) -> Document:
    """Build the report on a census. A `brief` report lists fewer objects and soups."""
    objects, limit = _count_objects(census), MAX_LISTED_BRIEFLY if brief else MAX_LISTED
    common, rare = _split_common_and_rare(objects, limit)
    blocks = _introduction(census)
    if objects and not brief:
        blocks.append(Paragraph(PAGE_HELP, "quiet"))
    if common:
        blocks.append(_common_objects(census, common))
    if rare:
        blocks.append(_rare_objects(census, rare))
    if census.longest_lived:
        blocks.append(_longest_lived_soups(census))
    if census.tally.unsettled:
        blocks.append(_unsettled_soups(census, limit))
    if not census.longest_lived:
        blocks.append(
            _run_command("To run the first soup", census.command_for(census.source.name(0)))
        )
    if objects and not brief:
        blocks.append(_all_objects(census, objects))
    return Document(TITLE, blocks)


def _count_objects(census: Census) -> list[ObjectCount]:
    """Return an `ObjectCount` for each kind of object that a census found, the most common first.

    Common names such as "glider" are filled in only if the census used Conway's rule.
    """
    names, samples = COMMON_NAMES if census.rule == CONWAY else {}, census.samples
    return [
        ObjectCount(
            code, names.get(code, ""), _kind_of(code), count, count / census.soups, samples[code][0]
        )
        for code, count in census.objects.items()
    ]


def _kind_of(apgcode: str) -> str:
    """Describe an object from its apgcode's prefix: "xp2_7" is a "period-2 oscillator"."""
    prefix = apgcode.partition("_")[0]
    return KIND_BY_PREFIX[prefix[:2]].format(prefix[2:])


def _split_common_and_rare(
    objects: list[ObjectCount], limit: int
) -> tuple[list[ObjectCount], list[ObjectCount]]:
    """Choose up to `limit` of the most common objects, and up to `limit` of the rarest others.

    `objects` must start with the most common. Among equally rare objects, oscillators and
    spaceships come before still lifes, and large objects before small ones.
    """

    def rarity(item: ObjectCount) -> tuple[int, bool, int]:
        return item.copies, item.apgcode.startswith("xs"), -len(cells_of(item.apgcode))

    common = objects[: min(limit, max(len(objects) // 2, MAX_LISTED_BRIEFLY))]
    return common, sorted(objects[len(common) :], key=rarity)[:limit]


def _introduction(census: Census) -> list[Block]:
    """Build the opening paragraphs: a warning if the census was interrupted, and the totals."""
    objects = census.objects
    soups = "1 soup" if census.soups == 1 else f"{census.soups:,} soups"
    found = f"{sum(objects.values()):,} objects of {len(objects):,} kinds" if objects else "nothing"
    totals = Paragraph(
        f"{soups} of the seed {census.seed}, with symmetry {census.symmetry}, left {found} "
        f"under {census.rule}. It took {census.seconds:,.1f} s."
    )
    if census.complete:
        return [totals]
    warning = (
        f"Partial result: the census was interrupted. It covers {census.soups:,} of "
        f"{census.wanted:,} soups, and does not list the longest-lived."
    )
    return [Paragraph(warning, "warning"), totals]


def _common_objects(census: Census, objects: Sequence[ObjectCount]) -> Section:
    cards = [_card(item, census.rule, f"{item.copies:,}, or {item.frequency}") for item in objects]
    rows = [[f"{item.copies:,}", item.frequency, item.label, item.apgcode] for item in objects]
    table = Table(["count", "frequency", "object", "apgcode"], rows, numeric=(0, 1))
    return Section("The most common objects", [Gallery(cards, table)])


def _rare_objects(census: Census, objects: Sequence[ObjectCount]) -> Section:
    cards = [
        _card(
            item,
            census.rule,
            f"{item.copies:,} found, first by",
            Span(census.command_for(item.first_soup), "command"),
        )
        for item in objects
    ]
    rows = [[f"{item.copies:,}", item.label, item.apgcode, item.first_soup] for item in objects]
    table = Table(["count", "object", "apgcode", "first soup"], rows, numeric=(0,))
    return Section("The rarest objects", [Gallery(cards, table, "large")])


def _card(item: ObjectCount, rule: Rule, *lines: Text) -> Card:
    """Build the entry for one object in the census's HTML gallery.

    The entry has a picture, the object's name, a link to Catagolue, the extra `lines` of text, and
    the object's cells as RLE text to copy.
    """
    link = Span(item.apgcode, "quiet", _catagolue_url(item.apgcode, rule))
    text = [Span(item.label, "strong"), link, *lines, _rle_snippet(item.apgcode, rule)]
    return Card(item.apgcode, cells_of(item.apgcode), text)


def _longest_lived_soups(census: Census) -> Section:
    rows = [[name, f"{lifespan:,}"] for name, lifespan in census.longest_lived.items()]
    table = Table(["soup", "settles at generation"], rows, numeric=(1,))
    command = _run_command("To run the longest-lived", census.command_for(rows[0][0]))
    return Section("The longest-lived soups", [table, command])


def _unsettled_soups(census: Census, limit: int) -> Section:
    outcomes = sorted(census.tally.unsettled.items())
    rows = [[census.source.name(n), UNSETTLED_PHRASES[outcome]] for n, outcome in outcomes[:limit]]
    note = "Nothing in these soups is counted."
    if len(outcomes) > limit:
        note += f" There are {len(outcomes):,} in all, which the JSON lists."
    table = Table(["soup", "what it does"], rows, notes=[note])
    command = _run_command("To run the first", census.command_for(rows[0][0], False))
    return Section("Soups that did not settle", [table, command])


def _run_command(purpose: str, command: str) -> Paragraph:
    return Paragraph((f"{purpose}: ", Span(command, "command")), "quiet")


def _all_objects(census: Census, objects: Sequence[ObjectCount]) -> Section:
    rows: list[list[Text]] = [
        [
            Span(item.apgcode, url=_catagolue_url(item.apgcode, census.rule)),
            item.label,
            f"{item.copies:,}",
            item.first_soup,
            _rle_snippet(item.apgcode, census.rule),
        ]
        for item in objects
    ]
    table = Table(["apgcode", "object", "count", "first soup", "cells"], rows, numeric=(2,))
    return Section("Every object", [table], collapsed=True)


def _catagolue_url(apgcode: str, rule: Rule) -> str:
    """Return the address of an object's page on Catagolue, which writes B2-a/S12 as b2-as12."""
    return f"https://catagolue.hatsya.com/object/{apgcode}/{rule.lower().replace('/', '')}"


def _rle_snippet(apgcode: str, rule: Rule) -> Snippet:
    """Return an object in the RLE pattern format, without comment lines, for the reader to copy."""
    cells, file = PlaneGrid(quadtree_of_points(cells_of(apgcode))), io.BytesIO()
    write_rle(Snapshot(cells, Game(rule, "plane")), file)
    lines = file.getvalue().decode().splitlines()
    return Snippet("RLE", "\n".join(line for line in lines if not line.startswith("#")))


def _to_csv(census: Census) -> str:
    """Return a census as CSV, with a row for each kind of object that it found.

    Every row repeats the census's settings, such as the rule and the seed. If no object was found,
    there is one row with the settings and a count of 0.
    """
    settings = {column: getattr(census, column) for column in SETTING_COLUMNS}
    rows = [dict(zip(OBJECT_COLUMNS, item, strict=True)) for item in _count_objects(census)]
    rows = rows or [{"count": 0}]
    return to_csv(OBJECT_COLUMNS + SETTING_COLUMNS, (row | settings for row in rows))


EXPORTERS: dict[str, Exporter[Census]] = {
    ".html": html.exporter(build_document, TITLE, "a census"),
    ".csv": Exporter(_to_csv, FileKind("a census", rb"\A(\xef\xbb\xbf)?apgcode,name,kind,count,")),
    ".json": Exporter(
        lambda census: json.dumps(census.to_dict(), indent=2) + "\n",
        FileKind("a census", rb'\A\{\s*"rule": "[^"]*",\s*"symmetry":'),
    ),
}
