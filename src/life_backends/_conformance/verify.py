"""`life.verify` and `life.backends`."""

from typing import Any

from .._backends.registry import BackendLike, known_names
from .._backends.spec import BackendSpec
from .._backends.workers import create_worker
from .._core.game import parse_boundary
from .._system.errors import LifeError
from .case_runner import CaseRunner
from .check import check_in_process
from .verdict import Verdict


def verify(backend: BackendLike, *, boundary: str | None = None, lists: bool = False) -> Verdict:
    """Check a backend's name, a `Backend` subclass or a function, in this process.

    `boundary` limits the check to one boundary, which is then the one that `step(cells)` plays.
    `lists` hands a function lists of lists in place of arrays.
    """
    return check_in_process(BackendSpec(backend, parse_boundary(boundary), lists))


def backends() -> list[dict[str, Any]]:
    """Each backend's `name`, whether it is `available`, and its `description` or the `reason`."""
    entries = []
    with create_worker() as worker:  # a plugin or a driver may crash as it loads
        for name in known_names():
            runner = CaseRunner(BackendSpec(name), worker)
            try:
                description, reason = runner.summary().description, None
            except LifeError as error:
                description, reason = None, str(error)
            entry = {"name": name, "available": not reason, "reason": reason}
            entries.append(entry | {"description": description})
    return entries
