"""`life census`."""

from pathlib import Path
from typing import Any

import click

from .._analysis.census.census import DEFAULT_SOUPS, census
from .._analysis.census.report import EXPORTERS
from .._formats.named_soups import SYMMETRIES
from . import common, streams
from .progress import ProgressBar


@click.command("census")
@click.option(
    "--seed", metavar="TEXT", help="Soup n is named by this and n.  [default: drawn and shown]"
)
@click.option(
    "--soups",
    type=common.parse_generations,
    default=str(DEFAULT_SOUPS),
    show_default=True,
    metavar="N",
)
@common.soup_rule_option
@click.option(
    "--symmetry", default="C1", show_default=True, metavar="S", help=", ".join(SYMMETRIES)
)
@common.threads_option
@click.option(
    "-b", "--backend", default="auto", metavar="mpi", help="Use every rank of an MPI job."
)
@common.outputs_option("Save it as a page (.html), a table (.csv) or .json.")
@common.json_option
def command(outputs: tuple[Path, ...], as_json: bool, **options: Any) -> int:
    """Count the objects that random soups leave, as Catagolue does."""
    common.check_outputs(outputs, EXPORTERS)
    with streams.private_stdout() as output:
        with ProgressBar() as bar:
            result = census(**options, progress=bar.show)
        return common.deliver(result, result.soups, outputs, as_json, output)
