"""`life report`."""

from functools import partial
from pathlib import Path

import click

from .._benchmark import results
from .._report import EXPORTERS, text
from .._report.report import Report
from .common import BAD_INPUT, FILE, exporters_for, write_each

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
def command(files: tuple[Path, ...], baseline: str | None, outputs: tuple[Path, ...]) -> int:
    """Show saved results. Several files go side by side."""
    exporters = exporters_for(outputs, EXPORTERS, files)
    report = Report([results.read(path) for path in files], baseline)
    if not outputs:
        print(text.terminal(report))
    texts = ((path, partial(export, report)) for path, export in exporters.items())
    return 0 if write_each(texts) else BAD_INPUT
