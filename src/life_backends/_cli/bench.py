"""`life bench`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from .._backends.registry import ignored_plugins
from .._benchmark.bench import BUDGETS, EXPORTERS, REPORTS, bench
from .._benchmark.presets import PRESETS
from .._system import interrupts
from .._system.errors import LifeError, short_repr
from .._system.files import check_output, is_same_path
from .._system.messages import note
from . import common, streams
from .common import FILE
from .progress import ProgressBar
from .report import baseline_option


def _parse_counts(text: str) -> list[int]:
    counts = text.replace(",", " ").split()
    if not all(count.isdecimal() and len(count) < 10 for count in counts):
        raise click.BadParameter(f"{short_repr(text)} is not a list of counts such as 1,2,4.")
    return [*map(int, counts)]


def _format_of(output: Path) -> str:
    """Return the extension of a report's format, or .json for any other name."""
    return output.suffix.lower() if output.suffix.lower() in REPORTS else ".json"


@click.command("bench")
@common.paths_argument
@common.backends_option
@common.assignment_option
@common.single_option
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
    type=common.parse_size,
    multiple=True,
    metavar="WxH",
    help="Time a soup of this size, or the pattern in it, in place of the usual workloads.",
)
@click.option(
    "--pattern", metavar="PATTERN", help="Time this pattern in place of the preset's workloads."
)
@click.option(
    "-g",
    "--generations",
    type=common.parse_generations,
    metavar="N",
    help="The generations in a round.  [default: the workload's]",
)
@click.option(
    "--threads",
    type=_parse_counts,
    default="",
    metavar="1,2,4",
    help="Time each subject on each of these counts of threads, and report how it scales.",
)
@click.option(
    "--boundary",
    type=common.BOUNDARY,
    help="Demand these edges, and use them for --size and --pattern.",
)
@click.option(
    "--budget",
    type=common.Number(*BUDGETS),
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
@common.outputs_option(
    "Save the results (.json), for `life report` and `life compare`; or a report "
    "(.html, .md, .csv, .svg). Repeat it for several.",
)
@click.option(
    "--html",
    "pages",
    type=FILE,
    multiple=True,
    metavar="FILE",
    help="Write a report as one HTML file.",
)
def command(
    paths: tuple[str, ...], outputs: tuple[Path, ...], pages: tuple[Path, ...], **options: Any
) -> int:
    """Check the backends and each PATH, and time the ones that are right.

    A PATH is anything that `life verify` takes. This runs the code, and is no sandbox.
    """
    formats = {path: _format_of(path) for path in outputs} | dict.fromkeys(pages, ".html")
    for path, extension in formats.items():
        check_output(path, EXPORTERS[extension].kind)
    for page in pages:
        if any(is_same_path(page, output) for output in outputs):
            raise LifeError(f"-o and --html both name {page}; change one")
    for warning in ignored_plugins():
        note(warning)
    with ProgressBar() as bar:
        report = bench(*paths, **options, ignore=formats, progress=bar.show)
    (measured,) = report.runs
    missing = measured.unavailable() if paths or options["backends"] else {}
    for name, reason in missing.items():
        note(f"{name} cannot run: {reason}")
    if measured.is_empty:  # nothing to keep, so whatever was saved before stays
        return common.BAD_INPUT if measured.complete else interrupts.exit_status()
    with interrupts.CtrlC():
        are_written = common.save_each(
            partial(report.save, path, extension) for path, extension in formats.items()
        )
    with streams.reader_may_leave():
        print(report)
    if not are_written:
        return common.BAD_INPUT
    if not measured.complete:
        return interrupts.exit_status()
    if report.failures or measured.has_faults:
        return common.WRONG
    return common.BAD_INPUT if missing else 0
