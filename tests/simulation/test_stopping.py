"""A run ends at exactly the right generation, whatever the backend and however it is watched."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import boundaries, grids, rules
from support import CORE, grid, need_backend

import life_backends as life
from life_backends._simulation import observers, run
from life_backends._spec.oracle import expected_after


def by_definition(cells, rule, boundary, limit, until):
    """Keeps every grid, as the product must not."""
    seen = {}
    for generation in range(limit + 1):
        earlier = seen.get(cells.tobytes())
        if until != "limit" and not cells.any() and 0 not in rule.birth:
            return ("extinct", generation, None), cells
        if until != "limit" and earlier == generation - 1:
            return ("stable", generation, None), cells
        if until == "cycle" and earlier is not None:
            return ("cycle", generation, generation - earlier), cells
        if generation == limit:
            return ("limit", generation, None), cells
        seen[cells.tobytes()] = generation
        cells = expected_after(cells, 1, rule, boundary)


def ending(outcome):
    return outcome.reason, outcome.generation, outcome.period


untils = st.sampled_from(["cycle", "stable", "limit"])


@pytest.mark.parametrize("backend", CORE)
@settings(max_examples=150)
@given(grids(9, 9), rules, boundaries, st.integers(0, 400), untils)
def test_against_the_definition(backend, cells, rule, boundary, limit, until):
    expected, last = by_definition(cells, rule, boundary, limit, until)
    # Also with the limit on and just before the ending, where an overshoot would show.
    for limit in {limit, expected[1], max(expected[1] - 1, 0)}:  # noqa: B020
        expected, last = by_definition(cells, rule, boundary, limit, until)
        simulation = life.Simulation(
            cells, rule=rule, boundary=boundary, backend=need_backend(backend)
        )
        outcome = simulation.run(limit, until)
        assert ending(outcome) == expected
        assert np.array_equal(simulation.to_array(), last)
        assert (simulation.generation, outcome.population) == (expected[1], last.sum())


class Witness(observers.Observer):
    def __init__(self, gap):
        self.gap, self.seen = gap, []

    def look(self, run):
        self.seen.append(run.state.generation)
        return run.state.generation + self.gap


@given(grids(12, 12), boundaries, untils, st.sampled_from([1, 2, 7, 40, 150]))
def test_an_observer_never_sees_past_the_end(cells, boundary, until, gap):
    expected, _ = by_definition(cells, life.Rule("Life"), boundary, 500, until)
    playing = life.Simulation(cells, boundary=boundary)._begin(500, until, gap)
    observers.play(playing, [witness := Witness(gap)])
    assert ending(playing.outcome()) == expected
    assert witness.seen == [*range(0, expected[1], gap), expected[1]]


@pytest.mark.parametrize("seed", range(12))
def test_replaying_from_a_later_copy(monkeypatch, seed):
    monkeypatch.setattr(run, "REPLAY_POINT_SECONDS", 0)
    monkeypatch.setattr(run, "WORK_PER_CHECK", 0)
    cells = life.soup(16, 14, seed=seed).to_array()
    for until in ("stable", "cycle"):
        expected, _ = by_definition(cells, life.Rule("Life"), "dead", 900, until)
        assert ending(life.Simulation(cells).run(900, until)) == expected


GLIDER = grid(".*.", "..*", "***")


@pytest.mark.parametrize("backend", ["numpy", "cython", "opencl"])
def test_a_long_period_with_a_limit_far_beyond_it(backend):
    cells = np.pad(GLIDER, ((0, 34), (0, 38)))
    simulation = life.Simulation(cells, boundary="torus", backend=need_backend(backend))
    assert ending(simulation.run(10**12, "cycle")) == ("cycle", 4 * 37 * 41, 4 * 37 * 41)


def test_clashing_fingerprints_are_never_believed(monkeypatch):
    monkeypatch.setattr(life.Backend, "fingerprint", lambda self: 0)
    simulation = life.Simulation(np.pad(GLIDER, (0, 3)), boundary="torus", backend="numpy")
    assert ending(simulation.run(99, "cycle")) == ("cycle", 24, 24)


def test_a_second_run_counts_from_where_it_begins():
    simulation = life.Simulation(life.read("blinker"))
    simulation.advance(5)
    assert ending(simulation.run(50, "cycle")) == ("cycle", 7, 2)
    assert ending(simulation.run(50)) == ("limit", 57, None)
