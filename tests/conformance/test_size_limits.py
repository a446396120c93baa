"""A submission's failure on some grid size is excused only if it shows a limit, and not a bug.

These tests use the checker directly, because `life.verify_all` would start a process for each.
"""

import sys

import pytest
import wrong_backends as wrong

from life_backends._backends.spec import BackendSpec
from life_backends._conformance.case_runner import CaseRunner
from life_backends._conformance.checker import Checker
from life_backends._conformance.sizes import RequiredSizes
from life_backends._core.grid import Size
from life_backends._system.errors import LimitExceeded, Unsupported


def refuse(cells):
    raise ValueError("unsupported size")


def decline(cells):
    raise Unsupported("not this size")


def index_out_of_range(cells):
    return cells[len(cells)]


def give_wrong_cells(cells):
    return 1 - wrong.right(cells)


def check(fails_on, failure, groups=("thin", "sizes"), strict=False, **settings):
    """Check a step that is right, except that it calls `failure` where `fails_on` is true."""

    def step(cells):
        return failure(cells) if fails_on(cells) else wrong.right(cells)

    runner = CaseRunner(BackendSpec(wrong.as_class(step), "dead"), lenient=not strict, **settings)
    return Checker(runner, strict).check(groups)


def is_narrow(cells):
    return min(cells.shape) < 3


def is_long(cells):
    return max(cells.shape) > 64


def is_27_wide(cells):
    return cells.shape[1] == 27


@pytest.mark.parametrize(
    ("fails_on", "failure", "sizes"),
    [
        (is_narrow, give_wrong_cells, "at least 3x3"),
        (is_long, index_out_of_range, "up to 64 a side"),
        (is_27_wide, refuse, "not 27x6 and 1 more"),
    ],
)
def test_failure_that_shows_a_size_limit_is_excused(fails_on, failure, sizes):
    verdict = check(fails_on, failure)
    assert (verdict.status, verdict.sizes) == ("pass", sizes)


@pytest.mark.parametrize(
    ("fails_on", "failure", "smallest"),
    [
        pytest.param(is_27_wide, index_out_of_range, (27, 3), id="accident between accepted sizes"),
        pytest.param(is_27_wide, give_wrong_cells, (27, 3), id="wrong cells"),
        pytest.param(lambda cells: cells.any(), refuse, (3, 3), id="depends on the cells"),
        pytest.param(lambda cells: True, refuse, (3, 3), id="no size is accepted"),
    ],
)
def test_other_failures_are_bugs_and_are_not_shrunk_to_an_excused_size(fails_on, failure, smallest):
    verdict = check(fails_on, failure, ["sizes"])
    rows = verdict.to_dict()["findings"][0]["input"]
    assert (verdict.status, (len(rows[0]), len(rows))) == ("fail", smallest)


@pytest.mark.parametrize(
    "settings",
    [{"strict": True}, {"required_sizes": RequiredSizes(min_side=1)}, {"only_size": Size(10, 2)}],
    ids=["--strict", "assignment", "--size"],
)
def test_narrow_grids_are_not_excused_if_they_are_demanded(settings):
    def is_narrow_and_full(cells):
        return is_narrow(cells) and cells.all()

    verdict = check(is_narrow_and_full, give_wrong_cells, ["thin", "extremes"], **settings)
    assert verdict.status == "fail"


@pytest.mark.parametrize(
    "settings",
    [{"strict": True}, {"required_sizes": RequiredSizes()}],
    ids=["--strict", "assignment"],
)
def test_declining_a_demanded_size_is_a_failure(settings):
    verdict = check(is_27_wide, decline, ["sizes"], **settings)
    assert (verdict.status, "sizes are: not 27x" in verdict.reason) == ("fail", True)


@pytest.mark.parametrize(
    ("fails_on", "status"),
    [(lambda cells: cells.size > 65_536, "incomplete"), (is_27_wide, "fail")],
    ids=["slow on the largest case", "hangs on a small case"],
)
def test_timeout_is_a_failure_only_on_a_case_that_should_be_quick(fails_on, status):
    class TimesOut(wrong.Right):
        def advance(self, generations):
            if fails_on(self.grid):
                raise LimitExceeded("gave no answer")  # as a worker does when its time is up
            super().advance(generations)

    assert Checker(CaseRunner(BackendSpec(TimesOut))).check(["sizes", "large"]).status == status


@pytest.mark.parametrize(("population", "status"), [(0, "pass"), (32, "fail")])
def test_step_may_exit_only_once_its_grid_is_still(population, status):
    def has_that_population(cells):
        return cells.shape == (8, 8) and cells.sum() == population

    assert check(has_that_population, lambda cells: sys.exit(), ["extremes"]).status == status
