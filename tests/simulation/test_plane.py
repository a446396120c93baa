"""Runs on the infinite plane: how they end, which backend "auto" picks, and memory limits."""

import itertools
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import grids
from support import as_json, command, need_backend

import life_backends as life
from life_backends._backends import registry
from life_backends._core.reference import next_on_plane
from life_backends._simulation.state import Stepper

CONWAY = life.Rule("Life")


def reference_ending(cells, limit, until):
    """Return a run's ending and final live cells, found by keeping every generation."""
    live, seen = frozenset((x, y) for y, x in np.argwhere(cells).tolist()), {}
    for generation in itertools.count():
        if until != "limit" and not live:
            return ("extinct", generation, None), live
        if until != "limit" and seen.get(live) == generation - 1:
            return ("stable", generation, None), live
        if until == "cycle" and live in seen:
            return ("cycle", generation, generation - seen[live]), live
        if generation == limit:
            return ("limit", generation, None), live
        seen[live], live = generation, frozenset(next_on_plane(live, CONWAY))


def ending(outcome):
    return outcome.reason, outcome.generation, outcome.period


def on_plane(start, backend="auto"):
    return life.Simulation(start, boundary="plane", backend=need_backend(backend))


def live_cells(simulation):
    left, top, _, _ = simulation.box or (0, 0, 0, 0)
    return {(left + x, top + y) for y, x in np.argwhere(simulation.to_array()).tolist()}


@pytest.mark.parametrize(
    ("backend", "min_sparse_span"),
    [("numpy", 999), ("cython", 0), ("hashlife", 0), ("hashlife", 999)],
)
@settings(max_examples=40)
@given(grids(6, 6), st.integers(0, 150), st.sampled_from(["cycle", "cycle", "stable", "limit"]))
def test_endings_on_the_plane_match_the_reference(backend, min_sparse_span, cells, limit, until):
    (_, end, _), _ = reference_ending(cells, limit, until)
    with pytest.MonkeyPatch.context() as patch:
        # With 0, even these short runs sample their generations as a very long run would.
        patch.setattr("life_backends._simulation.cycles.MIN_SPARSE_SPAN", min_sparse_span)
        for limit in {limit, end, max(end - 1, 0)}:  # noqa: B020
            expected, live = reference_ending(cells, limit, until)
            simulation = on_plane(cells, backend)
            assert ending(simulation.run(limit, until)) == expected
            assert live_cells(simulation) == live


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("glider", ("limit", 2**40, None)),
        ("gosper-gun", ("limit", 2**40, None)),
        ("pentadecathlon", ("cycle", 15, 15)),
        ("diehard", ("extinct", 130, None)),
    ],
)
def test_until_cycle_finishes_a_very_long_run(name, expected):
    need_backend("hashlife")
    assert ending(on_plane(name).run(2**40, "cycle")) == expected


def test_two_oscillators_have_their_combined_period():
    cells = np.zeros((20, 80), np.uint8)
    for index, name in enumerate(["pentadecathlon", "figure-eight"]):
        shape = life.read(name).to_array()
        cells[: len(shape), 40 * index :][:, : shape.shape[1]] = shape
    assert ending(on_plane(cells, "hashlife").run(10**15, "cycle")) == ("cycle", 120, 120)


@pytest.mark.parametrize(
    ("limit", "expected"), [(19_653, ("cycle", 19_320, 19_320)), (19_319, ("limit", 19_319, None))]
)
def test_a_long_period_that_falls_between_the_samples_is_found_at_the_limit(limit, expected):
    tumbler = life.parse("bo5bo$obo3bobo$o2bobo2bo$2bo3bo$2b2ob2o!")
    twin_bees = life.parse("17b2o$2o15bobo7b2o$2o17bo7b2o$17b3o4$17b3o$2o17bo$2o15bobo$17b2o!")
    simulation = on_plane([[0]], "hashlife")
    # The periods are 8, 14, 15 and 46, whose least common multiple is 19,320.
    # Generation 19,653 is therefore the same as generation 333, which is not sampled.
    for index, pattern in enumerate(["figure-eight", tumbler, "pentadecathlon", twin_bees]):
        simulation.place(pattern, (32 * index, 0))
    assert ending(simulation.run(limit, "cycle")) == expected


def clock_with_tick(seconds):
    """Return a fake clock that advances by `seconds` each time it is read."""
    return itertools.count(0, seconds).__next__


