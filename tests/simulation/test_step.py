"""`life.step` returns the type that it was given, and a `Start` can be compared and saved."""

from pathlib import Path

import numpy as np
import pytest
from support import need_backend

import life_backends as life

REPLICATOR = "x = 5, y = 5, rule = B36/S23\n2b3o$bo2bo$o3bo$o2bo$3o!"
STARTS = {
    "plane": lambda: life.read("r-pentomino"),
    "name": lambda: "glider",
    "rule": lambda: life.parse(REPLICATOR),
    "rule on a grid": lambda: life.parse(REPLICATOR, (20, 18)),
    "torus": lambda: life.Simulation(life.soup(9, 8, seed=3), boundary="torus"),
    "dying": lambda: life.parse("o$bo$2bo!"),
}


@pytest.mark.parametrize("backend", ["cython", "numpy"])
@pytest.mark.parametrize("stride", [1, 12])
@pytest.mark.parametrize("name", STARTS)
def test_many_short_steps_equal_one_long_run(name, stride, backend):
    start, whole = STARTS[name](), life.Simulation(STARTS[name]())
    for _ in range(0, 60, stride):
        start = life.step(start, stride, backend=need_backend(backend))
    whole.advance(60)
    assert type(start) is life.Start
    assert (start.rule, start.boundary, start.generation) == (whole.rule, whole.boundary, 60)
    assert (life.Simulation(start).digest, start.population) == (whole.digest, whole.population)


@pytest.mark.parametrize("options", [{}, {"rule": "B36/S23"}, {"boundary": "plane"}])
@pytest.mark.parametrize("cells", [np.ones((1, 3), bool), [[1, 1, 1]], np.ma.array([[1, 1, 1]])])
def test_an_array_or_lists_give_a_plain_array(cells, options):
    after = life.step(cells, **options)
    assert (type(after), after.dtype) == (np.ndarray, np.uint8)


def test_a_stepped_soup_has_no_seed_and_its_simulation_is_unchanged():
    simulation = life.Simulation(soup := life.soup(9, 8, seed=3))
    assert life.step(simulation, 5).seed is None
    assert life.step(simulation, 0) == soup


def test_starts_are_equal_if_their_cells_position_rule_and_boundary_are():
    glider, block = life.read("glider"), life.read("block", (6, 6))
    assert glider == life.parse("bo$2bo$3o!")
    assert block == life.step(block, 7)
    assert len({glider, life.read("glider"), block, life.step(block)}) == 2
    assert glider != life.step(glider, 4)
    assert block != life.read("block", (8, 6))
    assert block != life.step(block, 0, rule="B36/S23")
    assert block != life.step(block, 0, boundary="torus")
    assert glider != "glider"


@pytest.mark.parametrize("name", STARTS)
def test_a_start_is_read_back_from_its_rle(name):
    start = life.step(STARTS[name](), 8)
    start.save("saved.rle")
    assert Path("saved.rle").read_text() == start.to_rle()
    assert life.parse(start.to_rle()) == start
    assert life.Simulation(Path("saved.rle")).generation == 8


@pytest.mark.parametrize("backend", ["auto", "numpy", "python"])
@pytest.mark.parametrize("generations", [2, 70])
@pytest.mark.parametrize("rule", ["B36/S23", "B2-a/S12", "B3/S23:T9,8"])
def test_stepping_an_array_matches_a_simulation(rule, generations, backend):
    cells = life.soup(9, 8, seed=3).to_array()
    for boundary in (None, "torus"):
        simulation = life.Simulation(cells, rule=rule, boundary=boundary, backend="sparse")
        simulation.advance(generations)
        after = life.step(cells, generations, rule=rule, boundary=boundary, backend=backend)
        assert np.array_equal(after, simulation)


def test_the_boundary_argument_declares_that_a_function_wraps():
    def wraps(cells):
        return life.step(cells, boundary="torus")

    cells = life.soup(9, 8, seed=3).to_array()
    assert np.array_equal(life.step(cells, boundary="torus", backend=wraps), wraps(cells))
