"""Simulations in separate threads, copies, and forked children do not disturb each other."""

import copy
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import need_backend

import life_backends as life
from life_backends._backends.registry import BUILT_IN

BACKENDS = ["auto", *(name for name in BUILT_IN if name != "mpi")]  # test_mpi.py tests mpi
COPY_METHODS = [
    life.Simulation.copy,
    copy.copy,
    copy.deepcopy,
    lambda sim: pickle.loads(pickle.dumps(sim)),
]


@pytest.mark.parametrize("boundary", ["dead", "plane"])
@pytest.mark.parametrize("backend", BACKENDS)
def test_copies_are_independent_even_in_other_threads(backend, boundary):
    start = life.soup(24, 20, seed=3)
    original = life.Simulation(start, boundary=boundary, backend=need_backend(backend))
    original.advance(5)
    copies = [make(original) for make in COPY_METHODS]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(life.Simulation.run, copies, [10, 20, 30, 40]))
    for simulation, generation in zip([original, *copies], [5, 15, 25, 35, 45], strict=True):
        expected = life.step(start, generation, boundary=boundary, backend="numpy")
        assert simulation.generation == generation
        assert np.array_equal(simulation.to_array(), expected)


def test_a_copy_ends_correctly_after_the_original_has_advanced():
    original = life.Simulation(life.read("diehard"), backend="numpy")
    twin = original.copy()
    original.advance(200)
    assert twin.run(1000).generation == 130


@pytest.mark.parametrize("make", COPY_METHODS)
def test_a_copy_keeps_tracking_clipped_at(make):
    original = life.Simulation(life.read("glider", size=(11, 11)))
    early = make(original)
    original.advance(60)
    early.advance(60)
    assert early.clipped_at == make(original).clipped_at == original.clipped_at > 0


def test_a_backend_that_cannot_be_pickled_says_so():
    with pytest.raises(life.LifeError, match="cannot be pickled"):
        pickle.dumps(life.Simulation([[1]], backend=lambda cells: cells))


def output_of(script, **variables):
    command = [sys.executable, "-W", "ignore", "-c", script]
    return subprocess.check_output(command, text=True, timeout=120, env=os.environ | variables)


def test_numba_works_from_two_threads_with_its_workqueue_thread_pool():
    need_backend("numba")
    script = """
from concurrent.futures import ThreadPoolExecutor
import life_backends as life

def agrees(seed):
    start = life.soup(400, 400, seed=seed)
    return life.step(start, 200, backend="numba") == life.step(start, 200)

print(all(ThreadPoolExecutor(2).map(agrees, range(8))))
"""
    assert output_of(script, NUMBA_THREADING_LAYER="workqueue") == "True\n"


@pytest.mark.parametrize(
    ("backend", "expected"), [("numba", "3"), ("jax", "forked"), ("opencl", "forked")]
)
def test_a_backend_in_a_forked_child_works_or_raises_a_clear_error(backend, expected):
    script = f"""
import os, life_backends as life

inherited = life.Simulation(life.read("blinker"), backend={need_backend(backend)!r})
inherited.advance(1)
if not os.fork():
    for make in (lambda: inherited, lambda: life.Simulation(life.read("blinker"), backend={backend!r})):
        try:
            print(make().run(9).population, flush=True)
        except life.LifeError as error:
            print(error, flush=True)
    os._exit(0)
os.wait()
"""
    assert [expected in line for line in output_of(script).splitlines()] == [True, True]
