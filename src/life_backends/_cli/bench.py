import json
from pathlib import Path

import click

from .._backends.registry import ignored_plugins, names_meant
from .._backends.spec import BackendSpec
from .._benchmark import results
from .._benchmark.workloads import PRESETS, Workload, fresh_soup, from_pattern
from .._report import html, text
from .._report.report import Report
from .._spec.game import Boundary
from .._system.errors import LifeError, quoted
from .._system.files import check_writable, replacing
from . import common
from .common import FILE
from .progress import ProgressBar
from .report import baseline_option

OWN_WORKLOAD_BUDGET = 8  # times the preset's: there are few of them, and each was asked for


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
    type=common.BOUNDARY,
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
    from .._benchmark import session  # brings in pytest, which `life --help` can do without
    from .._benchmark.plugin import Benchmark

    backends = names_meant(names)
    if baseline is not None and baseline not in backends:
        raise LifeError(f"the baseline {quoted(baseline)} is not being timed; add it with -b")
    for path in filter(None, (output, page)):
        check_writable(path)
    for warning in ignored_plugins():
        common.warn(warning)
    settings = PRESETS[preset]
    if workloads := _own_workloads(sizes, pattern, boundary):
        settings = settings._replace(budget=settings.budget * OWN_WORKLOAD_BUDGET)
    specs = [BackendSpec(name, boundary, lists) for name in backends]
    with ProgressBar() as bar:
        contest = Benchmark(specs, workloads or settings.workloads(), settings, bar.show)
        session.run(contest)
    document = contest.results()
    measured = results.parse(document)
    statuses = {result.status for result in measured.results}
    missing = {r.backend: r.reason for r in measured.results if names and r.status == "unavailable"}
    for name, reason in missing.items():
        common.warn(f"{name} cannot run: {reason}")
    if not statuses - {"unavailable"}:  # nothing to keep, so whatever was saved before stays
        return common.BAD_INPUT if measured.complete else common.INTERRUPTED

    shown = dict(zip(backends, (info.name for info in measured.backends), strict=False))
    report = Report([measured], shown.get(baseline or ""))
    try:
        if output:
            with replacing(output) as file:
                file.write(json.dumps(document, indent=1).encode())
        if page:
            with replacing(page) as file:
                file.write(html.page(report).encode())
    finally:
        print(text.terminal(report))
    if not measured.complete:
        return common.INTERRUPTED
    if statuses & set(results.FAULTS):
        return common.WRONG
    return common.BAD_INPUT if missing else 0


def _own_workloads(
    sizes: tuple[str, ...], pattern: str | None, boundary: Boundary | None
) -> list[Workload]:
    parsed = list(dict.fromkeys(map(common.parse_size, sizes)))
    if pattern is None:
        return [fresh_soup(size, boundary or "dead") for size in parsed]
    if not parsed:
        return [from_pattern(pattern, None, boundary)]
    return [from_pattern(pattern, size, boundary) for size in parsed]
