"""`life verify`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from .._api.checking import MOST_JOBS, TIMEOUTS, save_verdicts, verify_all
from .._backends.registry import ignored_plugins
from .._conformance.case_runner import CASE_SECONDS
from .._conformance.cases.on_grids import GROUPS
from .._conformance.verdict import Verdict
from .._report import grades, text
from .._report.contents import short_names
from .._system import interrupts
from .._system.errors import printable
from .._system.messages import note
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
@click.option(
    "--size",
    type=common.parse_size,
    metavar="WxH",
    help="Check this size alone, for code that has only one.",
)
@common.lists_option
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, MOST_JOBS),
    default=1,
    metavar="N",
    help="How many to check at a time.  [default: 1]",
)
@click.option(
    "--timeout",
    type=common.Number(*TIMEOUTS),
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
    paths: tuple[str, ...], outputs: tuple[Path, ...], as_json: bool, **options: Any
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
    common.check_outputs(outputs, grades.EXPORTERS)
    with ProgressBar() as bar:
        verdicts = verify_all(*paths, **options, ignore=outputs, progress=bar.show)
    were_named = bool(paths or options["backends"])
    missing = [verdict for verdict in verdicts if were_named and verdict.status == "unavailable"]
    for warning in ignored_plugins() + [f"{v.backend} cannot run: {v.reason}" for v in missing]:
        note(warning)
    are_written = common.save_each(partial(save_verdicts, verdicts, path) for path in outputs)
    with streams.reader_may_leave():
        shown = [verdict for verdict in verdicts if verdict not in missing]
        if as_json:
            common.print_json([verdict.to_dict() for verdict in verdicts])
        elif shown and paths:
            _show_submissions(shown)
        elif shown:
            _show_backends(shown)
    if not are_written:
        return common.BAD_INPUT
    if interrupts.was_received():
        return interrupts.exit_status()
    if any(verdict.status not in ("pass", "unavailable") for verdict in verdicts):
        return common.WRONG
    return common.BAD_INPUT if missing else 0


def _show_submissions(verdicts: list[Verdict]) -> None:
    """Of a whole class, only the accounts of what failed, and then the overview."""
    is_class = len(verdicts) > MOST_SHOWN_IN_FULL
    parts = [str(verdict) for verdict in verdicts if not (is_class and verdict.passed)]
    if len(verdicts) > 1:
        parts.append(text.terminal_table(grades.overview(verdicts)))
    print(*parts, sep="\n\n")


def _show_backends(verdicts: list[Verdict]) -> None:
    names = short_names([verdict.backend for verdict in verdicts])
    print(f"{'backend':{NAME_COLUMNS}}", *(f"{group:4}" for group in GROUPS), "verdict")
    for verdict in verdicts:
        name = printable(names[verdict.backend])
        if len(name) > NAME_COLUMNS:  # it gets a line of its own
            name += "\n" + " " * NAME_COLUMNS
        marks = (f"{MARKS[verdict.groups.get(g, 'not run')]:{max(4, len(g))}}" for g in GROUPS)
        print(f"{name:{NAME_COLUMNS}}", *marks, verdict.status.replace("unavailable", "missing"))
    used = {status for verdict in verdicts for status in verdict.groups.values() or ["not run"]}
    key = [f"{MARKS[status]} {status}" for status in ("not covered", "not run") if status in used]
    if key:
        print(f"({', '.join(key)})")
    for verdict in verdicts:
        print(f"\n{verdict}")
