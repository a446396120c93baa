"""`life identify`."""

from dataclasses import asdict

import click

from .._analysis.identify.classify import DEFAULT_GENERATIONS
from .._analysis.identify.identify import identify
from .._simulation.start import make_start
from . import common
from .progress import ProgressBar


@click.command("identify")
@click.argument("pattern")
@click.option(
    "-g",
    "--generations",
    type=common.parse_generations,
    default=str(DEFAULT_GENERATIONS),
    metavar="N",
    help=f"The most generations to watch.  [default: {DEFAULT_GENERATIONS}]",
)
@common.rule_option
@click.option(
    "--boundary",
    type=common.BOUNDARY,
    help="What lies past the edges; the plane has none.  "
    "[default: the grid that the file states, or else plane]",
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
    """Say what a pattern is and what becomes of it, on the grid that it states or on the plane.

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
