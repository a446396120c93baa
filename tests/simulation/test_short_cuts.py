"""The quick ways for small work give just what the usual way does, and are really taken."""

import numpy as np
import pytest
from support import need_backend

import life_backends as life
from life_backends._backends.spec import choose_backend
from life_backends._core.game import LIFE
from life_backends._core.grid import grid_from
from life_backends._core.oracle import expected_after
from life_backends._core.snapshot import Snapshot
from life_backends._simulation.cycle_search import SampleBand
from life_backends._simulation.state import State, Stepper

CELLS = life.soup(37, 21, seed=3).to_array()


@pytest.mark.parametrize("generations", [0, 1, 4, 5, 300])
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
    return State.load(Snapshot(grid_from(cells)), choose_backend("numpy"))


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


def forbid(monkeypatch, owner, name):
    need_backend("cython")
    monkeypatch.setattr(owner, name, lambda *given: pytest.fail(f"{name} was called"))


@pytest.mark.parametrize("generations", [1, 4, 5, 20, np.int64(1), np.uint8(5)])
def test_step_makes_no_colony_for_a_small_array(monkeypatch, generations):
    forbid(monkeypatch, State, "load")
    for cells in (CELLS, CELLS.astype(int)):
        assert life.step(cells, generations).dtype == np.uint8


def test_a_short_run_is_not_paced(monkeypatch):
    forbid(monkeypatch, Stepper, "advance_chunk")
    simulation = life.Simulation(life.soup(64, 64, seed=1), boundary="torus")
    simulation.advance(np.int32(3))
    reasons = [simulation.run(20, until).reason for until in ("limit", "stable", "cycle")]
    assert (reasons, simulation.run(10**5, "cycle").reason) == (["limit"] * 3, "cycle")


def test_a_large_soup_is_not_swept_for_a_cycle(monkeypatch):
    simulation, played = life.Simulation(life.soup(1024, 1024, seed=1)), []
    monkeypatch.setattr(
        choose_backend(need_backend("cython")).backend, "first_repeat", lambda *given: None
    )
    monkeypatch.setattr(State, "copy", lambda state: played.append(state))
    assert (simulation.run(256, "cycle").reason, played) == ("limit", [])


def test_cells_that_are_read_one_by_one_are_unpacked_once(monkeypatch):
    simulation = life.Simulation(CELLS)
    assert simulation[0, 0] == CELLS[0, 0]
    forbid(monkeypatch, State, "snapshot")
    assert [simulation[5, x] for x in range(37)] == CELLS[5].tolist()


def test_a_clash_of_checksums_is_never_believed(monkeypatch):
    def clash(colony, generations):
        colony.advance(9)
        return 9, 4

    monkeypatch.setattr(choose_backend(need_backend("cython")).backend, "advance_to_repeat", clash)
    quick, plain = endings(CELLS, 3000)
    assert quick == plain


def test_a_cycle_beyond_one_call_is_found_the_usual_way(monkeypatch):
    need_backend("cython")
    monkeypatch.setattr("life_backends._backends.cython.MAX_UPDATES_AT_ONCE", 20 * 256 * 32)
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
