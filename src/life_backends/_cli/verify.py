"""`life verify`."""

import click

from .._backends.registry import ignored_plugins, names_meant
from .._backends.spec import BackendSpec
from .._conformance.case_runner import CASE_SECONDS
from .._conformance.cases import GROUPS
from .._conformance.check import check_in_child
from .._conformance.record import CheckRecord
from .._spec.game import Boundary
from .._system.errors import printable
from . import common
from .progress import ProgressBar

MARKS = {"pass": "ok", "fail": "FAIL", "not covered": "-", "not run": "?"}
NAME_COLUMNS = 12


@click.command("verify")
@common.backends_option
@click.option(
    "--boundary",
    type=common.BOUNDARY,
    help="Check only this boundary; a function of one argument plays it.",
)
@common.lists_option
@click.option(
    "--timeout",
    type=click.FloatRange(0.1, 86400),
    default=CASE_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="How long a small case may take before it counts as hung.",
)
@common.json_option
def command(
    names: tuple[str, ...], boundary: Boundary | None, lists: bool, timeout: float, as_json: bool
) -> int:
    """Check that an implementation is right, or show what is wrong with it.

    A function is step(cells) or step(cells, rule, boundary), and returns the next generation.

    An exec: program reads a line "WIDTH HEIGHT GENERATIONS RULE BOUNDARY", such as "5 4 1 B3/S23
    dead", then HEIGHT lines of . and *. It prints the final grid in the same characters. It exits
    with status 3 for a rule, boundary or size that it does not support.
    """
    backends = names_meant(names)
    verdicts: list[CheckRecord] = []
    with ProgressBar() as bar:
        for name in backends:
            bar.show(f"Checking {name}", len(verdicts), len(backends))
            verdicts.append(check_in_child(BackendSpec(name, boundary, lists), timeout))
    missing = [verdict for verdict in verdicts if names and verdict.status == "unavailable"]
    for warning in ignored_plugins() + [f"{v.backend} cannot run: {v.reason}" for v in missing]:
        common.warn(warning)
    if as_json:
        common.print_json([verdict.to_dict() for verdict in verdicts])
    elif len(missing) < len(verdicts):
        _show([verdict for verdict in verdicts if not names or verdict.status != "unavailable"])
    if any(verdict.status == "fail" for verdict in verdicts):
        return common.WRONG
    return common.BAD_INPUT if missing else 0


def _show(verdicts: list[CheckRecord]) -> None:
    print(f"{'backend':{NAME_COLUMNS}}", *(f"{group:4}" for group in GROUPS), "verdict")
    for verdict in verdicts:
        name = _shortened(printable(verdict.backend))
        marks = (f"{MARKS[verdict.groups.get(g, 'not run')]:{max(4, len(g))}}" for g in GROUPS)
        print(f"{name:{NAME_COLUMNS}}", *marks, verdict.status.replace("unavailable", "missing"))
    used = {status for verdict in verdicts for status in verdict.groups.values() or ["not run"]}
    if key := [
        f"{MARKS[status]} {status}" for status in ("not covered", "not run") if status in used
    ]:
        print(f"({', '.join(key)})")
    for verdict in verdicts:
        print(f"\n{verdict}")


def _shortened(name: str) -> str:
    if len(name) > NAME_COLUMNS:
        name = name.rpartition("/")[2]
    return name if len(name) <= NAME_COLUMNS else "..." + name[3 - NAME_COLUMNS :]
