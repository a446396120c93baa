"""The gates pass noise and drift, and fail what has slowed or broken."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from support import DATA

import life_backends as life
from life_backends._benchmark.reports.gate import pairs_of, slower_than_baseline, slower_than_before
from life_backends._benchmark.results import (
    BackendInfo,
    Result,
    Results,
    Round,
    Timing,
    WorkloadInfo,
)

WORK = [WorkloadInfo(f"w{n}", "soup", 9, 9, "B3/S23", "dead", 48, f"w{n}", "") for n in range(16)]
STEADY, WILD = [1, 1.01, 0.99, 1.02, 0.98], [1, 1.9, 0.7, 1.6, 0.8]


def timed(factor=1, machine=1, rounds=STEADY, cores=1, work=WORK[0], name="mine.py"):
    each = tuple(Round(factor * machine * seconds, machine, cores) for seconds in rounds)
    timing = Timing(factor * machine, 0.02, len(each), None, None, each)
    return Result(name, work, "ok", timing=timing, boundary="dead")


def untimed(status, seconds=None, name="mine.py"):
    return Result(name, WORK[0], status, least_seconds=seconds)


def file_of(*results):
    names = dict.fromkeys(result.backend for result in results)
    infos = [BackendInfo(name, "", "pass", [], 1, 0, 0, "dead", "any") for name in names]
    return Results("", "", "", True, infos, WORK, list(results))


def failures(old, new):
    return slower_than_before(pairs_of(file_of(*old), file_of(*new)), 10)


@pytest.mark.parametrize(
    ("old", "new", "fails"),
    [
        (timed(), timed(1.15), False),
        (timed(), timed(1.4), True),
        (timed(), timed(1, machine=1.9), False),
        (timed(machine=1.9), timed(2), True),
        (timed(), timed(1.4, rounds=WILD), False),
        (timed(rounds=WILD), timed(2, rounds=WILD), True),
        (timed(cores=2), timed(2, cores=1), False),
        (timed(cores=2), timed(2, cores=2), True),
        (timed(0.9), untimed("too-slow", 1.1), False),
        (timed(0.9), untimed("too-slow", 1.8), True),
        (timed(), replace(timed(), boundary="torus"), True),
        (timed(), untimed("unavailable"), True),
        (timed(), untimed("wrong"), True),
        (untimed("wrong"), untimed("wrong"), False),
        (timed(name="opencl:1"), untimed("unavailable", name="opencl:1"), True),
    ],
)
def test_between_files(old, new, fails):
    assert bool(failures([old], [new])) == fails


def test_a_slowdown_too_small_to_see_on_one_workload_is_seen_on_many():
    said = failures([timed(work=work) for work in WORK], [timed(1.15, work=work) for work in WORK])
    assert said == [
        "Failed: mine.py is 1.15× slower than before, in the geometric mean of 16 workloads."
    ]


@pytest.mark.parametrize(
    ("other", "fails"),
    [
        (timed(1.05, rounds=WILD), False),
        (timed(1.25, rounds=WILD), True),
        (timed(0.5, rounds=WILD), False),
        (untimed("too-slow", 9), True),
        (untimed("unavailable"), True),
    ],
)
def test_in_one_run_where_the_noise_hits_both_alike(other, fails):
    results = file_of(timed(rounds=WILD, name="old.py"), other)
    assert bool(slower_than_baseline(results, "old.py", 10)) == fails


def test_a_saved_run_that_was_interrupted_fails():
    results = json.loads((DATA / "results-1.json").read_text())
    results["life_backends"]["complete"] = False
    Path("cut.json").write_text(json.dumps(results))
    assert not life.compare("cut.json", DATA / "results-1.json", fail_over=10).failures
    (failure,) = life.compare(DATA / "results-1.json", "cut.json", fail_over=10).failures
    assert "interrupted" in failure


def test_a_baseline_without_a_figure_fails():
    results = file_of(untimed("wrong", name="old.py"), timed())
    assert slower_than_baseline(results, "old.py", 10) == [
        "Failed: the baseline old.py has no figure."
    ]
