"""The last line of `life run` says whether a run that reached its limit was in a cycle."""

from pathlib import Path

import pytest
from support import as_json, command

import life_backends as life
from life_backends._simulation.run import cycle_at_limit


def cycle_remark(arguments):
    """Return what the last line of `life run` says about a cycle, or "" if it says nothing."""
    return command("run", arguments).stdout.splitlines()[-1].partition("); ")[2]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("boundary", ["dead", "torus"])
def test_cycle_at_limit_matches_a_search_of_every_generation(seed, boundary):
    grids = [life.soup(12, 9, seed=seed).to_array()]
    while not any((grids[-1] == earlier).all() for earlier in grids[:-1]):
        grids.append(life.step(grids[-1], boundary=boundary))
    since = next(n for n, grid in enumerate(grids) if (grid == grids[-1]).all())
    start = life.make_start(size=(12, 9), seed=seed, boundary=boundary)
    for limit in (since - 1, since, since + 501):
        expected = (since, len(grids) - 1 - since) if limit >= since else None
        assert cycle_at_limit(start, life.step(start, limit)) == expected


def test_last_line_names_the_cycle_but_the_json_reason_stays_limit():
    cycle = as_json("run --seed 1 --until cycle")
    assert (
        cycle_remark("--seed 1")
        == f"in a cycle of period 2 since generation {cycle['generation'] - 2}"
    )
    assert cycle_remark("pulsar") == "in a cycle of period 3 since generation 0"
    assert cycle_remark("diehard --until limit") == "unchanged since generation 130"
    assert cycle_remark("glider") == ""
    result = as_json("run --seed 1")
    assert (result["reason"], result["period"], result["generation"]) == ("limit", None, 1000)


def test_no_cycle_is_claimed_for_the_cells_of_a_wrong_backend():
    Path("wrong.py").write_text("def step(cells): return 1 - cells")
    assert cycle_remark("blinker -g 11 -b wrong.py:step") == ""
