"""The public functions `life.verify` and `life.backends`."""

from collections.abc import Iterable
from typing import Any

from .._backends.registry import BackendLike, find_function, known_names
from .._backends.spec import BackendSpec
from .._conformance.case_runner import CaseRunner
from .._conformance.checker import Checker
from .._conformance.groups import GROUPS
from .._conformance.verdict import Verdict
from .._core.game import Boundary, parse_boundary
from .._system.errors import LifeError, Unavailable


def verify(
    backend: BackendLike, *, boundary: str | None = None, lists: bool = False, strict: bool = False
) -> Verdict:
    """Check that a backend computes Life correctly, by running the conformance suite on it.

    The backend runs in this process, with no time limit. For code that may crash or hang, use
    `verify_all`.

    Args:
        backend: A backend's name, a subclass of `Backend`, or a function such as `step(cells)` or
            `step(cells, rule, boundary)`. A function is first tried on a small grid, to find its
            edges and the type of grid that it takes.
        boundary: The boundary that the code must have: "dead", "torus" or "plane". By default, the
            code is checked on every boundary that it supports.
        lists: Whether a function must be given a list of lists, even if it accepts an array.
        strict: Whether the code must support every grid size, down to 1x1.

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
    return check_in_process(backend, parse_boundary(boundary), lists, strict)


def check_in_process(
    backend: BackendLike,
    boundary: Boundary | None,
    lists: bool,
    strict: bool,
    groups: Iterable[str] = GROUPS,
) -> Verdict:
    """Test that a backend computes Life correctly, in this process, and return the verdict.

    Args:
        backend: A backend's name, a subclass of `Backend`, or a step function.
        boundary: The boundary that the code must have, or None to test each that it supports.
        lists: Whether a function must be given a list of lists, even if it accepts an array.
        strict: Whether the code must support every grid size, down to 1x1.
        groups: The names of the groups of test cases to run. A function always gets all groups.
    """
    spec = BackendSpec(backend, boundary)
    try:
        if (function := find_function(backend)) is None:
            return Checker(CaseRunner(spec), strict).check(groups)
    except Unavailable as error:
        return Verdict(spec.name, "unavailable", str(error))
    # Only a function needs discovery, so these modules are imported here.
    from .._conformance.check import CheckOptions
    from .._discovery.named_function import NamedFunction
    from .python_code import check_code

    named = NamedFunction.of(backend if isinstance(backend, str) else function, lists)
    return check_code(named, boundary, CheckOptions(strict=strict))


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
