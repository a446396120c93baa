"""The last line of a run says what became of the colony, and is never wrong about it."""

from pathlib import Path

import pytest
from support import as_json, command

import life_backends as life
from life_backends._core.game import Game
from life_backends._core.grid import grid_from
from life_backends._core.snapshot import Snapshot
from life_backends._simulation.repetition import repetition_in


def last_words(arguments):
    return command("run", arguments).stdout.splitlines()[-1].partition("); ")[2]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("boundary", ["dead", "torus"])
def test_against_keeping_every_generation(seed, boundary):
    grids = [life.soup(12, 9, seed=seed).to_array()]
    while not any((grids[-1] == earlier).all() for earlier in grids[:-1]):
        grids.append(life.step(grids[-1], boundary=boundary))
    since = next(n for n, grid in enumerate(grids) if (grid == grids[-1]).all())
    game = Game(boundary=boundary)
    for limit in (since - 1, since, since + 501):
        last = Snapshot(grid_from(life.step(grids[0], limit, boundary=boundary)), game, limit)
        expected = (len(grids) - 1 - since, since) if limit >= since else None
        assert repetition_in(Snapshot(grid_from(grids[0]), game), last) == expected


def test_the_words_and_the_json():
    cycle = as_json("run --seed 1 --until cycle")
    assert (
        last_words("--seed 1")
        == f"in a cycle of period 2 since generation {cycle['generation'] - 2}"
    )
    assert last_words("pulsar") == "in a cycle of period 3 since generation 0"
    assert last_words("diehard --until limit") == "unchanged since generation 130"
    assert last_words("glider") == ""
    result = as_json("run --seed 1")
    assert (result["reason"], result["period"], result["generation"]) == ("limit", None, 1000)


def test_a_wrong_backend_is_not_given_the_right_ones_last_words():
    Path("wrong.py").write_text("def step(cells): return 1 - cells")
    assert last_words("blinker -g 11 -b wrong.py:step") == ""
