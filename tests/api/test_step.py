"""`cells = life.step(cells)` in a loop ends where one long call does."""

import copy
import pickle

import numpy as np
import pytest
from support import need_backend

import life_backends as life

REPLICATOR = "x = 5, y = 5, rule = B36/S23\n2b3o$bo2bo$o3bo$o2bo$3o!"
STARTS = {
    "plane": lambda: life.read("r-pentomino"),
    "rule": lambda: life.parse(REPLICATOR),
    "rule on a grid": lambda: life.parse(REPLICATOR, (20, 18)),
    "torus": lambda: life.Simulation(life.soup(9, 8, seed=3), boundary="torus"),
    "dying": lambda: life.parse("o$bo$2bo!"),
}


@pytest.mark.parametrize("backend", ["cython", "numpy"])
@pytest.mark.parametrize("stride", [1, 4, 12])
@pytest.mark.parametrize("name", STARTS)
def test_a_loop_ends_where_one_call_does(name, stride, backend):
    cells, whole = STARTS[name](), life.Simulation(STARTS[name]())
    for _ in range(0, 60, stride):
        cells = life.step(cells, stride, backend=need_backend(backend))
    whole.advance(60)
    again = life.Simulation(cells)
    assert (cells.dtype, cells.tolist()) == (np.uint8, whole.to_array().tolist())
    assert (again.rule, again.boundary, again.box) == (whole.rule, whole.boundary, whole.box)


@pytest.mark.parametrize(
    "twin_of", [lambda a: a.copy(), copy.copy, copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a))]
)  # fmt: skip
def test_a_copy_remembers(twin_of):
    twin = life.Simulation(twin_of(life.step(life.read("glider"), 8)))
    assert (twin.boundary, twin.box) == ("plane", (2, 2, 3, 3))


@pytest.mark.parametrize("made", [np.array, np.rot90, lambda a: a[1:], lambda a: a > 0])
def test_an_array_that_the_user_made_is_a_grid(made):
    cells = made(life.step(life.parse(REPLICATOR)))
    assert life.step(cells, 9).tolist() == life.step(cells.tolist(), 9).tolist()
    assert type(life.step(cells, 9, boundary="torus")) is np.ndarray


def test_it_behaves_as_any_array_does():
    cells = life.step(life.read("blinker"))
    assert (repr(cells), type(cells.sum())) == (repr(np.ones((3, 1), np.uint8)), np.uint64)
    cells[0] = 0
    assert life.step(cells).shape == (0, 0)
    assert type(life.step([[1]], rule="B36/S23", boundary="torus")) is np.ndarray
