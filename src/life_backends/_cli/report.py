"""`life report`."""

from pathlib import Path

import click

from .._benchmark import results
from .._report import EXPORTERS, text
from .._report.report import Report
from .._system.files import by_extension, write_text
from .common import FILE

baseline_option = click.option(
    "--baseline", metavar="NAME", help="The backend that others are measured by.  [default: numpy]"
)


@click.command("report")
@click.argument("files", metavar="RESULTS.json...", type=FILE, nargs=-1, required=True)
@baseline_option
@click.option(
    "-o",
    "--output",
    "outputs",
    type=FILE,
    multiple=True,
    metavar="FILE",
    help="Write .html, .md, .csv, or the chart alone as .svg, and print nothing.",
)
def command(files: tuple[Path, ...], baseline: str | None, outputs: tuple[Path, ...]) -> None:
    """Show saved results. Several files go side by side."""
    exporters = [by_extension(path, EXPORTERS) for path in outputs]
    report = Report([results.read(path) for path in files], baseline)
    for path, export in zip(outputs, exporters, strict=True):
        write_text(path, export(report))
    if not outputs:
        print(text.terminal(report))
