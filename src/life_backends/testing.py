"""The conformance suite, for a backend's own pytest run.

from life_backends.testing import conformance_test

test_conformance = conformance_test("my-backend")
"""

from collections.abc import Callable

import pytest

from ._backends.registry import BackendLike
from ._backends.spec import BackendSpec
from ._conformance.cases.on_grids import GROUPS
from ._conformance.check import check_in_process
from ._core.game import parse_boundary

__all__ = ["conformance_test"]


def conformance_test(
    backend: BackendLike, *, boundary: str | None = None, lists: bool = False
) -> Callable[[str], None]:
    """A test with a case for each group. It takes the same arguments as `life_backends.verify`."""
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
