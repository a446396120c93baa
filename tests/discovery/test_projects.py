"""The verdict on code whose conventions must be found out. Above all, wrong code never passes."""

import pytest
from student_code import (
    COUNT,
    FOUR_SURVIVE,
    IN_PLACE,
    RIGHT,
    ROLLING,
    SETS,
    STEP,
    save,
    submission_at,
)
from support import quick_runs_one_in, takes_long

from life_backends._conformance.check import CheckOptions
from life_backends._core.grid import Size
from life_backends._grading.check import check_submission


def checked(*parts, name="", boundary=None, **options):
    submission = submission_at(save("mine.py", *parts) + name)
    return check_submission(submission, boundary, CheckOptions(**options))


def mistakes(record):
    assert record.status == "fail"
    return list(record.finding.mistakes)


SQUARE = ROLLING.replace("    count =", "    assert len(X) == len(X[0])\n    count =")
ONE_SIZE = RIGHT.replace("len(grid[0])", "12").replace("len(grid)", "8")


@pytest.mark.parametrize(
    ("source", "first_line", "edges", "sizes"),
    [
        (ROLLING, "mine.py: pass, on a torus", "torus", "any"),
        (SETS, "mine.py: pass, on the plane", "plane", "any"),
        (SQUARE, "mine.py: pass, on a torus (sizes: square)", "torus", "square"),
    ],
    ids=["torus", "plane", "square"],
)
@quick_runs_one_in(2)
def test_right_code_passes_under_its_own_conventions(source, first_line, edges, sizes):
    record = checked(source)
    assert str(record).splitlines()[0] == first_line
    assert (record.to_dict()["edges"], record.to_dict()["sizes"]) == (edges, sizes)


def test_the_failing_grid_of_code_for_squares_is_small_too():
    record = checked(SQUARE.replace("count == 2", "(count == 2) | (count == 4) & (X == 1)"))
    assert max(record.finding.failure.case.size) <= 4


@takes_long
def test_flags_demand_more():
    assert mistakes(checked(ROLLING, boundary="dead")) == ["wraps"]
    assert "demands the plane" in checked(ROLLING, boundary="plane").reason
    assert checked(SQUARE, strict=True).status == "fail"


def test_a_size_in_bare_numbers_is_meant():
    assert checked(ONE_SIZE).conventions == "with dead edges (sizes: only 12x8)"


@takes_long
def test_a_bare_size_in_code_that_also_measures_its_grid_must_be_given():
    mixed = RIGHT.replace("min(x + 2, len(grid[0]))", "min(x + 2, 12)")
    record = checked(mixed)
    assert (record.status, "pass --size 12x" in record.reason) == ("unchecked", True)
    assert checked(mixed, size=Size(12, 8)).conventions == "with dead edges (sizes: only 12x8)"


SHALLOW_COPY = """
def step(grid):
    new = grid.copy()
    for y in range(len(grid)):
        for x in range(len(grid[0])):
            new[y][x] = int(lives(grid, y, x))
    return new
"""
ONE_BUFFER = """
class Life:
    def __init__(self, rows, cols):
        self.grid = [[0] * cols for _ in range(rows)]
        self.spare = [[0] * cols for _ in range(rows)]
    def step(self):
        for y, row in enumerate(self.spare):
            for x in range(len(row)):
                row[x] = int(lives(self.grid, y, x))
        self.grid = self.spare
"""
WRONG = {
    "four survive": (FOUR_SURVIVE, ["four-survive"]),
    "in place": (IN_PLACE, ["in-place"]),
    "a copy that would be right on an array": (COUNT + SHALLOW_COPY, ["in-place"]),
    "right for one generation": (COUNT + ONE_BUFFER, ["shares-grids"]),
    "a torus with a wrong rule": (ROLLING.replace("== 2", "== 1"), ["another-rule"]),
}


@takes_long
@pytest.mark.parametrize(("source", "expected"), WRONG.values(), ids=list(WRONG))
def test_wrong_code_is_found_and_diagnosed(source, expected):
    assert mistakes(checked(source)) == expected


@takes_long
def test_wrong_cells_on_oblongs_are_no_limit_of_size():
    record = checked(
        RIGHT.replace("min(x + 2, len(grid[0]))", "min(x + 2, len(grid[0]), len(grid))")
    )
    assert (record.status, record.to_dict()["sizes"]) == ("fail", None)


@takes_long
def test_an_error_that_depends_on_the_cells_is_no_limit_of_size():
    record = checked(COUNT, STEP.replace("    return", "    1 / sum(map(sum, grid))\n    return"))
    assert (record.status, "ZeroDivisionError" in record.reason) == ("fail", True)


@takes_long
def test_a_right_step_that_is_never_used_does_not_excuse_the_one_that_is():
    unused = ROLLING.replace("evolve", "evolve_quickly")
    record = checked(FOUR_SURVIVE, unused, "while True:\n    grid = step(grid)")
    assert mistakes(record) == ["four-survive"]
    assert "mine.py:evolve_quickly: pass" in str(record)


@takes_long
def test_two_candidates_are_shown_and_one_can_be_chosen():
    text = str(checked(SQUARE, ROLLING.replace("evolve", "evolve_any")))
    assert "mine.py:evolve: pass" in text
    assert "mine.py:evolve_any: pass" in text
    assert checked(FOUR_SURVIVE, ROLLING, name=":step").status == "fail"
    assert "it defines" in checked(ROLLING, name=":step").reason


@takes_long
def test_a_stub_that_takes_only_small_grids_is_incomplete():
    guard = "    if len(grid) > 3 or len(grid[0]) > 3:\n        raise NotImplementedError\n"
    assert checked(COUNT, STEP.replace("    return", guard + "    return")).status == "incomplete"


@takes_long
def test_without_a_step_it_prints_a_wrapper_that_works_once_filled_in():
    odd = RIGHT.replace("def step(grid):", "def step(options):\n    grid = options['g']['rid']")
    record = checked(odd)
    assert record.status == "unchecked"
    wrapper = record.notes[-1].partition("\n")[2]
    save("wrapper.py", wrapper.replace("...", "mine.step({'g': {'rid': cells}})"))
    assert check_submission(submission_at("wrapper.py"), None, CheckOptions()).passed


@takes_long
@pytest.mark.parametrize(
    ("source", "status", "cause"),
    [
        ("def step(grid)\n    return grid", "fail", "SyntaxError"),
        ("def step(grid):\n    pass  # your code here", "fail", "step is not written yet"),
        ("print 'hello'", "unchecked", "SyntaxError"),
        ("SIZE = 10", "unchecked", "No function"),
        ("import os\nnever = os._exit(7)", "unchecked", "status 7"),
        ("import absent\ndef step(grid):\n    return absent.convolve(grid) == 3", "unchecked", "module absent"),
        ("def step(grid):\n    for _ in iter(int, 1): pass\n    return grid", "unchecked", "did not finish"),
        ("import threading\nheld = b'x' * (3 << 30)\nnever = threading.Event().wait()", "unchecked", "memory"),
    ],
)  # fmt: skip
def test_code_without_a_step_fails_only_if_that_is_its_own_doing(source, status, cause):
    record = checked(source, timeout=1)
    assert (record.status, cause in " ".join(str(record).split())) == (status, True)
