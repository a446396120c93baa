"""`life verify`."""

import click

from .._backends.registry import ignored_plugins, names_meant
from .._backends.spec import BackendSpec
from .._conformance.case_runner import CASE_SECONDS
from .._conformance.cases import GROUPS
from .._conformance.check import Options, check_in_child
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
    records: list[CheckRecord] = []
    with ProgressBar() as bar:
        for name in backends:
            bar.show(f"Checking {name}", len(records), len(backends))
            records.append(check_in_child(BackendSpec(name, boundary, lists), Options(timeout)))
    missing = [record for record in records if names and record.status == "unavailable"]
    for warning in ignored_plugins() + [f"{v.backend} cannot run: {v.reason}" for v in missing]:
        common.warn(warning)
    if as_json:
        common.print_json([record.to_dict() for record in records])
    elif len(missing) < len(records):
        _show([record for record in records if not names or record.status != "unavailable"])
    if any(record.status in ("fail", "incomplete") for record in records):
        return common.WRONG
    return common.BAD_INPUT if missing else 0


def _show(records: list[CheckRecord]) -> None:
    print(f"{'backend':{NAME_COLUMNS}}", *(f"{group:4}" for group in GROUPS), "verdict")
    for record in records:
        name = _shortened(printable(record.backend))
        marks = (f"{MARKS[record.groups.get(g, 'not run')]:{max(4, len(g))}}" for g in GROUPS)
        print(f"{name:{NAME_COLUMNS}}", *marks, record.status.replace("unavailable", "missing"))
    used = {status for record in records for status in record.groups.values() or ["not run"]}
    if key := [
        f"{MARKS[status]} {status}" for status in ("not covered", "not run") if status in used
    ]:
        print(f"({', '.join(key)})")
    for record in records:
        print(f"\n{record}")


def _shortened(name: str) -> str:
    if len(name) > NAME_COLUMNS:
        name = name.rpartition("/")[2]
    return name if len(name) <= NAME_COLUMNS else "..." + name[3 - NAME_COLUMNS :]
