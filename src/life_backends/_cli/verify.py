"""`life verify`."""

from functools import partial
from pathlib import Path

import click

from .._backends.registry import ignored_plugins
from .._conformance.case_runner import CASE_SECONDS
from .._conformance.cases import GROUPS
from .._conformance.check import Options
from .._conformance.record import CheckRecord
from .._conformance.subjects import check_all, subjects_of
from .._report import grades, text
from .._report.names import short_names
from .._spec.game import Boundary
from .._system.errors import printable
from . import common, streams
from .progress import ProgressBar

MARKS = {"pass": "ok", "fail": "FAIL", "not covered": "-", "not run": "?"}
NAME_COLUMNS = 12
MOST_SHOWN_IN_FULL = 3


@click.command("verify")
@common.paths_argument
@common.backends_option
@click.option(
    "--boundary",
    type=common.BOUNDARY,
    help="Demand these edges; with -b, a function of one argument plays them.",
)
@click.option("--strict", is_flag=True, help="Demand every size, down to 1x1.")
@click.option("--size", metavar="WxH", help="Check this size alone, for code that has only one.")
@common.lists_option
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 256),
    default=1,
    metavar="N",
    help="How many to check at a time.  [default: 1]",
)
@click.option(
    "--timeout",
    type=common.Number(0.1, 86400),
    default=CASE_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="How long a small case may take before it counts as hung.",
)
@click.option(
    "-o",
    "--output",
    "outputs",
    type=common.FILE,
    multiple=True,
    metavar="FILE",
    help="Also write the verdicts as .csv, .md or .html.",
)
@common.json_option
def command(
    paths: tuple[str, ...],
    names: tuple[str, ...],
    boundary: Boundary | None,
    strict: bool,
    size: str | None,
    lists: bool,
    jobs: int,
    timeout: float,
    outputs: tuple[Path, ...],
    as_json: bool,
) -> int:
    """Check that an implementation is right, or show what is wrong with it.

    A PATH is a .py or .ipynb file, FILE:NAME, exec:COMMAND, or a folder with one submission in
    each file or subfolder. Its step, its cells and its edges are found by trying it. This runs
    the code, and is no sandbox.

    With -b, a function is step(cells) or step(cells, rule, boundary), and returns the next
    generation.

    An exec: program reads a line "WIDTH HEIGHT GENERATIONS RULE BOUNDARY", such as "5 4 1 B3/S23
    dead", then HEIGHT lines of . and *. It prints the final grid in the same characters. It exits
    with status 3 for a rule, boundary or size that it does not support.
    """
    exporters = common.exporters_for(outputs, grades.EXPORTERS)
    options = Options(timeout, strict, common.parse_size(size) if size is not None else None)
    subjects = subjects_of(paths, names, boundary, lists, outputs)
    with ProgressBar() as bar:
        records = check_all(subjects, boundary, options, jobs, bar.show)
    were_named = bool(paths or names)
    missing = [record for record in records if were_named and record.status == "unavailable"]
    for warning in ignored_plugins() + [f"{v.backend} cannot run: {v.reason}" for v in missing]:
        common.warn(warning)
    texts = ((path, partial(export, records)) for path, export in exporters.items())
    are_written = common.write_each(texts)
    with streams.reader_may_leave():
        shown = [record for record in records if record not in missing]
        if as_json:
            common.print_json([record.to_dict() for record in records])
        elif shown and paths:
            _show_submissions(shown)
        elif shown:
            _show_backends(shown)
    if not are_written:
        return common.BAD_INPUT
    if any(record.status in ("fail", "incomplete") for record in records):
        return common.WRONG
    return common.BAD_INPUT if missing else 0


def _show_submissions(records: list[CheckRecord]) -> None:
    """Of a whole class, only the accounts of what failed, and then the overview."""
    is_class = len(records) > MOST_SHOWN_IN_FULL
    parts = [str(record) for record in records if not (is_class and record.passed)]
    if len(records) > 1:
        parts.append(text.terminal_table(grades.overview(records)))
    print(*parts, sep="\n\n")


def _show_backends(records: list[CheckRecord]) -> None:
    names = short_names([record.backend for record in records])
    print(f"{'backend':{NAME_COLUMNS}}", *(f"{group:4}" for group in GROUPS), "verdict")
    for record in records:
        name = printable(names[record.backend])
        if len(name) > NAME_COLUMNS:  # it gets a line of its own
            name += "\n" + " " * NAME_COLUMNS
        marks = (f"{MARKS[record.groups.get(g, 'not run')]:{max(4, len(g))}}" for g in GROUPS)
        print(f"{name:{NAME_COLUMNS}}", *marks, record.status.replace("unavailable", "missing"))
    used = {status for record in records for status in record.groups.values() or ["not run"]}
    key = [f"{MARKS[status]} {status}" for status in ("not covered", "not run") if status in used]
    if key:
        print(f"({', '.join(key)})")
    for record in records:
        print(f"\n{record}")
