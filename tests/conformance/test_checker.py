"""The suite itself: it catches what is wrong, names it rightly, and is honest about the rest."""

import itertools
import re

import numpy as np
import pytest
import wrong_backends as wrong
from support import EVERYTHING, grid, quick_runs_one_in, takes_long

import life_backends as life
from life_backends._adapters.program import Program
from life_backends._backends import sparse
from life_backends._backends.sparse import next_generation as right_on_sets
from life_backends._conformance.cases.case import isotropic_rules
from life_backends._conformance.cases.on_grids import cases
from life_backends._conformance.diagnosis import shrink
from life_backends._conformance.programs.cases import for_launches
from life_backends._core.game import Game
from life_backends._core.oracle import expected_after
from life_backends._core.reference import DIRECTIONS


@pytest.mark.parametrize(
    "backend", list(wrong.MISTAKES)[:: 1 if EVERYTHING else 4], ids=lambda backend: backend.__name__
)
def test_each_wrong_backend_gives_one_finding_with_the_right_name(monkeypatch, backend):
    monkeypatch.setattr(shrink, "SHRINK_SECONDS", 1.5)
    verdict = life.verify(backend)
    (finding,) = verdict.to_dict()["findings"]
    assert (verdict.status, bool(verdict)) == ("fail", False)
    assert set(finding["mistakes"]) == wrong.MISTAKES[backend]
    game = finding["generations"], Game(life.Rule(finding["rule"]), finding["boundary"])
    assert np.array_equal(
        expected_after(grid(*finding["input"]), *game), grid(*finding["expected"])
    )
    assert finding["actual"] != finding["expected"]


@pytest.mark.parametrize(
    ("backend", "cells", "live"),
    [(wrong.four_survive, 6, 5), (wrong.clears_border, 3, 3), (wrong.carry_lost_at_64, 66, 3)],
)
def test_a_failure_is_shrunk(backend, cells, live):
    (finding,) = life.verify(backend).to_dict()["findings"]
    text = "".join(finding["input"])
    assert (len(text), text.count("*"), finding["generations"]) == (cells, live, 1)


def test_the_few_cases_for_a_launch_each_still_show_any_misread_neighbour_of_a_corner():
    sample = for_launches("edges", list(cases("edges", "torus")), Program("./life"))
    grids = [case.cells for case in sample if case.size == (4, 4)]
    for turn, (dy, dx) in itertools.product(range(4), DIRECTIONS):
        turned = [np.rot90(cells, turn) for cells in grids]
        counts = [
            (cells[0, 0], sum(cells[d] for d in DIRECTIONS), cells[dy, dx]) for cells in turned
        ]
        lives = life.Rule("B3/S23").lives
        assert any(lives(cell, n) != lives(cell, n - lost) for cell, n, lost in counts)
    assert len(grids) < 50


def test_stacks_are_checked_only_where_a_backend_plays_them():
    alone, stacked = (life.verify(backend) for backend in (wrong.Right, wrong.PlaysStacks))
    assert alone and stacked
    assert stacked.coverage.compared.total() > alone.coverage.compared.total()
    assert "for grid 0 of a stack of 2" in life.verify(wrong.StackLeaks).reason


def test_isotropic_rules_are_only_for_code_that_says_it_plays_them():
    assert "isotropic rules on a torus" in str(life.verify(wrong.any_rule))
    assert re.search(r"of\sthe\sshape\s4[qw]", str(life.verify(wrong.mixes_up_4q_and_4w)))
    for backend in (wrong.Right, lambda cells, rule, boundary: cells):
        with pytest.raises(life.Unsupported, match="does not play B2-a/S12"):
            life.step([[1]], rule="B2-a/S12", backend=backend)


def test_any_two_shapes_differ_under_some_rule():
    fates = np.array([rule.table for rule in isotropic_rules()]).T
    assert len(np.unique(fates, axis=0)) == 102


def test_a_failure_teaches():
    account = " ".join(str(life.verify(wrong.counts_itself)).split())
    assert "input expected actual" in account
    assert "X should be dead" in account
    assert "live neighbour, so under B3/S23 it dies of loneliness" in account
    assert "It counts the cell itself" in account


@pytest.mark.parametrize(
    ("backend", "words"),
    [
        (wrong.another_rule_in_place, "the rule B2/S23, and not B3/S23"),
        (wrong.mistypes_an_offset, "never counts the neighbour below left."),
        (wrong.mistypes_an_offset, "counts the neighbour below right twice"),
        (wrong.forgets_ghost_corners, "dead cells beyond the top left corner and the top right cell beyond the bottom right"),
        (wrong.wraps_at_the_top, "the opposite edge beyond the top edge."),
        (wrong.range_one_short, "never updates the last row."),
    ],
)  # fmt: skip
@quick_runs_one_in(2)
def test_a_mistake_is_placed(monkeypatch, backend, words):
    monkeypatch.setattr(shrink, "SHRINK_SECONDS", 0.2)
    assert words in life.verify(backend).reason


@takes_long
def test_a_pass_says_what_it_did_not_cover():
    verdict = life.verify(wrong.Right)
    assert (verdict.passed, verdict.groups["rules"]) == (True, "not covered")
    assert "B3/S23 on a torus" in verdict.to_dict()["not_covered"]
    assert life.verify(wrong.wraps, boundary="torus").passed
    assert life.verify(wrong.right_only_on_lists, lists=True).passed


