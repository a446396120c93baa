"""Lets the author of a backend run the conformance suite as part of their own pytest tests."""

from collections.abc import Callable

import pytest

from ._backends.registry import BackendLike
from ._conformance.groups import GROUPS
from ._conformance.verdict import Verdict
from ._core.game import parse_boundary
from ._verification.verify import check_in_process

__all__ = ["conformance_test"]


def conformance_test(
    backend: BackendLike, *, boundary: str | None = None, lists: bool = False, strict: bool = False
) -> Callable[[str], None]:
    """Create a pytest test that checks a backend, with one test case for each group of checks.

    Assign the result to a name that starts with `test_` in a test module. A group is skipped if
    the backend declines all of its cases.

    Args:
        backend: A backend's name, a subclass of `Backend`, or a function such as `step(cells)` or
            `step(cells, rule, boundary)`, as for `life.verify`.
        boundary: The boundary that the code must have: "dead", "torus" or "plane". By default, the
            code is checked on every boundary that it supports.
        lists: Whether a function must be given a list of lists, even if it accepts an array.
        strict: Whether the code must support every grid size, down to 1x1.

    Returns:
        A parametrised test function for pytest to collect.

    Raises:
        LifeError: `boundary` is not a boundary.

    Example:
        >>> import life_backends as life
        >>> from life_backends.testing import conformance_test
        >>> test_conformance = conformance_test("numpy")
    """
    edges = parse_boundary(boundary)
    verdicts: dict[str, Verdict] = {}

    @pytest.mark.parametrize("group", GROUPS)
    def test(group: str) -> None:
        if group not in verdicts:  # a function's one verdict covers every group
            found = check_in_process(backend, edges, lists, strict, [group])
            verdicts.update(dict.fromkeys([group, *found.groups], found))
        verdict = verdicts[group]
        status = verdict.groups.get(group)
        # "interior" also carries a failure that belongs to no group, such as declining everything.
        is_blamed = status == "fail" or (
            group == "interior" and "fail" not in verdict.groups.values()
        )
        if not verdict.passed and (is_blamed or not verdict.groups):
            pytest.fail(str(verdict), pytrace=False)
        if status == "not covered":
            pytest.skip(f"{verdict.backend} declines all these cases")
        if status == "not run":
            pytest.fail(f"The check stopped before these cases.\n{verdict}", pytrace=False)

    return test
