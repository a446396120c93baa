import textwrap
from typing import Any

import click

from .._backends.processes import worker_for
from .._backends.registry import ignored_plugins, known_names
from .._backends.spec import BackendSpec
from .._conformance.case_runner import CaseRunner
from .._system.errors import LifeError, printable
from .._system.worker import Worker
from . import common


@click.command("backends")
@common.json_option
def command(as_json: bool) -> None:
    """List the backends, and say why any cannot run here."""
    with worker_for() as worker:  # a plugin or a driver may crash or print as it loads
        entries = [_entry(name, worker) for name in known_names()]
    for warning in ignored_plugins():
        common.warn(warning)
    if as_json:
        return common.print_json(entries)
    column = max(len(entry["name"]) for entry in entries)
    for entry in entries:
        head = f"{entry['name']:{column}}  {'available' if entry['available'] else 'missing':9}  "
        text = entry["reason"] or entry["description"] or "a plugin"
        wrapped = textwrap.fill(text, 79, initial_indent=head, subsequent_indent=" " * len(head))
        print(printable(wrapped))


def _entry(name: str, worker: Worker) -> dict[str, Any]:
    try:
        description, reason = CaseRunner(BackendSpec(name), worker).describe(), None
    except LifeError as error:
        description, reason = None, str(error)
    return {"name": name, "available": not reason, "reason": reason, "description": description}
