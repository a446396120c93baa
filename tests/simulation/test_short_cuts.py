"""The quick ways for small work give just what the usual way does."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from support import need_backend

import life_backends as life
from life_backends._backends.spec import choose
from life_backends._simulation import short_runs
from life_backends._simulation.sample_band import SampleBand
from life_backends._simulation.simulator import Simulator
from life_backends._spec.game import LIFE
from life_backends._spec.grid import grid_from
from life_backends._spec.oracle import expected_after
from life_backends._spec.snapshot import Snapshot

CELLS = life.soup(37, 21, seed=3).to_array()


@pytest.mark.parametrize("generations", [0, 1, 4, 5])
@pytest.mark.parametrize(
    "cells",
    [
        CELLS,
        CELLS.T,
        CELLS[::2, ::-1],
        *(CELLS.astype(kind) for kind in (bool, int, "int8", float)),
    ],
)
def test_step_takes_any_array_and_leaves_it_alone(cells, generations):
    before = cells.copy()
    after = life.step(cells, generations)
    assert np.array_equal(after, expected_after(before.astype(np.uint8), generations, LIFE))
    assert (after.dtype, np.shares_memory(after, cells)) == (np.uint8, False)
    assert np.array_equal(cells, before)


@pytest.mark.parametrize("kind", [np.uint8, int])
@pytest.mark.parametrize(("y", "x"), [(0, 0), (0, 9), (5, 0), (5, 9), (5, 36), (20, 9), (20, 36)])
def test_step_names_a_cell_that_is_neither_0_nor_1(y, x, kind):
    cells = CELLS.astype(kind)
    cells[y, x] = 255
    with pytest.raises(life.LifeError, match=f"row {y}, column {x} holds 255"):
        life.step(cells)


def test_a_pattern_advanced_a_generation_at_a_time_is_still_watched_at_the_edges():
    in_one, one_by_one = (life.Simulation(life.read("glider"), boundary="dead") for _ in range(2))
    in_one.advance(120)
    for _ in range(120):
        one_by_one.advance(1)
    assert one_by_one.clipped_at == in_one.clipped_at > 0


def state_of(cells):
    return Simulator(choose("numpy"), Snapshot(grid_from(cells))).state


def endings(start, generations, **game):
    for backend in (need_backend("cython"), "numpy"):
        simulation = life.Simulation(start, backend=backend, **game)
        simulation.advance(3)
        yield simulation.run(generations, "cycle"), simulation.to_array().tobytes()


@pytest.mark.parametrize("boundary", ["dead", "torus"])
@pytest.mark.parametrize("size", [(40, 40), (67, 20), (128, 12), (130, 130)])
def test_soups_end_where_they_do_on_numpy(size, boundary):
    for seed in range(4):
        quick, plain = endings(life.soup(*size, seed=seed), 3000, boundary=boundary)
        assert quick == plain


def test_a_clash_of_checksums_is_never_believed():
    def clash(colony, generations):
        colony.advance(9)
        return 9, 4

    traits = replace(choose("numpy").traits, advance_and_count=print, advance_to_repeat=clash)
    state = state_of(CELLS)
    state.spec = SimpleNamespace(traits=traits)
    assert short_runs.ShortRuns(state).run(100, "cycle") is None
    assert (state.generation, state.colony.to_array().tolist()) == (0, CELLS.tolist())


def test_a_cycle_beyond_one_call_is_found_the_usual_way(monkeypatch):
    monkeypatch.setattr(short_runs, "MOST_UPDATES", 20 * 256 * 32)
    quick, plain = endings(CELLS, 3000)
    assert quick == plain
    assert quick[0].generation > 23


@pytest.mark.parametrize("limit", [64, 74, 75, 76, 200])
@pytest.mark.parametrize("sampled", ["pentadecathlon", "block"])
def test_a_sample_band_never_hides_a_cycle(sampled, limit, monkeypatch):
    """The grid is tall enough for one, and its period of 30 begins when a fuse has burnt."""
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
