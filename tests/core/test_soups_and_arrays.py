"""Grids that are made from a random seed or from a user's array."""

import numpy as np
import pytest
from support import grid, picture

import life_backends as life
from life_backends._core.grid import unpack
from life_backends._simulation.simulation import snapshot_of


@pytest.mark.parametrize("density", [0, 0.001, 0.3, 0.5, 0.97, 1])
def test_a_soup_has_the_right_density_and_no_correlation(density):
    cells = life.soup(1000, 1000, density, seed=5).to_array().astype(float)
    error = 5 * (density * (1 - density) / cells.size) ** 0.5
    assert abs(cells.mean() - density) <= error
    for shift in [(0, 1), (1, 0), (0, 64)]:
        assert abs((cells * np.roll(cells, shift, (0, 1))).mean() - density**2) <= 2 * error


def test_any_rows_of_a_soup_can_be_generated_independently():
    soup = life.soup(1300, 2000, 0.37, seed=9)
    assert np.array_equal(
        unpack(snapshot_of(soup).grid.rows(777, 1901), 1300), soup.to_array()[777:1901]
    )


def test_a_soup_without_a_seed_reports_the_seed_it_chose():
    first, second = life.soup(40, 40), life.soup(40, 40)
    assert picture(first) != picture(second)
    assert picture(life.soup(40, 40, seed=first.seed)) == picture(first)


BLINKER = grid(".....", ".***.", ".....")


@pytest.mark.parametrize(
    "cells",
    [
        BLINKER.tolist(),
        BLINKER.astype(bool),
        BLINKER.astype(">f8"),
        np.asfortranarray(BLINKER.astype(np.int64)),
        np.repeat(BLINKER, 2, axis=1)[::-1, ::2],
    ],
)
def test_any_array_of_0_and_1_is_accepted(cells):
    result = life.step(cells)
    assert (picture(result), result.dtype) == (["..*.."] * 3, np.uint8)
    assert np.array_equal(cells, BLINKER)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([[0, 1], [1]], "rows differ in length"),
        ([], "a 2-D array"),
        ([[]], "width"),
        ([0, 1], "a 2-D array"),
        ([[2]], "holds 2"),
        ([[256]], "holds 256"),
        ([[0.5]], "holds 0.5"),
        ([[np.nan]], "holds nan"),
        ([[-1]], "holds -1"),
        ([["1"]], "must be the numbers 0 and 1"),
        (np.ma.masked_equal([[0, 1]], 1), "masked cells"),
        (None, "a 2-D array"),
        ("x", "a 2-D array|no such file"),
    ],
)
def test_an_invalid_array_is_refused_with_the_cause(cells, cause):
    with pytest.raises(life.LifeError, match=cause):
        life.step(cells)
