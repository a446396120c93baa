"""`life bench`."""

import json
from pathlib import Path

import click

from .._backends.registry import ignored_plugins, names_meant
from .._backends.spec import BackendSpec
from .._benchmark import results
from .._benchmark.workloads import PRESETS, choose_workloads
from .._report import html, text
from .._report.report import Report
from .._spec.game import Boundary
from .._system.errors import LifeError, quoted
from .._system.files import check_writable, write_text
from . import common
from .common import FILE
from .progress import ProgressBar
from .report import baseline_option


@click.command("bench")
@common.backends_option
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS), case_sensitive=False),
    default="quick",
    show_default=True,
    help="Which workloads, how many rounds, and the time budget.",
)
@click.option(
    "--size",
    "sizes",
    multiple=True,
    metavar="WxH",
    help="Time a soup of this size, or the pattern in it, in place of the usual workloads.",
)
@click.option(
    "--pattern", metavar="PATTERN", help="Time this pattern in place of the preset's workloads."
)
@click.option(
    "--boundary",
    type=common.GRID_BOUNDARY,
    help="For --size and --pattern; a function of one argument plays it.",
)
@common.lists_option
@baseline_option
@click.option(
    "-o",
    "--output",
    type=FILE,
    metavar="RESULTS.json",
    help="Save the results, for `life report` and `life compare`.",
)
@click.option("--html", "page", type=FILE, metavar="FILE", help="Write a report as one HTML file.")
def command(
    names: tuple[str, ...],
    preset: str,
    sizes: tuple[str, ...],
    pattern: str | None,
    boundary: Boundary | None,
    lists: bool,
    baseline: str | None,
    output: Path | None,
    page: Path | None,
) -> int:
    """Check the backends, and time the ones that are right."""
    from .._benchmark import session, suite  # these bring in pytest, which --help can do without

    backends = names_meant(names)
    if baseline is not None and baseline not in backends:
        raise LifeError(f"the baseline {quoted(baseline)} is not being timed; add it with -b")
    for path in filter(None, (output, page)):
        check_writable(path)
    for warning in ignored_plugins():
        common.warn(warning)
    parsed_sizes = [common.parse_size(size) for size in sizes]
    workloads, settings = choose_workloads(PRESETS[preset], parsed_sizes, pattern, boundary)
    specs = [BackendSpec(name, boundary, lists) for name in backends]
    with ProgressBar() as bar:
        document = session.run(suite.Suite(specs, workloads, settings, bar.show))

    measured = results.parse(document)
    missing = measured.unavailable() if names else {}
    for name, reason in missing.items():
        common.warn(f"{name} cannot run: {reason}")
    if measured.is_empty:  # nothing to keep, so whatever was saved before stays
        return common.BAD_INPUT if measured.complete else common.INTERRUPTED
    # The file may spell a name otherwise, with ~ for the home folder.
    as_saved = dict(zip(backends, (info.name for info in measured.backends), strict=False))
    report = Report([measured], as_saved.get(baseline or ""))
    try:
        if output:
            write_text(output, json.dumps(document, indent=1))
        if page:
            write_text(page, html.page(report))
    finally:
        print(text.terminal(report))
    if not measured.complete:
        return common.INTERRUPTED
    if measured.has_faults:
        return common.WRONG
    return common.BAD_INPUT if missing else 0
