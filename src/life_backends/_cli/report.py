"""`life report`."""

from functools import partial
from pathlib import Path

import click

from .._benchmark import results
from .._report import EXPORTERS, text
from .._report.report import Report
from .._system.files import by_extension
from .common import BAD_INPUT, FILE, write_each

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
    exporters = [by_extension(path, EXPORTERS) for path in outputs]
    report = Report([results.read(path) for path in files], baseline)
    if not outputs:
        print(text.terminal(report))
    texts = zip(outputs, (partial(export, report) for export in exporters), strict=True)
    return 0 if write_each(texts) else BAD_INPUT
