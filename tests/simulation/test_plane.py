"""Runs on the endless plane: how they end, what `auto` plays them on, and when there is no room."""

import itertools
import resource
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import grids
from support import as_json, command, need_backend

import life_backends as life
from life_backends._backends.spec import choose_backend
from life_backends._core.plane import points_of
from life_backends._core.reference import next_on_plane
from life_backends._core.snapshot import Goal
from life_backends._simulation import endings, slowness
from life_backends._simulation.run import Run
from life_backends._simulation.start import snapshot_of
from life_backends._simulation.state import State, Stepper

CONWAY = life.Rule("Life")


def by_definition(cells, limit, until):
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
    start = life.read(start) if isinstance(start, str) else start
    return State.load(snapshot_of(start, boundary="plane"), choose_backend(need_backend(backend)))


def play(state, generations, until, **options):
    return Run(state, Goal(generations, until), Stepper(**options)).finish()


@pytest.mark.parametrize(
    ("backend", "far"), [("numpy", 999), ("cython", 0), ("hashlife", 0), ("hashlife", 999)]
)
@settings(max_examples=40)
@given(grids(6, 6), st.integers(0, 150), st.sampled_from(["cycle", "cycle", "stable", "limit"]))
def test_endings_against_the_definition(backend, far, cells, limit, until):
    (_, end, _), _ = by_definition(cells, limit, until)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(endings, "FAR", far)  # so that both ways to find a cycle are tried
        for limit in {limit, end, max(end - 1, 0)}:  # noqa: B020
            expected, live = by_definition(cells, limit, until)
            state = on_plane(cells, backend)
            assert ending(play(state, limit, until)) == expected
            assert points_of(state.quadtree()) == live


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("glider", ("limit", 2**40, None)),
        ("gosper-gun", ("limit", 2**40, None)),
        ("pentadecathlon", ("cycle", 15, 15)),
        ("diehard", ("extinct", 130, None)),
    ],
)
def test_a_cycle_is_looked_for_in_a_very_long_run(name, expected):
    need_backend("hashlife")
    assert ending(play(on_plane(name), 2**40, "cycle")) == expected


def test_a_long_period_that_stays_in_its_place():
    cells = np.zeros((20, 80), np.uint8)
    for index, name in enumerate(["pentadecathlon", "figure-eight"]):
        shape = life.read(name).to_array()
        cells[: len(shape), 40 * index :][:, : shape.shape[1]] = shape
    assert ending(play(on_plane(cells, "hashlife"), 10**15, "cycle")) == ("cycle", 120, 120)


def ticking(seconds):
    return itertools.count(0, seconds).__next__


@pytest.mark.parametrize(
    ("start", "generations", "tick", "played_by"),
    [
        (life.soup(300, 300, seed=1), 2000, 0, ["cython"]),
        ("gosper-gun", 2**40, 0, ["hashlife"]),
        (life.soup(300, 300, seed=1), 10**5, 0.05, ["hashlife", "cython"]),
    ],
)
def test_auto_chooses_by_the_work_and_by_how_it_goes(start, generations, tick, played_by):
    right = on_plane(start, "hashlife")
    automatic = on_plane(start)
    outcome = play(automatic, generations, "limit", clock=ticking(tick))
    assert outcome == play(right, generations, "limit")
    assert list(automatic.chooser.played_by) == played_by
    assert automatic.quadtree().digest == right.quadtree().digest


def test_a_long_run_without_the_engines_says_why_it_is_slow():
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
def test_and_so_does_any_other_long_work(work, monkeypatch):
    monkeypatch.setattr(slowness.threading, "Timer", timer := Mock())
    work()
    assert timer.called != slowness.can_run("cython")
    monkeypatch.setattr(slowness, "can_run", lambda name: False)
    work()
    timer.assert_called_with(3, slowness.explain_slowness)


def test_auto_leaves_a_grid_that_outgrows_its_memory():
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


def test_a_grid_that_would_not_fit_names_hashlife_and_what_was_played_is_saved():
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (700 << 20, 700 << 20))

    options = "--boundary plane -g 1e6 -o last.mc --checkpoint saved.rle --json -b"
    done = command("run r-pentomino", options, need_backend("cython"), status=2, preexec_fn=cap)
    assert "hashlife" in done.stderr
    saved = life.read("last.mc")
    assert (1103 < saved.generation < 10**6, saved.boundary) == (True, "plane")
    whole = as_json("run r-pentomino --boundary plane -g 1e6")
    assert as_json("run saved.rle")["digest"] == whole["digest"]


def test_the_grid_is_the_live_cells_rectangle():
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


def test_every_prints_where_the_cells_are():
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
def test_bad_input(arguments, cause):
    assert cause in command("run --boundary plane", arguments, status=2).stderr


@pytest.mark.parametrize("text", ["1000", "1_000", "1e3", "10^3", "0.1E4"])
def test_ways_to_write_a_number_of_generations(text):
    assert as_json("run blinker -g", text)["generation"] == 1000
