"""The conformance suite: one set of cases for `life verify`, `verify()` and pytest."""

from .._backends.registry import BackendLike
from .._backends.spec import BackendSpec
from .._spec.game import parse_boundary
from .check import check_here
from .verdict import Verdict

__all__ = ["Verdict", "verify"]


def verify(backend: BackendLike, *, boundary: str | None = None, lists: bool = False) -> Verdict:
    """Check a backend's name, a `Backend` subclass or a function, in this process.

    `boundary` limits the check to one boundary, which is then the one that `step(cells)` plays.
    `lists` hands a function lists of lists in place of arrays.
    """
    return check_here(
        BackendSpec(backend, None if boundary is None else parse_boundary(boundary), lists)
    )
