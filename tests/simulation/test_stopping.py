"""A run ends at exactly the right generation, whatever the backend, timing or observers."""

import itertools
import signal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import boundaries, grids, rules
from support import CORE, EVERYTHING, grid, need_backend

import life_backends as life
from life_backends._backends.spec import choose_backend
from life_backends._core.game import Game
from life_backends._core.grid import grid_from
from life_backends._core.oracle import expected_after
from life_backends._core.snapshot import Goal, Snapshot
from life_backends._simulation import pacing
from life_backends._simulation.output import observers
from life_backends._simulation.run import Run
from life_backends._simulation.state import State, Stepper
from life_backends._system.interrupts import CtrlC


def reference_ending(cells, rule, boundary, limit, until):
    """Return a run's ending and final cells, found the simple way, by keeping every grid."""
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
        cells = expected_after(cells, 1, Game(rule, boundary))


def ending(outcome):
    return outcome.reason, outcome.generation, outcome.period


untils = st.sampled_from(["cycle", "stable", "limit"])


@pytest.mark.parametrize("backend", CORE)
@settings(max_examples=150 if EVERYTHING else 50)
@given(grids(9, 9), rules, boundaries, st.integers(0, 400), untils)
def test_endings_match_the_reference(backend, cells, rule, boundary, limit, until):
    expected, last = reference_ending(cells, rule, boundary, limit, until)
    # Also with the limit on and just before the ending, where an overshoot would show.
    for limit in {limit, expected[1], max(expected[1] - 1, 0)}:  # noqa: B020
        expected, last = reference_ending(cells, rule, boundary, limit, until)
        simulation = life.Simulation(
            cells, rule=rule, boundary=boundary, backend=need_backend(backend)
        )
        outcome = simulation.run(limit, until)
        assert ending(outcome) == expected
        assert np.array_equal(simulation.to_array(), last)
        assert (simulation.generation, outcome.population) == (expected[1], last.sum())


def state_of(cells, boundary="dead", backend="auto"):
    return State.load(Snapshot(grid_from(cells), Game(boundary=boundary)), choose_backend(backend))


class RecordingObserver(observers.Observer):
    """Asks to see every `gap`th generation, and lists the generations that it is shown."""

    def __init__(self, gap):
        self.gap, self.seen = gap, []

    def observe(self, run):
        self.seen.append(run.state.generation)
        return run.state.generation + self.gap


@given(grids(12, 12), boundaries, untils, st.sampled_from([1, 2, 7, 40, 150]))
def test_an_observer_never_sees_past_the_end(cells, boundary, until, gap):
    expected, _ = reference_ending(cells, life.Rule("Life"), boundary, 500, until)
    observer = RecordingObserver(gap)
    run, _ = observers.run_with_observers(
        state_of(cells, boundary), Goal(500, until), Stepper(), [observer]
    )
    assert ending(run.outcome()) == expected
    assert observer.seen == [*range(0, expected[1], gap), expected[1]]


@pytest.mark.parametrize("seed", range(12))
def test_bisecting_from_a_replay_point_finds_the_same_ending(monkeypatch, seed):
    monkeypatch.setattr(pacing, "REPLAY_POINT_SECONDS", 0)
    monkeypatch.setattr(pacing, "WORK_PER_CHECK", 0)
    cells = life.soup(16, 14, seed=seed).to_array()
    for until in ("stable", "cycle"):
        expected, _ = reference_ending(cells, life.Rule("Life"), "dead", 900, until)
        assert ending(life.Simulation(cells, backend="numpy").run(900, until)) == expected


def fake_clock(ticks):
    """Return a clock that advances by each of `ticks` in turn, and then repeats them."""
    return itertools.accumulate(itertools.cycle(ticks)).__next__


ticks = st.lists(st.sampled_from([0, 1e-6, 0.01, 0.3, 5]), min_size=1, max_size=7)


@given(grids(14, 14), boundaries, untils, ticks)
def test_timing_never_changes_the_ending(cells, boundary, until, ticks):
    expected, last = reference_ending(cells, life.Rule("Life"), boundary, 500, until)
    run = Run(state_of(cells, boundary), Goal(500, until), Stepper(clock=fake_clock(ticks)))
    assert ending(run.finish()) == expected
    assert np.array_equal(run.state.colony.to_array(), last)


@pytest.mark.parametrize(("tick", "chunks"), [(0, [1, 4, 16, 64, 15]), (0.1, [1] * 100)])
def test_chunks_grow_only_while_calls_are_quick(tick, chunks):
    state, seen = state_of([[1, 1, 1]], backend="numpy"), [0]
    Stepper(CtrlC(), lambda: seen.append(state.generation), fake_clock([tick])).advance_to(
        state, 100
    )
    assert np.diff(seen).tolist() == chunks


def test_ctrl_c_stops_the_run_after_the_current_chunk():
    readings = itertools.count()

    def clock():
        if next(readings) == 10:  # each chunk reads the clock four times, so this ends the third
            signal.raise_signal(signal.SIGINT)
        return 0

    state = state_of([[1, 1, 1]], backend="numpy")
    with CtrlC() as ctrl_c:
        run, _ = observers.run_with_observers(
            state, Goal(1000, "limit"), Stepper(ctrl_c, clock=clock), []
        )
    assert ending(run.outcome()) == ("interrupted", 1 + 4 + 16, None)


GLIDER = grid(".*.", "..*", "***")


@pytest.mark.parametrize("backend", ["numpy", "cython", "opencl"])
def test_a_long_period_is_found_long_before_a_distant_limit(backend):
    cells = np.pad(GLIDER, ((0, 34), (0, 38)))
    simulation = life.Simulation(cells, boundary="torus", backend=need_backend(backend))
    assert ending(simulation.run(10**12, "cycle")) == ("cycle", 4 * 37 * 41, 4 * 37 * 41)


def test_a_fingerprint_collision_is_not_reported_as_a_cycle(monkeypatch):
    monkeypatch.setattr(life.Backend, "fingerprint", lambda self: 0)
    simulation = life.Simulation(np.pad(GLIDER, (0, 3)), boundary="torus", backend="numpy")
    assert ending(simulation.run(99, "cycle")) == ("cycle", 24, 24)


@pytest.mark.parametrize("seed", [10, *range(20, 40)])
@pytest.mark.parametrize("gap", [57, 16])
def test_fingerprint_collisions_do_not_move_the_ending(monkeypatch, seed, gap):
    monkeypatch.setattr(life.Backend, "fingerprint", lambda self: self.population())
    cells = life.soup(8, 8, 0.4, seed).to_array()
    expected, last = reference_ending(cells, life.Rule("Life"), "dead", 300, "cycle")
    state = state_of(cells, backend="numpy")
    run, _ = observers.run_with_observers(
        state, Goal(300, "cycle"), Stepper(), [RecordingObserver(gap)]
    )
    assert (ending(run.outcome()), run.outcome().population) == (expected, last.sum())


def test_a_second_run_counts_from_where_it_begins():
    simulation = life.Simulation(life.read("blinker"))
    simulation.advance(5)
    assert ending(simulation.run(50, "cycle")) == ("cycle", 7, 2)
    assert ending(simulation.run(50)) == ("limit", 57, None)
