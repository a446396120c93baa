"""`life verify`."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from .._backends.registry import ignored_plugins
from .._conformance.case_runner import CASE_SECONDS
from .._conformance.cases.on_grids import GROUPS
from .._conformance.verdict import Verdict
from .._grading.reports.files import EXPORTERS, check_feedback_folder
from .._grading.reports.overview import overview, warnings_for
from .._grading.reports.services import ONLY_ONE
from .._grading.uploads import is_zip
from .._grading.verify_all import MAX_JOBS, TIMEOUTS, save_feedback, save_verdicts, verify_all
from .._report import text
from .._report.contents import short_names
from .._system import interrupts
from .._system.errors import LifeError, escape_controls
from .._system.messages import note
from . import common, streams
from .progress import ProgressBar

MARKS = {"pass": "ok", "fail": "FAIL", "not covered": "-", "not run": "?"}
NAME_COLUMNS = 12
MAX_SHOWN_IN_FULL = 3


@click.command("verify")
@common.paths_argument
@common.backends_option
@common.assignment_option
@common.single_option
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
    type=click.IntRange(1, MAX_JOBS),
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
@common.outputs_option(
    "Also write the verdicts as .csv, .md, .html, .xml (JUnit) or .json (Gradescope).",
)
@click.option(
    "--feedback",
    type=common.FILE,
    **common.ONLY_ONCE,
    metavar="FOLDER",
    help="Write a page for each student there.",
)
@common.json_option
def command(
    paths: tuple[str, ...],
    outputs: tuple[Path, ...],
    feedback: Path | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Check that an implementation is right, or show what is wrong with it.

    A PATH is a .py or .ipynb file, FILE:NAME, exec:COMMAND, a folder with one submission in each
    file or subfolder, or a zip from Canvas or Moodle. Its step, its cells and its edges are found
    by trying it. Other languages need --assignment. This runs the code, and is no sandbox.

    With -b, a function is step(cells) or step(cells, rule, boundary), and returns the next
    generation.

    An exec: program reads a line "WIDTH HEIGHT GENERATIONS RULE BOUNDARY", such as "5 4 1 B3/S23
    dead", then HEIGHT lines of . and *. It prints the final grid in the same characters. It exits
    with status 3 for a rule, boundary or size that it does not support.
    """
    common.check_outputs(outputs, EXPORTERS)
    if any(path.suffix.lower() == ".json" for path in outputs) and not _is_one(paths, options):
        raise LifeError(f"{ONLY_ONE}; name one file, add --single, or use --json for a class")
    if feedback:
        check_feedback_folder(feedback)
    ours = [*outputs, feedback] if feedback else outputs
    with ProgressBar() as bar:
        verdicts = verify_all(*paths, **options, ignore=ours, progress=bar.show)
    were_named = bool(paths or options["backends"])
    missing = [verdict for verdict in verdicts if were_named and verdict.status == "unavailable"]
    for warning in ignored_plugins() + [f"{v.backend} cannot run: {v.reason}" for v in missing]:
        note(warning)
    saves = [partial(save_verdicts, verdicts, path) for path in outputs]
    if feedback:
        saves.append(partial(save_feedback, verdicts, feedback))
    with interrupts.CtrlC():  # a late Ctrl-C must not leave some pages old and some new
        are_written = common.save_each(saves)
    with streams.reader_may_leave():
        shown = [verdict for verdict in verdicts if verdict not in missing]
        if as_json:
            common.print_json([verdict.to_dict() for verdict in verdicts])
        elif shown and paths:
            _show_submissions(shown)
        elif shown:
            _show_backends(shown)
        if not as_json:
            for warning in warnings_for(verdicts):
                print(f"\n{warning}")
    if not are_written:
        return common.BAD_INPUT
    if interrupts.was_received():
        return interrupts.exit_status()
    if any(verdict.status not in ("pass", "unavailable") for verdict in verdicts):
        return common.WRONG
    return common.BAD_INPUT if missing else 0


def _is_one(paths: tuple[str, ...], options: dict[str, Any]) -> bool:
    places = [Path(place) for path in paths for place in (path, path.rpartition(":")[0]) if place]
    has_a_class = any(os.path.isdir(place) or is_zip(place) for place in places)  # noqa: PTH112
    return len(paths) + len(options["backends"]) == 1 and (options["single"] or not has_a_class)


def _show_submissions(verdicts: list[Verdict]) -> None:
    """Of a whole class, only the accounts of what failed, and then the overview."""
    is_class = len(verdicts) > MAX_SHOWN_IN_FULL
    shown = [verdict for verdict in verdicts if not (is_class and verdict.passed)]
    # The same advice, such as an assignment to fill in, is given once.
    unchecked = {tuple(v.notes): v for v in reversed(shown) if v.status == "unchecked"}
    parts = [
        str(v if unchecked.get(tuple(v.notes), v) is v else replace(v, notes=[])) for v in shown
    ]
    if len(verdicts) > 1:
        parts.append(text.terminal_table(overview(verdicts)))
    print(*parts, sep="\n\n")


def _show_backends(verdicts: list[Verdict]) -> None:
    names = short_names([verdict.backend for verdict in verdicts])
    print(f"{'backend':{NAME_COLUMNS}}", *(f"{group:4}" for group in GROUPS), "verdict")
    for verdict in verdicts:
        name = escape_controls(names[verdict.backend])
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
