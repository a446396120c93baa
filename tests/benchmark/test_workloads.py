"""The workloads' answers and marks are right, and a slow backend is judged on each one apart."""

import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from support import need_program, takes_long

import life_backends as life
from life_backends._backends.spec import choose_backend
from life_backends._benchmark import child, rounds
from life_backends._benchmark.forecast import hopeless_seconds
from life_backends._benchmark.presets import FUTURES, PRESETS, SMALL, plane_workloads
from life_backends._benchmark.workloads import acorn, fresh_soup, from_pattern
from life_backends._core.grid import Size, digest
from life_backends._formats.reading import read_pattern


@takes_long
@pytest.mark.parametrize("future", FUTURES.values(), ids=list(FUTURES))
def test_the_answers_on_the_plane_are_gollys(future):
    life.Simulation(life.read(future.pattern), boundary="plane").save("start.rle")
    steps = ["-m", str(future.generations), "-i", str(future.generations)]
    golly = [need_program("bgolly"), "-a", "HashLife", *steps, "-o", "end.mc", "start.rle"]
    subprocess.run(golly, check=True, capture_output=True)
    tree = read_pattern("end.mc").quadtree
    assert (tree.digest[:16], tree.box[:2]) == (future.digest, future.corner)


@pytest.mark.parametrize(("missed", "is_right"), [(0, True), (1, False)])
def test_a_run_on_the_plane_is_checked(missed, is_right):
    spec, workload = choose_backend("numpy"), plane_workloads()[0]
    jobs = [workload.job("plane", index) for index in range(2)]
    child.load(spec, jobs)
    child.advance(spec, workload.generations - missed)
    assert child.are_right(spec, [*map(workload.answer, jobs, range(2))]) == is_right


def test_each_kind_of_work_comes_in_a_size_for_plain_python():
    workloads = PRESETS["quick"].workloads()
    small = {w.kind for w in workloads if w.grid_size == SMALL or w.generations == 100}
    assert small == {workload.kind for workload in workloads}


def test_a_file_named_like_a_built_in_pattern_changes_no_workload():
    before = acorn(SMALL, 48).fingerprint
    life.Simulation(life.read("block")).save("acorn.txt")
    Path("acorn.txt").rename("acorn")
    assert acorn(SMALL, 48).fingerprint == before


@pytest.mark.parametrize("boundary", ["dead", "torus", "plane"])
@pytest.mark.parametrize(
    ("pattern", "activity"), [("diehard", "dies out"), ("pulsar", "sleeps"), ("rabbits", "")]
)
def test_workloads_in_which_little_happens_are_marked(pattern, activity, boundary):
    workload = from_pattern(pattern, Size(48, 48))
    assert workload.answer(workload.job(boundary, 0), 0).activity == activity


def test_a_small_pattern_in_a_large_grid_is_mostly_idle():
    workload = acorn(Size(300, 300), 48)
    assert workload.answer(workload.job("dead", 0), 0).activity == "mostly idle"


def test_no_two_starts_are_alike_and_each_is_the_same_for_everyone():
    def starts():
        life.Simulation(life.soup(20, 20, 0.9, 1)).save("full.txt")
        small = [w for w in PRESETS["quick"].workloads() if max(w.size) < 200]
        workloads = [*small, from_pattern("block", None), from_pattern("full.txt", None)]
        return [digest(w.job("dead", index).start) for w in workloads for index in range(-5, 300)]

    first = starts()
    assert (len(set(first)), starts()) == (len(first), first)


@pytest.mark.parametrize("boundary", ["dead", "torus", "plane"])
@pytest.mark.parametrize("pattern", ["glider", "pulsar", "diehard"])
def test_a_function_is_never_handed_a_grid_twice(pattern, boundary):
    met = []

    def step(cells, rule, boundary):
        met.append((cells.shape, cells.tobytes()))
        return life.step(cells, boundary=boundary, backend="numpy")

    spec, workload = choose_backend(step), from_pattern(pattern, None)
    for index in range(4):
        colony = (job := workload.job(boundary, index)).load(spec)
        rounds.account_for_round(spec, job, [colony], job.generations)
        assert rounds.is_right(colony, workload.answer(job, index))
    assert len(set(met)) == len(met) == 4 * workload.generations


@pytest.fixture
def clock(monkeypatch):
    """Time passes only when a test says so."""
    now = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    return now


def test_too_slow_is_judged_on_the_workload_itself(clock):
    def like_a_set(cells):
        clock[0] += 1e-5 * int(cells.sum())
        return life.step(cells, backend="numpy")

    spec, size = choose_backend(like_a_set), Size(1024, 1024)
    assert hopeless_seconds(spec, fresh_soup(size).job("dead", 0), 1) > 3
    assert clock[0] < 1  # and that was cheap to learn
    assert hopeless_seconds(spec, acorn(size, 48).job("dead", 0), 1) is None


def test_our_conversions_are_not_charged_to_a_function(clock):
    class Dear(list):
        def __array__(self, dtype=None, copy=None):
            clock[0] += 100
            return np.array(list(self))

    def step(cells: list):
        clock[0] += 1
        return Dear(cells)

    spec = choose_backend(step)
    job = fresh_soup(SMALL).job("dead", 0)
    elapsed = rounds.account_for_round(spec, job, [job.load(spec)], 3)
    assert (elapsed.own, elapsed.converting) == pytest.approx((3, 300))


def test_work_that_a_function_puts_off_is_charged_to_it(clock):
    class Lazy:
        def __array__(self, dtype=None, copy=None):
            clock[0] += 100
            return np.zeros(SMALL, np.uint8)

    spec = choose_backend(lambda cells: Lazy())
    job = fresh_soup(SMALL).job("dead", 0)
    elapsed = rounds.account_for_round(spec, job, [job.load(spec)], 3)
    assert (elapsed.own, elapsed.converting) == pytest.approx((300, 0), abs=1e-9)
