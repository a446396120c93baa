"""The shortcuts for small work are taken, and give the same results as the general code."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import need_backend

import life_backends as life
from life_backends._backends.spec import choose_backend
from life_backends._core.game import LIFE
from life_backends._core.grid import grid_from
from life_backends._core.oracle import expected_after
from life_backends._core.snapshot import Snapshot
from life_backends._simulation.cycles import SampleBand
from life_backends._simulation.state import State, Stepper

CELLS = life.soup(37, 21, seed=3).to_array()


@pytest.mark.parametrize("backend", ["auto", "numpy"])
@pytest.mark.parametrize("generations", [0, 1, 5, 300])
@pytest.mark.parametrize(
    "cells",
    [
        CELLS,
        CELLS.T,
        CELLS[::2, ::-1],
        *(CELLS.astype(dtype) for dtype in (bool, int, "int8", float)),
    ],
)
def test_step_accepts_any_dtype_and_layout_and_does_not_change_the_argument(
    cells, generations, backend
):
    before = cells.copy()
    after = life.step(cells, generations, backend=backend)
    assert np.array_equal(after, expected_after(before.astype(np.uint8), generations, LIFE))
    assert (after.dtype, np.shares_memory(after, cells)) == (np.uint8, False)
    assert np.array_equal(cells, before)
    assert after.flags.c_contiguous


@pytest.mark.parametrize(
    ("backend", "dtype"), [("auto", np.uint8), ("numpy", np.uint8), ("auto", int)]
)
@pytest.mark.parametrize(("y", "x"), [(0, 0), (0, 9), (5, 0), (5, 9), (5, 36), (20, 9), (20, 36)])
def test_step_names_a_cell_that_is_neither_0_nor_1(y, x, backend, dtype):
    cells = CELLS.astype(dtype)
    cells[y, x] = 255
    with pytest.raises(life.LifeError, match=f"row {y}, column {x} holds 255"):
        life.step(cells, backend=backend)


def test_advancing_one_generation_at_a_time_still_sets_clipped_at():
    in_one, one_by_one = (life.Simulation(life.read("glider"), boundary="dead") for _ in range(2))
    in_one.advance(120)
    for _ in range(120):
        one_by_one.advance(1)
    assert one_by_one.clipped_at == in_one.clipped_at > 0


def state_of(cells):
    return State.load(Snapshot(grid_from(cells)), choose_backend("numpy"))


def endings(start, generations, **game):
    """Yield the outcome and final cells of a run until a cycle, on cython and then on numpy."""
    for backend in (need_backend("cython"), "numpy"):
        simulation = life.Simulation(start, backend=backend, **game)
        simulation.advance(3)
        yield simulation.run(generations, "cycle"), simulation.to_array().tobytes()


@pytest.mark.parametrize("boundary", ["dead", "torus"])
@pytest.mark.parametrize("size", [(40, 40), (67, 20), (128, 12), (130, 130)])
def test_the_cycle_search_in_the_engine_agrees_with_numpy(size, boundary):
    for seed in range(4):
        on_cython, on_numpy = endings(life.soup(*size, seed=seed), 3000, boundary=boundary)
        assert on_cython == on_numpy


def forbid(monkeypatch, owner, name):
    """Make the test fail if the method `owner.name` is called."""
    need_backend("cython")
    monkeypatch.setattr(owner, name, lambda *given: pytest.fail(f"{name} was called"))


@pytest.mark.parametrize("generations", [1, 4, 5, 20, np.int64(1), np.uint8(5)])
def test_step_does_not_load_a_small_array_into_a_backend(monkeypatch, generations):
    forbid(monkeypatch, State, "load")
    for cells in (CELLS, CELLS.astype(int), CELLS.tolist()):
        for backend in ("auto", "numpy"):
            assert life.step(cells, generations, backend=backend).dtype == np.uint8


def test_stepping_an_array_imports_few_modules():
    script = """
import sys, numpy as np, life_backends as life

