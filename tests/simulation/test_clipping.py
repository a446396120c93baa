"""`clipped_at` is the first generation that a dead edge made different from the plane."""

import shlex
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import grids, rules
from support import (
    EVERYTHING,
    ROOT,
    as_json,
    command,
    need_backend,
    need_program,
    read_text,
    takes_long,
)

import life_backends as life
from life_backends._core.game import Game
from life_backends._core.oracle import expected_after


def reference_clipped_at(cells, rule, generations):
    """Return the first generation at which a cell outside the grid would be born, if any."""
    for generation in range(1, generations + 1):
        on_plane = expected_after(np.pad(cells, 1), 1, Game(rule))
        cells = on_plane[1:-1, 1:-1]
        if cells.sum() != on_plane.sum():
            return generation
    return None


@pytest.mark.parametrize("backend", ["numpy", "cython", "sparse", "hashlife"])
@settings(max_examples=120 if EVERYTHING else 40)
@given(
    grids(9, 9),
    rules.filter(lambda rule: 0 not in rule.birth),
    st.tuples(*[st.sampled_from([0, 1, 5, 30, 47, 75])] * 2),
    st.lists(st.integers(0, 90), max_size=3),
)
def test_clipped_at_matches_the_reference(backend, cells, rule, padding, calls):
    text = "\n".join("".join(".O"[cell] for cell in row) for row in cells)
    start = read_text(
        text, "in.cells", size=(cells.shape[1] + padding[0], cells.shape[0] + padding[1])
    )
    if backend == "sparse" and rule != "B3/S23":
        calls = [min(count, 8) for count in calls]  # sparse is slow once a rule fills the grid
    simulation = life.Simulation(start, rule=rule, backend=need_backend(backend))
    for generations in calls:
        simulation.advance(generations)
        assert simulation.clipped_at == reference_clipped_at(
            start.to_array(), rule, simulation.generation
        )
    expected = expected_after(start.to_array(), sum(calls), Game(rule))
    assert np.array_equal(simulation.to_array(), expected)


@takes_long
@pytest.mark.parametrize("name", ["acorn", "gosper-gun", "hwss", "pentadecathlon"])
def test_clipped_at_is_exact_when_the_edge_is_far_away(name):
    start = life.read(name, (490, 270))
    expected = reference_clipped_at(start.to_array(), start.rule, 1500)
    for backend, until in product(["cython", "hashlife"], ["limit", "stable", "cycle"]):
        simulation = life.Simulation(start, backend=need_backend(backend))
        simulation.run(1500, until)
        assert simulation.clipped_at == expected, (backend, until)


def test_the_warning_gives_the_generation_and_names_the_plane():
    warning = command("run hwss --boundary dead").stderr
    assert ("generation 41 " in warning, "--boundary plane" in warning) == (True, True)
    assert [as_json("run hwss --boundary dead -g", n)["clipped_at"] for n in (40, 41)] == [None, 41]
    assert command("run hwss --boundary dead -g 40").stderr == ""


@pytest.mark.parametrize(
    ("text", "options", "clipped_at"),
    [
        ("bo$2bo$3o!", {"size": (3, 3)}, 1),
        (".*.\n..*\n***\n", {}, 1),
        ("....\n.*..\n..*.\n***.\n", {}, None),
        ("x = 3, y = 3, rule = Life:P3,3\nbo$2bo$3o!", {}, None),
        ("x = 3, y = 3, rule = B03/S23\nbo$2bo$3o!", {"size": (9, 9)}, None),
    ],
)
def test_only_patterns_meant_for_the_plane_are_reported_as_clipped(text, options, clipped_at):
    simulation = life.Simulation(read_text(text, **options))
    simulation.advance(200)
    assert simulation.clipped_at == clipped_at


@pytest.mark.parametrize(
    "arguments", ["--seed 1", "glider --boundary torus", "glider --boundary plane"]
)
def test_soups_tori_and_the_plane_are_never_clipped(arguments):
    assert as_json("run -g 300", arguments)["clipped_at"] is None


@pytest.mark.parametrize(
    "arguments", ["pulsar --boundary dead", "pulsar --size 15", "block --size 2", "beacon --size 4"]
)
@pytest.mark.parametrize("backend", ["cython", "hashlife"])
def test_a_huge_run_of_an_oscillator_near_an_edge_finishes(arguments, backend):
    result = as_json("run -g 1e12 --until limit", arguments, "-b", need_backend(backend))
    assert (result["generation"], result["clipped_at"]) == (10**12, None)


def test_watching_the_edges_does_not_launch_a_program_more_often():
    subprocess.run([need_program("cc"), "-O2", "-o", "life", ROOT / "examples/life.c"], check=True)
    counted = "exec:sh -c " + shlex.quote("echo >> launches; ./life")
    result = as_json("run glider --size 43 -g 1000 --until limit -b", [counted])
    cells = life.read("glider", (43, 43)).to_array()
    assert result["clipped_at"] == reference_clipped_at(cells, life.Rule("Life"), 1000)
    assert len(Path("launches").read_text()) < 12
