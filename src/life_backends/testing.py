"""Lets the author of a backend run the conformance suite as part of their own pytest tests."""

from collections.abc import Callable

import pytest

from ._backends.registry import BackendLike
from ._backends.spec import BackendSpec
from ._conformance.groups import GROUPS
from ._conformance.verify import check_in_process
from ._core.game import parse_boundary

__all__ = ["conformance_test"]


def conformance_test(
    backend: BackendLike, *, boundary: str | None = None, lists: bool = False
) -> Callable[[str], None]:
    """Create a pytest test that checks a backend, with one test case for each group of checks.

    Assign the result to a name that starts with `test_` in a test module. A group is skipped if
    the backend declines all of its cases.

    Args:
        backend: A backend's name, a subclass of `Backend`, or a function `step(cells)` or
            `step(cells, rule, boundary)` that returns the next generation.
        boundary: The only boundary to check: "dead", "torus" or "plane". By default, the backend
            is checked on every boundary that it supports, and `step(cells)` on dead edges.
        lists: Whether to pass a function a list of lists in place of a NumPy array.

    Returns:
        A parametrised test function for pytest to collect.

    Raises:
        LifeError: `boundary` is not a boundary.

    Example:
        >>> import life_backends as life
        >>> from life_backends.testing import conformance_test
        >>> test_conformance = conformance_test("numpy")
    """
    spec = BackendSpec(backend, parse_boundary(boundary), lists)

    @pytest.mark.parametrize("group", GROUPS)
    def test(group: str) -> None:
        verdict = check_in_process(spec, [group])
        # "interior" is never skipped, or a backend that declines everything would pass.
        if verdict.groups.get(group) == "not covered" and group != "interior":
            pytest.skip(f"{verdict.backend} declines all these cases")
        if not verdict.passed:
            pytest.fail(str(verdict), pytrace=False)

    return test