for backend in ("auto", "numpy", "python"):
    life.step(np.ones((4, 4), np.uint8), backend=backend)
    life.step(np.ones((4, 4)), 100, rule="B36/S23", boundary="torus", backend=backend)
print(*(name for name in sys.modules if name.startswith("life_backends")))
"""
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert 10 < len(modules) <= 35
    unwanted = ("._formats", ".output", ".simulation")
    assert [name for name in modules if any(part in name for part in unwanted)] == []


def test_step_uses_the_advance_method_of_a_subclass_of_a_built_in_backend():
    numpy_backend = choose_backend("numpy").backend
    frozen = type("Frozen", (numpy_backend,), {"advance": lambda *_: None})
    Path("frozen.py").write_text(f"""
import {numpy_backend.__module__} as built_in

class Frozen(built_in.{numpy_backend.__name__}):
    def advance(self, generations):
        pass
""")
    for backend in (frozen, "frozen.py:Frozen"):
        assert np.array_equal(life.step(CELLS, backend=backend), CELLS)


def test_a_short_run_is_not_split_into_timed_calls(monkeypatch):
    forbid(monkeypatch, Stepper, "advance_chunk")
    simulation = life.Simulation(life.soup(64, 64, seed=1), boundary="torus")
    simulation.advance(np.int32(3))
    reasons = [simulation.run(20, until).reason for until in ("limit", "stable", "cycle")]
    assert (reasons, simulation.run(10**5, "cycle").reason) == (["limit"] * 3, "cycle")


def test_a_large_soup_is_not_copied_to_rule_out_a_cycle(monkeypatch):
    simulation, copies = life.Simulation(life.soup(1024, 1024, seed=1)), []
    monkeypatch.setattr(
        choose_backend(need_backend("cython")).backend, "first_repeat", lambda *given: None
    )
    monkeypatch.setattr(State, "copy", lambda state: copies.append(state))
    assert (simulation.run(256, "cycle").reason, copies) == ("limit", [])


def test_reading_cells_one_by_one_unpacks_them_once(monkeypatch):
    simulation = life.Simulation(CELLS)
    assert simulation[0, 0] == CELLS[0, 0]
    forbid(monkeypatch, State, "snapshot")
    assert [simulation[5, x] for x in range(37)] == CELLS[5].tolist()


def test_a_checksum_collision_is_not_reported_as_a_cycle(monkeypatch):
    def collide(colony, generations):
        colony.advance(9)
        return 9, 4

    monkeypatch.setattr(
        choose_backend(need_backend("cython")).backend, "advance_to_repeat", collide
    )
    on_cython, on_numpy = endings(CELLS, 3000)
    assert on_cython == on_numpy


def test_a_cycle_beyond_one_engine_call_is_still_found(monkeypatch):
    need_backend("cython")
    monkeypatch.setattr("life_backends._backends.cython.MAX_SHORT_RUN_UPDATES", 20 * 256 * 32)
    on_cython, on_numpy = endings(CELLS, 3000)
    assert on_cython == on_numpy
    assert on_cython[0].generation > 23


@pytest.mark.parametrize("limit", [64, 74, 75, 76, 200])
@pytest.mark.parametrize("sampled", ["pentadecathlon", "block"])
def test_a_sample_band_never_hides_a_cycle(sampled, limit, monkeypatch):
    """The grid is tall enough to get a band, and has period 30 once the diagonal line is gone."""
    cells = np.zeros((900, 107), np.uint8)
    cells[420:480, :60] = life.read(sampled, (60, 60))
    cells[:60, :60] = life.read("blinker", (60, 60))
    cells[100:160, :60] = life.read("pentadecathlon", (60, 60))
    cells[range(700, 790), range(10, 100)] = 1
    start = life.Simulation(cells, backend="numpy")
    assert SampleBand.of(state_of(cells), 40)
    with_band = start.run(limit, "cycle")
    monkeypatch.setattr(SampleBand, "of", lambda state, stride: None)
    assert with_band == life.Simulation(cells, backend="numpy").run(limit, "cycle")
    assert with_band.reason == ("limit" if limit < 75 else "cycle")
