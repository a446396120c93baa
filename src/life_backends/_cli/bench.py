"""`life bench`."""

import json
from pathlib import Path

import click

from .._backends.registry import ignored_plugins
from .._benchmark import results
from .._benchmark.presets import PRESETS, own_workloads
from .._conformance.subjects import name_among, subjects_of
from .._report import EXPORTERS, html, text
from .._report.gate import slower_than_baseline
from .._report.report import Report
from .._spec.game import Boundary
from .._system import signals
from .._system.errors import LifeError
from .._system.files import check_output, is_same_place
from . import common, streams
from .common import FILE
from .progress import ProgressBar
from .report import baseline_option


@click.command("bench")
@common.paths_argument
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
    help="Demand these edges, and use them for --size and --pattern.",
)
@click.option(
    "--budget",
    type=common.Number(0.001, 86400),
    metavar="SECONDS",
    help="The stepping time for each subject on each workload.  [default: the preset's]",
)
@common.lists_option
@baseline_option
@click.option(
    "--fail-over",
    type=common.Number(0),
    metavar="PERCENT",
    help="Exit with status 1 if another is slower than the baseline by more than this.",
)
@click.option(
    "-o",
    "--output",
    type=FILE,
    metavar="RESULTS.json",
    help="Save the results, for `life report` and `life compare`.",
)
@click.option("--html", "page", type=FILE, metavar="FILE", help="Write a report as one HTML file.")
def command(
    paths: tuple[str, ...],
    names: tuple[str, ...],
    preset: str,
    sizes: tuple[str, ...],
    pattern: str | None,
    boundary: Boundary | None,
    budget: float | None,
    lists: bool,
    baseline: str | None,
    fail_over: float | None,
    output: Path | None,
    page: Path | None,
) -> int:
    """Check the backends and each PATH, and time the ones that are right.

    A PATH is anything that `life verify` takes. This runs the code, and is no sandbox.
    """
    from .._benchmark.session import measure  # it brings in pytest, which --help can do without

    if output:
        check_output(output, results.KIND)
    if page:
        check_output(page, EXPORTERS[".html"].kind)
        if is_same_place(page, output):
            raise LifeError(f"-o and --html both name {page}; change one")
    outputs = [path for path in (output, page) if path]
    subjects = subjects_of(paths, names, boundary, lists, outputs)
    if baseline is not None:
        baseline = results.as_saved(name_among(subjects, baseline))
    elif fail_over is not None:
        raise LifeError(
            "--fail-over needs --baseline NAME; for two saved files, use `life compare`"
        )
    if fail_over is not None and len(subjects) < 2:
        raise LifeError("--fail-over needs something to time beside the baseline")
    for warning in ignored_plugins():
        common.warn(warning)
    own = own_workloads([common.parse_size(size) for size in sizes], pattern, boundary)
    settings = PRESETS[preset].adjusted(budget, bool(own), is_gate=fail_over is not None)
    with ProgressBar() as bar:
        document = measure(subjects, boundary, own, settings, bar.show)

    measured = results.parse(document)
    missing = measured.unavailable() if paths or names else {}
    for name, reason in missing.items():
        common.warn(f"{name} cannot run: {reason}")
    if measured.is_empty:  # nothing to keep, so whatever was saved before stays
        return common.BAD_INPUT if measured.complete else signals.exit_status()
    report = Report([measured], baseline)
    texts = [(output, lambda: json.dumps(document, indent=1)), (page, lambda: html.page(report))]
    are_written = common.write_each((path, make_text) for path, make_text in texts if path)
    parts, failures = [text.terminal(report)], []
    if measured.complete and baseline and fail_over is not None:
        failures = slower_than_baseline(measured, baseline, fail_over)
        passed = f"Passed: none is over {fail_over:g}% slower than {baseline}, beyond noise."
        parts += ["", *map(text.paragraph, failures or [passed])]
    with streams.reader_may_leave():
        print(*parts, sep="\n")
    if not are_written:
        return common.BAD_INPUT
    if not measured.complete:
        return signals.exit_status()
    if failures or measured.has_faults:
        return common.WRONG
    return common.BAD_INPUT if missing else 0
