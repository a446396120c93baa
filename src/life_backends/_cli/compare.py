"""`life compare`."""

import textwrap
from pathlib import Path

import click

from .._benchmark import results
from .._report import text
from .._report.comparison import compare
from .common import FILE, WRONG


@click.command("compare")
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@click.option(
    "--fail-over",
    type=click.FloatRange(0),
    metavar="PERCENT",
    help="Exit with status 1 if a time grew by more than this, or a backend broke.",
)
def command(old: Path, new: Path, fail_over: float | None) -> int:
    """Show what changed, beyond noise, between two results files."""
    comparison = compare(results.read(old), results.read(new))
    if comparison.table.rows:
        print(text.terminal_table(comparison.table), end="\n\n")
    failures = 0 if fail_over is None else comparison.failures(fail_over)
    for note in comparison.notes:
        print(textwrap.fill(note, text.COLUMNS))
    if failures:
        print(f"Failed: {failures} broke or slowed by over {fail_over:g}%.")
    return WRONG if failures else 0
