"""Backends against the reference, published results and Golly, and tests of single backends."""

import tracemalloc

import numpy as np
import pytest
from golly import Golly
from hypothesis import given
from hypothesis import strategies as st
from strategies import boundaries, grids, rules
from support import CORE, KERNELS, as_json, command, need_backend, need_module, need_program

import life_backends as life
from life_backends._core.game import Game
from life_backends._core.oracle import expected_after

QUICK_TO_START = ["python", "numpy", *KERNELS]


@pytest.mark.parametrize("backend", QUICK_TO_START)
@given(grids(260, 40), rules, boundaries, st.integers(0, 15), st.integers(0, 15))
def test_two_advances_equal_one_longer_advance(backend, cells, rule, boundary, first, second):
    game = {"rule": rule, "boundary": boundary, "backend": need_backend(backend)}
    simulation = life.Simulation(cells, **game)
    simulation.advance(first)
    simulation.advance(second)
    expected = expected_after(cells, first + second, Game(rule, boundary))
    assert np.array_equal(simulation.to_array(), expected)
    assert np.array_equal(life.step(cells, first + second, **game), expected)
    assert (simulation.generation, simulation.population) == (first + second, expected.sum())


@pytest.mark.parametrize("backend", ["python", "sparse", "cython"])
def test_backends_that_skip_empty_space_fill_it_under_b0(backend):
    assert life.step(np.zeros((5, 5)), rule="B0/S", backend=need_backend(backend)).all()


@pytest.mark.parametrize("backend", ["numpy", *KERNELS, "numba", "jax", "opencl"])
def test_the_r_pentomino_has_116_cells_at_1103(backend):
    start = life.read("r-pentomino", (600, 600))
    assert life.step(start, 1103, backend=need_backend(backend)).population == 116


@pytest.mark.parametrize(
    ("rule", "boundary"),
    [("B3/S23", "dead"), ("B3/S23", "torus"), ("B2/S", "torus"), ("B3678/S34678", "dead")],
)
def test_golly_agrees_cell_for_cell(rule, boundary):
    need_program("bgolly")
    for width, height in [(1, 1), (2, 5), (7, 1), (65, 33), (240, 50)]:
        start, game = life.soup(width, height, 0.4, 2), {"rule": rule, "boundary": boundary}
        expected = life.step(start, 25, backend=Golly, **game)
        for backend in CORE:
            assert np.array_equal(
                life.step(start, 25, backend=need_backend(backend), **game), expected
            )


@pytest.mark.parametrize("boundary", ["dead", "torus"])
def test_numpy_allocates_no_arrays_while_it_advances(boundary):
    simulation = life.Simulation(life.soup(300, 20000, seed=1), boundary=boundary, backend="numpy")
    tracemalloc.start()
    simulation.advance(3)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 15000  # less than one column; what remains is the slices' own headers


@pytest.mark.parametrize("boundary", ["dead", "torus"])
def test_opencl_is_correct_with_the_tile_size_for_gpus(monkeypatch, boundary):
    need_backend("opencl")
    from life_backends._backends import opencl

    monkeypatch.setattr(opencl, "ON_CPU", opencl.ON_GPU)
    monkeypatch.setattr(opencl, "_kernels", opencl.cache(opencl.Kernels))
    for size in [(1, 1), (33, 17), (1100, 70)]:
        cells = life.soup(*size, seed=1).to_array()
        actual = life.step(cells, 19, boundary=boundary, backend="opencl")
        assert np.array_equal(actual, expected_after(cells, 19, Game(life.Rule("Life"), boundary)))


def test_opencl_names_its_device_and_refuses_what_it_cannot_hold():
    need_module("pyopencl")
    device = as_json("run -b opencl:0 -g 1")["description"]
    assert device in command("run -b opencl -g 1").stdout
    assert device in command("run -b opencl:nonesuch", status=2).stderr
    assert f"{device} has room for" in command("run -b opencl --size 1000000", status=2).stderr


def test_only_auto_switches_to_numpy_for_a_narrow_tall_grid():
    cells = np.zeros((1 << 18, 8), np.uint8)
    chosen = [
        life.Simulation(cells, backend=name).backend for name in ("auto", need_backend("cython"))
    ]
    assert chosen == ["numpy", "cython"]
    assert life.Simulation(cells[1:]).backend == "cython"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("numpy:fast", "takes no option; leave out ':fast'"),
        ("cython:nonesuch", "there is no kernel 'nonesuch'; choose .*portable"),
        ("mine.py", "as in mine.py:step"),
        ("./mine", "write exec:./mine"),
        ("nonesuch", "unknown backend 'nonesuch'; choose auto, python"),
    ],
)
def test_a_wrong_backend_name_says_what_to_write(name, cause):
    need_backend("cython")
    with pytest.raises(life.LifeError, match=cause):
        life.Simulation([[1]], backend=name)


@pytest.mark.parametrize("generations", [1, 20, 200])
@pytest.mark.parametrize("shape", [(40, 40), (300, 1100)])
@pytest.mark.parametrize("backend", ["numpy", "cython"])
def test_each_way_of_stepping_an_array_refuses_a_cell_of_2(backend, shape, generations):
    cells = np.zeros(shape, np.uint8)
    cells[7, 9] = 2
    with pytest.raises(life.LifeError, match="row 7, column 9 holds 2"):
        life.step(cells, generations, backend=need_backend(backend))


def test_a_missing_extra_says_what_to_install(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['numba'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert ".[numba]" in command("run -b numba", status=2).stderr
