"""A census for a terminal, as a page, as a spreadsheet and as JSON."""

import io
import json
from typing import NamedTuple

from ..._core.game import CONWAY, Game, Rule
from ..._core.plane import PlaneGrid
from ..._core.quadtree_builder import quadtree_of_points
from ..._core.snapshot import Snapshot
from ..._formats.apgcode import cells_of
from ..._formats.rle.writer import write as write_rle
from ..._report import html, spreadsheet, text
from ..._report.contents import Table
from ..._system.files import Exporter, FileKind
from ..identify.identity import COMMON_NAMES
from .search import Census

TITLE = "A census of soups"
HEADINGS = ("apgcode", "name", "kind", "count", "per_soup", "first_soup")
CENSUS_HEADINGS = ("rule", "symmetry", "seed", "soups", "complete")  # the same in every row
IN_A_TERMINAL, ON_A_PAGE = 10, 24  # of the commonest, of the rarest, and of the unsettled
MIN_PICTURE = 8  # cells a side
FATES = {"grows": "keeps growing", "explodes": "explodes", "unknown": "was still changing"}


class Find(NamedTuple):
    """One kind of object in a census."""

    apgcode: str
    name: str
    kind: str
    copies: int
    per_soup: float
    first_soup: str

    @property
    def frequency(self) -> str:
        if self.per_soup >= 0.1:
            return f"{self.per_soup:,.2f} a soup"
        return f"1 in {1 / self.per_soup:,.0f} soups"


def finds(census: Census) -> list[Find]:
    """The commonest come first. Life's names are for Life alone."""
    names = COMMON_NAMES if census.rule == CONWAY else {}
    samples = census.samples
    return [
        Find(code, names.get(code, ""), _kind(code), count, count / census.soups, samples[code][0])
        for code, count in census.objects.items()
    ]


def _kind(apgcode: str) -> str:
    number = apgcode.partition("_")[0][2:]
    kinds = {"s": "{}-cell still life", "p": "period-{} oscillator", "q": "period-{} spaceship"}
    return kinds[apgcode[1]].format(number)


def common_and_rare(every: list[Find], most: int) -> tuple[list[Find], list[Find]]:
    """Among the equally rare, what moves or oscillates comes first, and then the largest."""

    def rarity(find: Find) -> tuple[int, bool, int]:
        return find.copies, find.apgcode.startswith("xs"), -len(cells_of(find.apgcode))

    common = every[: min(most, max(len(every) // 2, IN_A_TERMINAL))]
    return common, sorted(every[len(common) :], key=rarity)[:most]


def summary(census: Census) -> str:
    objects = census.objects
    soups = "1 soup" if census.soups == 1 else f"{census.soups:,} soups"
    found = f"{sum(objects.values()):,} objects of {len(objects):,} kinds" if objects else "nothing"
    return (
        f"{soups} of the seed {census.seed}, with symmetry {census.symmetry}, left {found} "
        f"under {census.rule}. It took {census.seconds:,.1f} s."
    )


def partial_notice(census: Census) -> str:
    """Say what an interrupted census lacks. The text is empty for a complete census."""
    if census.complete:
        return ""
    return (
        f"Partial result: the census was interrupted. It covers {census.soups:,} of "
        f"{census.wanted:,} soups, and does not list the longest-lived."
    )


def longest_lived(census: Census) -> Table:
    rows = [[name, f"{lifespan:,}"] for name, lifespan in census.longest_lived.items()]
    return Table("The longest-lived soups", ["soup", "settles at generation"], rows, (1,))


def unsettled(census: Census, most: int) -> Table:
    fates = sorted(census.tally.unsettled.items())
    rows = [[census.source.name(number), FATES[fate]] for number, fate in fates[:most]]
    note = "Nothing in these soups is counted."
    if len(fates) > most:
        note += f" There are {len(fates):,} in all, which the JSON lists."
    return Table("Soups that did not settle", ["soup", "what it does"], rows, notes=(note,))


def terminal(census: Census) -> str:
    common, rare = common_and_rare(finds(census), IN_A_TERMINAL)
    tables = [
        Table(
            "The commonest",
            ["count", "frequency", "object", "apgcode"],
            [[f"{f.copies:,}", f.frequency, f.name or f.kind, f.apgcode] for f in common],
            (0, 1),
        ),
        Table(
            "The rarest",
            ["count", "object", "apgcode", "first soup"],
            [[f"{f.copies:,}", f.name or f.kind, f.apgcode, f.first_soup] for f in rare],
            (0,),
        ),
        longest_lived(census),
        unsettled(census, IN_A_TERMINAL),
    ]
    parts = [text.terminal_table(table) for table in tables if table.rows]
    example = next(iter(census.longest_lived), census.source.name(0))
    opening = [text.paragraph(each) for each in (partial_notice(census), summary(census)) if each]
    return "\n\n".join([*opening, *parts, f"To play one: {census.command_for(example)}"])


def page(census: Census) -> str:
    common, rare = common_and_rare(every := finds(census), ON_A_PAGE)
    return html.render(
        "census.html.jinja",
        title=TITLE,
        census=census,
        summary=summary(census),
        partial_notice=partial_notice(census),
        common=common,
        rare=rare,
        picture=_picture,
        catagolue_url=_catagolue_url,
        rle=_rle,
        tables=[longest_lived(census), unsettled(census, ON_A_PAGE)],
        every=every,
    )


def _catagolue_url(apgcode: str, rule: Rule) -> str:
    """Return the address of an object's page. Catagolue writes B2-a/S12 as b2-as12."""
    return f"https://catagolue.hatsya.com/object/{apgcode}/{rule.lower().replace('/', '')}"


def _rle(apgcode: str, rule: Rule) -> str:
    """Return an object as RLE, without the comments that a saved run has."""
    cells = PlaneGrid(quadtree_of_points(cells_of(apgcode)))
    write_rle(Snapshot(cells, Game(rule, "plane")), file := io.BytesIO())
    lines = file.getvalue().decode().splitlines()
    return "\n".join(line for line in lines if not line.startswith("#"))


def _picture(apgcode: str) -> tuple[str, str]:
    """An SVG's view box, which is square, and its path."""
    cells = cells_of(apgcode)
    width, height = (max(places) + 1 for places in zip(*cells, strict=True))
    side = max(width + 2, height + 2, MIN_PICTURE)
    view = f"{(width - side) / 2} {(height - side) / 2} {side} {side}"
    return view, "".join(f"M{x} {y}h.9v.9h-.9z" for x, y in cells)


def _as_csv(census: Census) -> str:
    """Write a row for each object. If there are none, one row still says what was searched."""
    about = {heading: getattr(census, heading) for heading in CENSUS_HEADINGS}
    rows = [dict(zip(HEADINGS, find, strict=True)) for find in finds(census)] or [{"count": 0}]
    return spreadsheet.csv_of(HEADINGS + CENSUS_HEADINGS, (row | about for row in rows))


EXPORTERS: dict[str, Exporter[Census]] = {
    ".html": Exporter(page, FileKind("a census", f"<title>{TITLE}<".encode())),
    ".csv": Exporter(_as_csv, FileKind("a census", rb"\A(\xef\xbb\xbf)?apgcode,name,kind,count,")),
    ".json": Exporter(
        lambda census: json.dumps(census.to_dict(), indent=2) + "\n",
        FileKind("a census", rb'\A\{\s*"rule": "[^"]*",\s*"symmetry":'),
    ),
}
