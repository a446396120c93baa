"""The public functions `life.verify` and `life.backends`."""

from collections.abc import Iterable
from typing import Any

from .._backends.registry import BackendLike, known_names
from .._backends.spec import BackendSpec
from .._core.game import parse_boundary
from .._system.errors import LifeError, Unavailable
from .case_runner import CaseRunner
from .checker import Checker
from .groups import GROUPS
from .verdict import Verdict


def verify(backend: BackendLike, *, boundary: str | None = None, lists: bool = False) -> Verdict:
    """Check that a backend computes Life correctly, by running the conformance suite on it.

    The backend runs in this process, with no time limit. For code that may crash or hang, use
    `verify_all`.

    Args:
        backend: A backend's name, a subclass of `Backend`, or a function `step(cells)` or
            `step(cells, rule, boundary)` that returns the next generation.
        boundary: The only boundary to check: "dead", "torus" or "plane". A function `step(cells)`
            is assumed to implement this boundary. By default, the backend is checked on every
            boundary that it supports, and `step(cells)` on dead edges.
        lists: Whether to pass a function a list of lists in place of a NumPy array.

    Returns:
        The verdict, which is true only if the backend passed. Print the verdict to see the
        smallest failing grid and the likely mistake.

    Raises:
        LifeError: `backend` is not a backend, or `boundary` is not a boundary.

    Example:
        >>> import life_backends as life
        >>> life.verify("numpy", boundary="dead")
        <Verdict pass for numpy>
    """
    return check_in_process(BackendSpec(backend, parse_boundary(boundary), lists))


def check_in_process(spec: BackendSpec, groups: Iterable[str] = GROUPS) -> Verdict:
    """Run the named groups of test cases on a backend, in this process."""
    try:
        return Checker(CaseRunner(spec)).check(groups)
    except Unavailable as error:
        return Verdict(spec.name, "unavailable", str(error))


def backends() -> list[dict[str, Any]]:
    """List the built-in backends and the installed plugins, and say which can run on this machine.

    The backends are loaded in a child process, because a plugin or a driver may crash as it loads.

    Returns:
        A dictionary for each backend, with the keys "name", "available", "reason" (why the backend
        is not available, or None) and "description" (None if the backend is not available).

    Example:
        >>> import life_backends as life
        >>> "numpy" in [entry["name"] for entry in life.backends() if entry["available"]]
        True
    """
    from .._backends.workers import create_worker  # `verify` needs no worker

    entries = []
    with create_worker() as worker:
        for name in known_names():
            try:
                description = CaseRunner(BackendSpec(name), worker).summary().description
                reason = None
            except LifeError as error:
                description, reason = None, str(error)
            entry = {"name": name, "available": not reason, "reason": reason}
            entries.append(entry | {"description": description})
    return entries
