import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import boundaries, grids, places, rules
from support import grid, picture

import life_backends as life
from life_backends._core.game import Game
from life_backends._core.grid import grid_from, unpack
from life_backends._core.oracle import ExpectedGrid, expected_after, expected_on_plane
from life_backends._core.plane import points_of
from life_backends._core.reference import next_generation, next_on_plane
from life_backends._simulation.start import snapshot_of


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
def test_the_oracle_is_the_reference(cells, rule, boundary):
    expected = next_generation(cells.tolist(), rule, boundary)
    assert expected_after(cells, 1, Game(rule, boundary)).tolist() == expected


@given(grids(7, 7), rules.filter(lambda rule: 0 not in rule.birth), places, st.integers(0, 4))
def test_the_oracle_is_the_reference_on_the_plane(cells, rule, place, generations):
    live = {(place + x, y - place) for y, x in np.argwhere(cells).tolist()}
    for _ in range(generations):
        live = next_on_plane(live, rule)
    assert points_of(expected_on_plane(cells, (place, -place), generations, rule)) == live


@given(grids(9, 40), rules, boundaries, st.integers(0, 9), st.data())
def test_a_band_of_the_future_is_part_of_the_whole(cells, rule, boundary, generations, data):
    top = data.draw(st.integers(0, len(cells) - 1))
    band = ExpectedGrid(grid_from(cells), generations, Game(rule, boundary)).rows(top, top + 1)
    whole = expected_after(cells, generations, Game(rule, boundary))
    assert np.array_equal(unpack(band, cells.shape[1]), whole[top : top + 1])


@pytest.mark.parametrize(
    ("standard", "spellings"),
    {
        "B3/S23": [
            "b3s23",
            "S23/B3",
            "B3 / S23",
            "23/3",
            "Life",
            "B3_S23",
            "s32b3",
            "Conway's Life",
        ],
        "B2/S": ["/2", "B2", "Seeds"],
        "B234/S": ["B234"],
        "B/S": ["B/S"],
        "B36/S23": ["HighLife", "high life", "23/36"],
        "B3678/S34678": ["Day & Night", "DayAndNight"],
    }.items(),
)
def test_spellings_of_a_rule(standard, spellings):
    assert {life.Rule(text) for text in spellings} == {standard}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("23/3/8", "Generations"),
        ("B2/S/C3", "Generations"),
        ("B2/S013V", "von Neumann"),
        ("B2/S34H", "hexagonal"),
        ("MAPARYXfhZofugWaH7o", "MAP"),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
        ("WireWorld", "rule table"),
        ("B9/S23", "from 0 to 8"),
        ("23", "like B3/S23"),
        ("", "like B3/S23"),
        ("B3/B3", "like B3/S23"),
        (23, "like B3/S23"),
    ],
)
def test_other_rules_are_refused_by_name(text, cause):
    with pytest.raises(life.LifeError, match=cause):
        life.Rule(text)


def test_a_rule_survives_pickling():
    assert pickle.loads(pickle.dumps(life.Rule("23/36"))).birth == {3, 6}


@pytest.mark.parametrize("density", [0, 0.001, 0.3, 0.5, 0.97, 1])
def test_a_soup_has_its_density_and_no_pattern(density):
    cells = life.soup(1000, 1000, density, seed=5).to_array().astype(float)
    error = 5 * (density * (1 - density) / cells.size) ** 0.5
    assert abs(cells.mean() - density) <= error
    for shift in [(0, 1), (1, 0), (0, 64)]:
        assert abs((cells * np.roll(cells, shift, (0, 1))).mean() - density**2) <= 2 * error


def test_any_band_of_a_soup_can_be_made_alone():
    soup = life.soup(1300, 2000, 0.37, seed=9)
    assert np.array_equal(
        unpack(snapshot_of(soup).grid.rows(777, 1901), 1300), soup.to_array()[777:1901]
    )


def test_a_soup_without_a_seed_says_which_it_drew():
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
def test_any_array_of_0_and_1_is_a_start(cells):
    result = life.step(cells)
    assert (picture(result), result.dtype) == (["..*.."] * 3, np.uint8)
    assert np.array_equal(cells, BLINKER)


@pytest.mark.parametrize(
    "cells",
    [
        [[0, 1], [1]],
        [],
        [[]],
        [0, 1],
        [[2]],
        [[256]],
        [[0.5]],
        [[np.nan]],
        [[-1]],
        [["1"]],
        None,
        "x",
    ],
)
def test_anything_else_is_refused(cells):
    with pytest.raises(life.LifeError):
        life.step(cells)