def test_nothing_passes_when_nothing_was_compared():
    def declines(cells):
        raise life.Unsupported("never")

    verdict = life.verify(declines)
    assert (verdict.status, "nothing was compared" in verdict.reason) == ("fail", True)


def limited(takes, step=wrong.right):
    def declining(cells):
        if not takes(cells):
            raise life.Unsupported("not this one")
        return step(cells)

    return declining


@pytest.mark.parametrize(
    "takes",
    [lambda cells: cells.size == 1, lambda cells: max(cells.shape) <= 4, lambda cells: not cells.any()],
)  # fmt: skip
def test_too_little_compared_is_incomplete(takes):
    verdict = life.verify(limited(takes))
    assert (verdict.status, bool(verdict)) == ("incomplete", False)


@pytest.mark.parametrize(
    ("takes", "sizes"),
    [
        (lambda cells: True, "any"),
        (lambda cells: min(cells.shape) >= 3, "at least 3x3"),
        (lambda cells: cells.shape == (8, 8), "only 8x8"),
        (lambda cells: len(cells) == len(cells[0]) > 4, "square, at least 5x5"),
        (lambda cells: max(cells.shape) <= 64, "up to 64 a side"),
    ],
)
@quick_runs_one_in(2)
def test_a_backend_that_declines_some_sizes_passes_and_its_limit_is_given(takes, sizes):
    verdict = life.verify(limited(takes))
    assert (verdict.status, verdict.to_dict()["sizes"]) == ("pass", sizes)


@pytest.mark.parametrize("step", [wrong.one_corner_unseen, wrong.one_neighbourhood])
def test_a_limit_on_sizes_hides_no_mistake(monkeypatch, step):
    monkeypatch.setattr(shrink, "SHRINK_SECONDS", 0.2)
    assert life.verify(limited(lambda cells: cells.shape == (21, 21), step)).status == "fail"


def test_a_crash_on_tiny_grids_does_not_hide_the_real_mistake(monkeypatch):
    class Both(wrong.AssignsItsBuffer):
        def load(self, start):
            super().load(start)
            self.corner = self.grid[3, 3]

    monkeypatch.setattr(shrink, "SHRINK_SECONDS", 0.2)
    verdict = life.verify(Both).to_dict()
    assert list(verdict["findings"][0]["mistakes"]) == ["shares-grids"]
    assert "IndexError" in verdict["notes"][0]


@pytest.mark.parametrize("boundary", ["dead", "torus"])
def test_every_neighbourhood_occurs_at_each_kind_of_place(boundary):
    seen = {place: set() for place in itertools.product((-1, 0, 1), repeat=2)}
    for case in itertools.chain(*(cases(group, boundary) for group in ("interior", "edges"))):
        padded = np.pad(case.cells, 1, "wrap" if boundary == "torus" else "constant")
        height, width = case.cells.shape
        for y, x in np.ndindex(height, width):
            place = (y == height - 1) - (y == 0), (x == width - 1) - (x == 0)
            seen[place].add(padded[y : y + 3, x : x + 3].tobytes())
    for (down, across), neighbourhoods in seen.items():
        cells = 9 if boundary == "torus" else (3 - abs(down)) * (3 - abs(across))
        assert len(neighbourhoods) == 2**cells


def test_every_size_that_is_promised_occurs():
    shapes = np.array([case.cells.shape for case in cases("sizes", "dead")])
    promised = {*range(3, 68), *(2**power + step for power in range(7, 13) for step in (-1, 0, 1))}
    assert promised == set(shapes[:, 0]) == set(shapes[:, 1])


def takes_an_option(cells, verbose=False, colour=None):
    return wrong.right(cells) if (verbose, colour) == (False, None) else None


Board = list[list[int]]


def takes_an_alias(cells: "Board"):
    return wrong.right_only_on_lists(cells) if type(cells) is list else None


@pytest.mark.parametrize("function", [takes_an_option, takes_an_alias])
def test_signatures_as_people_write_them(function):
    assert life.step([[1, 1, 1]], backend=function).tolist() == [[0, 1, 0]]


def forgets_negative_cells(live, *game):
    return {(x, y) for x, y in right_on_sets(live, *game) if x >= 0}


def wraps_at_32_bits(live, *game):
    return {((x + 2**31) % 2**32 - 2**31, y) for x, y in right_on_sets(live, *game)}


@pytest.mark.parametrize("backend_error", [forgets_negative_cells, wraps_at_32_bits])
@quick_runs_one_in(2)
def test_a_fault_on_the_plane_is_found(monkeypatch, backend_error):
    monkeypatch.setattr(shrink, "SHRINK_SECONDS", 1)
    monkeypatch.setattr(sparse, "next_generation", backend_error)
    verdict = life.verify("sparse", boundary="plane")
    assert (verdict.status, "plane boundary" in str(verdict).replace("\n", " ")) == ("fail", True)


@takes_long
def test_a_function_of_one_argument_plays_the_plane():
    assert life.verify(wrong.right, boundary="plane").passed
    assert not life.verify(wrong.four_survive, boundary="plane").passed
