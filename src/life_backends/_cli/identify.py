"""`life identify`: prints what a pattern is, or what becomes of it."""

from dataclasses import asdict

import click

from .._analysis.identify.identify import DEFAULT_GENERATIONS, identify
from .._report.progress import ProgressBar
from .._simulation.start import make_start
from . import common


@click.command("identify")
@click.argument("pattern")
@click.option(
    "-g",
    "--generations",
    type=common.parse_generations,
    default=str(DEFAULT_GENERATIONS),
    metavar="N",
    help=f"The maximum number of generations to observe.  [default: {DEFAULT_GENERATIONS}]",
)
@common.rule_option
@click.option(
    "--boundary",
    type=common.BOUNDARY,
    help="Dead cells outside the grid, edges that wrap round, or the infinite plane.  "
    "[default: the grid that the file specifies, or else plane]",
)
@common.live_option
@common.json_option
def command(
    pattern: str,
    generations: int,
    rule: str | None,
    boundary: str | None,
    live: str | None,
    as_json: bool,
) -> None:
    """Find out whether a pattern is periodic, dies, settles or grows.

    PATTERN is a file, - for standard input, a name from `life patterns`, an apgcode or soup:NAME.
    """
    common.ask_for_paste(pattern)
    start = make_start(pattern, rule=rule, live=live)
    with ProgressBar() as bar:
        identity = identify(
            start,
            generations,
            rule=rule,
            boundary=boundary,
            progress=lambda done: bar.show(f"Generation {done:,}", done, generations),
        )
    if as_json:
        common.print_json(asdict(identity))
    else:
        print(identity)
