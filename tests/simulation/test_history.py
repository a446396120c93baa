"""`Simulation.history` and `Simulation.populations`."""

import numpy as np
import pytest
from support import CORE, KERNELS, cropped, need_backend

import life_backends as life


@pytest.mark.parametrize("backend", [*CORE, *KERNELS])
@pytest.mark.parametrize("boundary", ["dead", "torus"])
@pytest.mark.parametrize("size", [(1, 1), (9, 7), (64, 13), (200, 5), (1100, 3)])
def test_history_and_populations_match_step_on_a_grid(backend, boundary, size):
    start, game = life.soup(*size, seed=1), {"rule": "B36/S23", "boundary": boundary}
    frames = np.array([life.step(start, count, **game) for count in range(12)])
    simulation = life.Simulation(start, backend=need_backend(backend), **game)
    assert np.array_equal(simulation.history(5), frames[:6])
    assert simulation.populations(6).tolist() == frames[5:].sum(axis=(1, 2)).tolist()
    assert simulation.generation == 11
    assert np.array_equal(simulation.history(0), frames[11:])


@pytest.mark.parametrize("backend", ["auto", "numpy", "sparse", "hashlife"])
def test_frames_on_the_plane_cover_the_whole_run(backend):
    simulation = life.Simulation(life.read("glider"), backend=backend)
    frames = simulation.history(40)
    assert frames.shape == (41, 13, 13)
    assert np.array_equal(frames[40], np.roll(frames[0], (10, 10), axis=(0, 1)))
    assert np.array_equal(cropped(frames[40]), simulation.to_array())
    assert (simulation.generation, simulation.box.left) == (40, 10)


def test_populations_on_the_plane():
    populations = life.Simulation(life.read("r-pentomino")).populations(1103)
    assert (populations[:4].tolist(), populations[-1]) == ([5, 6, 7, 9], 116)


def test_history_of_a_pattern_that_dies():
    simulation = life.Simulation(life.read("diehard"))
    assert simulation.history(140).sum(axis=(1, 2))[129:131].tolist() == [2, 0]
    assert simulation.history(3).shape == (4, 0, 0)


def test_history_still_sets_clipped_at():
    recorded, advanced = (life.Simulation(life.make_start("glider", size=(9, 9))) for _ in range(2))
    recorded.history(40)
    advanced.advance(40)
    assert recorded.clipped_at == advanced.clipped_at
    assert advanced.clipped_at


@pytest.mark.parametrize("start", [life.read("glider"), np.ones((50, 50))])
@pytest.mark.parametrize("method", ["history", "populations"])
def test_a_record_too_large_for_memory_is_refused_before_advancing(start, method):
    simulation = life.Simulation(start)
    with pytest.raises(life.LifeError, match="ask for fewer"):
        getattr(simulation, method)(10**14)
    assert simulation.generation == 0


def test_a_refusal_says_how_much_memory_the_whole_record_needs(monkeypatch):
    monkeypatch.setattr("life_backends._system.resources.free_memory", lambda: 4 << 30)
    monkeypatch.setattr("life_backends._simulation.history.SECONDS_TO_ESTIMATE", 60)
    with pytest.raises(life.LifeError, match=r"at least 2503x2503, needs 58\.4 GiB"):
        life.Simulation("glider").history(10**4)


def test_history_on_the_plane_needs_little_more_memory_than_its_result(monkeypatch):
    monkeypatch.setattr("life_backends._system.resources.free_memory", lambda: 40 << 20)
    frames = life.Simulation("glider").history(800)
    assert frames.shape == (801, 203, 203)
    assert (frames.sum(axis=(1, 2)) == 5).all()
    assert np.array_equal(frames[800], np.roll(frames[0], (200, 200), axis=(0, 1)))
