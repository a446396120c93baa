"""`life compare`."""

from pathlib import Path

import click

from .._benchmark import results
from .._report import text
from .._report.comparison import changes, pairs_of
from .._report.gate import slower_than_before
from . import streams
from .common import FILE, WRONG, Number


@click.command("compare")
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@click.option(
    "--fail-over",
    type=Number(0),
    metavar="PERCENT",
    help="Exit with status 1 if a time grew by more than this, or a backend broke.",
)
def command(old: Path, new: Path, fail_over: float | None) -> int:
    """Show what changed, beyond noise, between two results files."""
    before, after = results.read(old), results.read(new)
    table = changes(before, after)
    failures = [] if fail_over is None else slower_than_before(pairs_of(before, after), fail_over)
    parts = [text.terminal_table(table)] if table.rows else map(text.paragraph, table.notes)
    with streams.reader_may_leave():
        print(*parts, *map(text.paragraph, failures), sep="\n")
    return WRONG if failures else 0
