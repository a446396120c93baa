"""HashLife's risky parts: memoized results, dead edges, garbage collection and interruption."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import grids, rules
from support import ROOT, as_json, command, need_backend, need_program, peak_bytes, takes_long

import life_backends as life

without_b0 = rules.filter(lambda rule: 0 not in rule.birth)


@pytest.fixture(autouse=True)
def require_hashlife():
    need_backend("hashlife")


@pytest.mark.parametrize("boundary", ["dead", "plane"])
@given(
    grids(140, 70),
    without_b0,
    st.lists(st.integers(0, 140), max_size=4),
    st.sampled_from([None, "4M"]),
)
def test_any_rule_and_step_sizes_match_cython(boundary, cells, rule, calls, memory):
    game = {"rule": rule, "boundary": boundary}
    hashlife, reference = (
        life.Simulation(cells, backend=name, memory=memory, **game)
        for name in ("hashlife", "cython")
    )
    for generations in calls:
        hashlife.advance(generations)
        reference.advance(generations)
        assert np.array_equal(hashlife.to_array(), reference.to_array())
        assert hashlife.population == reference.population


@pytest.mark.parametrize("size", [(62, 63), (64, 64), (127, 65), (300, 257)])
def test_a_long_run_with_dead_edges_under_a_tight_memory_limit(size):
    soup = life.soup(*size, seed=3)
    simulation = life.Simulation(soup, backend="hashlife", memory="1M")
    simulation.advance(12 * 10**15 + 7)
    assert np.array_equal(simulation.to_array(), life.step(soup, 12 * 10**4 + 7, backend="cython"))


def test_a_torus_and_b0_are_unsupported():
    assert "torus" in command("run -b hashlife --boundary torus", status=2).stderr
    assert "B03" in command("run -b hashlife --rule B03/S23", status=2).stderr


def test_running_out_of_memory_raises_and_keeps_the_cells():
    simulation = life.Simulation(
        life.soup(60, 60, seed=1), rule="Seeds", boundary="plane", backend="hashlife", memory="1M"
    )
    with pytest.raises(life.LifeError, match="memory="):
        simulation.advance(10**6)
    expected = life.step(
        life.soup(60, 60, seed=1), simulation.generation, rule="Seeds", boundary="plane"
    )
    assert np.array_equal(simulation.to_array(), expected)


@takes_long
def test_peak_memory_respects_the_limit():
    run = ["--size", "1500", "--seed", "1", "--boundary", "plane", "-b", "hashlife", "-g"]
    idle = peak_bytes(*run, "0")
    assert peak_bytes(*run, "3000") - idle > 40 << 20
    assert peak_bytes(*run, "3000", "--memory", "20M") - idle < 26 << 20
    assert (
        as_json("run", run, "3000 --memory 20M")["digest"] == as_json("run", run, "3000")["digest"]
    )


def test_ctrl_c_aborts_a_long_call_and_leaves_the_simulation_usable():
    game = {"rule": "B34/S34", "boundary": "plane"}
    simulation = life.Simulation(soup := life.soup(200, 200, seed=1), backend="hashlife", **game)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        simulation.advance(2**40)
    simulation.advance(3)
    expected = life.step(soup, simulation.generation, backend="cython", **game)
    assert np.array_equal(simulation.to_array(), expected)


@takes_long
def test_under_the_address_and_undefined_behaviour_sanitizers():
    leftovers = shutil.ignore_patterns(".*", "build", "*.so", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, "source", ignore=leftovers)
    flags = "-fsanitize=address,undefined -fno-sanitize-recover=all -fno-wrapv"
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--target",
        "site",
        "./source",
    ]
    # This -O1 must follow the build's own -O3, with which a sanitized build takes minutes.
    # The other extensions are built without optimisation, since test_engine.py sanitizes them.
    Path("cc").write_text(
        f'#!/bin/sh\ncase "$*" in *hashlife*) more="{flags} -O1";; *) more=-O0;; esac\n'
        f'exec {need_program("gcc")} "$@" $more\n'
    )
    Path("cc").chmod(0o755)
    subprocess.run(install, check=True, env=os.environ | {"CC": str(Path("cc").resolve())})
    (built,) = Path("site").rglob("_hashlife*.so")
    assert b"__asan_report" in built.read_bytes()
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    sanitized = {
        "LD_PRELOAD": runtime,
        "ASAN_OPTIONS": "detect_leaks=0",
        "PYTHONPATH": str(Path("site").resolve()),
    }
    tests = [
        __file__,
        "-s",
        "-p",
        "no:cacheprovider",
        "-k",
        "step_sizes or tight_memory_limit or out_of_memory or ctrl_c",
    ]
    subprocess.run([sys.executable, "-m", "pytest", *tests], check=True, env=os.environ | sanitized)


@pytest.mark.parametrize("at", [(0, 0), (-70, 33), (10**6, -(10**9))])
@pytest.mark.parametrize(("other", "is_still"), [("beehive", True), ("blinker", False)])
def test_one_oscillator_among_still_lifes_is_detected(at, other, is_still):
    simulation = life.Simulation(life.read("block"), backend="hashlife")
    for x in range(-500, 500, 50):
        simulation.place("block", (x, 2 * x + 20))
    simulation.place(other, (at[0] + 9, at[1]))
    assert simulation.run(100).reason == ("stable" if is_still else "limit")
