"""`life report`."""

from functools import partial
from pathlib import Path

import click

from .._benchmark.bench import REPORTS, report
from .common import BAD_INPUT, FILE, check_outputs, outputs_option, save_each

baseline_option = click.option(
    "--baseline", metavar="NAME", help="The backend that others are measured by.  [default: numpy]"
)


@click.command("report")
@click.argument("files", metavar="RESULTS.json...", type=FILE, nargs=-1, required=True)
@baseline_option
@outputs_option(
    "Write .html, .md, .csv, or the chart alone as .svg, and print nothing.",
)
def command(files: tuple[Path, ...], baseline: str | None, outputs: tuple[Path, ...]) -> int:
    """Show saved results. Several files go side by side."""
    check_outputs(outputs, REPORTS, files)
    shown = report(*files, baseline=baseline)
    if not outputs:
        print(shown)
    return 0 if save_each(partial(shown.save, path) for path in outputs) else BAD_INPUT
