"""The reference step follows the rules, and the faster oracle agrees with the reference."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import boundaries, grids, places, rules

import life_backends as life
from life_backends._core.game import Game
from life_backends._core.grid import grid_from, unpack
from life_backends._core.oracle import ExpectedGrid, expected_after, expected_on_plane
from life_backends._core.quadtree import points_of
from life_backends._core.reference import next_generation, next_on_plane


def test_the_reference_follows_the_rule_table():
    for bits in range(512):
        cells = [[bits >> (3 * y + x) & 1 for x in range(3)] for y in range(3)]
        alive = cells[1][1]
        neighbours = bits.bit_count() - alive
        lives = neighbours in (2, 3) if alive else neighbours == 3
        assert next_generation(cells, life.Rule("B3/S23"), "dead")[1][1] == lives


def test_on_a_torus_one_cell_wide_a_cell_counts_itself():
    assert next_generation([[1]], life.Rule("B/S8"), "torus") == [[1]]
    assert next_generation([[0], [1], [0]], life.Rule("B3/S2"), "torus") == [[1], [1], [1]]


@given(grids(12, 12), rules, boundaries)
def test_the_oracle_matches_the_reference(cells, rule, boundary):
    expected = next_generation(cells.tolist(), rule, boundary)
    assert expected_after(cells, 1, Game(rule, boundary)).tolist() == expected


@given(grids(7, 7), rules.filter(lambda rule: 0 not in rule.birth), places, st.integers(0, 4))
def test_the_oracle_matches_the_reference_on_the_plane(cells, rule, place, generations):
    live = {(place + x, y - place) for y, x in np.argwhere(cells).tolist()}
    for _ in range(generations):
        live = next_on_plane(live, rule)
    assert points_of(expected_on_plane(cells, (place, -place), generations, rule)) == live


@pytest.mark.parametrize("boundary", ["dead", "torus"])
@pytest.mark.parametrize("generations", [0, 1, 5, 11])
def test_stepping_one_row_matches_stepping_the_whole_grid(generations, boundary):
    # Under Replicator, every cell within reach affects the result.
    cells, game = life.soup(30, 20, seed=1).to_array(), Game(life.Rule("Replicator"), boundary)
    by_rows = ExpectedGrid(grid_from(cells), generations, game)
    rows = np.concatenate([by_rows.rows(top, top + 1) for top in range(20)])
    assert np.array_equal(unpack(rows, 30), expected_after(cells, generations, game))
