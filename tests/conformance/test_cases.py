"""The test cases cover everything that the documentation promises."""

import itertools

import numpy as np
import pytest

import life_backends as life
from life_backends._adapters.program import Program
from life_backends._conformance.case import isotropic_rules
from life_backends._conformance.groups import make_cases
from life_backends._conformance.launches import adapt_to_single_launches

OFFSETS = [offset for offset in itertools.product((-1, 0, 1), repeat=2) if any(offset)]


@pytest.mark.parametrize("boundary", ["dead", "torus"])
def test_every_neighbourhood_occurs_in_the_interior_on_each_edge_and_in_each_corner(boundary):
    seen = {place: set() for place in itertools.product((-1, 0, 1), repeat=2)}
    for case in make_cases("interior", boundary) + make_cases("edges", boundary):
        padded = np.pad(case.cells, 1, "wrap" if boundary == "torus" else "constant")
        height, width = case.cells.shape
        for y, x in np.ndindex(height, width):
            place = (y == height - 1) - (y == 0), (x == width - 1) - (x == 0)
            seen[place].add(padded[y : y + 3, x : x + 3].tobytes())
    for (down, across), neighbourhoods in seen.items():
        cells = 9 if boundary == "torus" else (3 - abs(down)) * (3 - abs(across))
        assert len(neighbourhoods) == 2**cells


def test_every_documented_width_and_height_occurs():
    shapes = np.array([case.cells.shape for case in make_cases("sizes", "dead")])
    promised = {*range(3, 68), *(2**power + step for power in range(7, 13) for step in (-1, 0, 1))}
    assert promised == set(shapes[:, 0]) == set(shapes[:, 1])


def test_any_two_neighbourhood_shapes_differ_under_some_isotropic_rule():
    outcomes = np.array([rule.table for rule in isotropic_rules()]).T
    assert len(np.unique(outcomes, axis=0)) == 102


def test_sampled_edge_cases_still_expose_any_lost_neighbour_of_a_corner():
    sample = adapt_to_single_launches(make_cases("edges", "torus"), Program("./life"))
    grids = [case.cells for case in sample if case.size == (4, 4)]
    lives = life.Rule("B3/S23").lives
    for turns, lost in itertools.product(range(4), OFFSETS):
        rotated = [np.rot90(cells, turns) for cells in grids]
        corners = [(cells[0, 0], sum(cells[o] for o in OFFSETS), cells[lost]) for cells in rotated]
        assert any(lives(cell, n) != lives(cell, n - missing) for cell, n, missing in corners)
    assert len(grids) < 50