@pytest.mark.parametrize(
    ("start", "generations", "tick", "played_by"),
    [
        (life.soup(300, 300, seed=1), 2000, 0, ["cython"]),
        ("gosper-gun", 2**40, 0, ["hashlife"]),
        (life.soup(300, 300, seed=1), 10**5, 0.05, ["hashlife", "cython"]),
    ],
)
def test_auto_chooses_a_backend_from_the_workload_and_the_timings(
    start, generations, tick, played_by, monkeypatch
):
    stepper = partial(Stepper, clock=clock_with_tick(tick))
    reference, automatic = on_plane(start, "hashlife"), on_plane(start)
    reference.advance(generations)
    monkeypatch.setattr("life_backends._simulation.simulation.Stepper", stepper)
    assert automatic.record(generations, "limit").played_by == played_by
    assert (automatic.generation, automatic.digest) == (generations, reference.digest)


def test_a_long_run_without_the_compiled_backends_warns_once():
    script = """
import itertools, sys, time
sys.modules["life_backends._backends.cython._engine"] = None
sys.modules["life_backends._backends.hashlife._hashlife"] = None
time.perf_counter = itertools.count().__next__
import life_backends as life
life.Simulation(life.read("glider")).advance(int(sys.argv[1]))
"""
    short, long = (
        subprocess.run([sys.executable, "-c", script, count], capture_output=True, text=True).stderr
        for count in ("1", "20")
    )
    assert (short, long.count("from a wheel")) == ("", 1)


@pytest.mark.parametrize(
    "work",
    [
        lambda: life.identify("diehard"),
        lambda: life.census(1, seed="k_test"),
        lambda: life.sweep((8, 8), [0.5], 1),
        lambda: life.step(life.soups(2, 8, 8)),
    ],
    ids=["identify", "census", "sweep", "stack"],
)
def test_other_long_tasks_without_the_compiled_backends_warn(work, monkeypatch):
    monkeypatch.setattr(registry.threading, "Timer", timer := Mock())
    work()
    assert timer.called != registry.can_run("cython")
    monkeypatch.setattr(registry, "can_run", lambda name: False)
    work()
    timer.assert_called_with(3, registry.explain_slowness)


def test_auto_switches_to_hashlife_when_the_grid_outgrows_the_memory_limit():
    need_backend("hashlife")
    result = as_json("run r-pentomino --boundary plane -g 4000 --memory 1M")
    assert (result["played_by"], result["backend"], result["population"]) == (
        ["cython", "hashlife"],
        "hashlife",
        116,
    )
    assert (
        "(cython and hashlife, "
        in command("run r-pentomino --boundary plane -g 4000 --memory 1M").stdout
    )


def test_running_out_of_memory_suggests_hashlife_and_saves_the_progress():
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (700 << 20, 700 << 20))

    options = "--boundary plane -g 1e6 -o last.mc --checkpoint saved.rle --json -b"
    done = command(
        "run r-pentomino", options, need_backend("cython"), status=2, preexec_fn=limit_memory
    )
    assert "hashlife" in done.stderr
    saved = life.read("last.mc")
    assert (1103 < saved.generation < 10**6, saved.boundary) == (True, "plane")
    whole = as_json("run r-pentomino --boundary plane -g 1e6")
    assert as_json("run saved.rle")["digest"] == whole["digest"]


def test_output_covers_the_bounding_box_of_the_live_cells():
    result = as_json("run glider --boundary plane -g 400 -o last.txt -o last.npy")
    assert [result[key] for key in ("left", "top", "width", "height")] == [100, 100, 3, 3]
    assert Path("last.txt").read_text() == ".*.\n..*\n***\n"
    assert np.load("last.npy").shape == (3, 3)
    simulation = life.Simulation(life.read("diehard"), boundary="plane")
    assert (simulation.run().generation, simulation.to_array().shape) == (130, (0, 0))


def test_a_soup_and_an_array_start_at_the_origin():
    result = as_json("run --size 9x7 --density 1 --boundary plane -g 0")
    assert [result[key] for key in ("left", "top", "width", "height")] == [0, 0, 9, 7]
    assert life.step([[1, 1, 1]], boundary="plane").tolist() == [[1], [1], [1]]


def test_every_flag_prints_the_position_of_the_cells():
    lines = command("run glider --boundary plane -g 8 --every 4 --view grid").stdout.splitlines()
    assert lines[6:9] == ["Generation 4, population 5, 3x3 at 1,1", "+---+", "| * |"]
    need_backend("hashlife")
    assert (
        "too large to print"
        in command("run acorn --boundary plane -g 1e9 --every 1e9 --view live").stdout
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("glider --size 30", "no size"),
        ("glider --rule B03/S23", "B0"),
        ("glider --memory lots", "like 500M"),
        ("glider -g 1.5", "whole number"),
        ("glider -g 2^63", "generations"),
    ],
)
def test_invalid_flags_exit_with_an_explanation(arguments, cause):
    assert cause in command("run --boundary plane", arguments, status=2).stderr


@pytest.mark.parametrize("text", ["1000", "1_000", "1e3", "10^3", "0.1E4"])
def test_generations_flag_accepts_several_notations(text):
    assert as_json("run blinker -g", text)["generation"] == 1000
