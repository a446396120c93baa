"""`fail_over` tolerates noise and a slower machine, and catches code that has slowed or broken."""

import json
from pathlib import Path

import pytest
from support import DATA

import life_backends as life
from life_backends._benchmark.report import Report

# Each round's time, as a multiple of the median.
STEADY, NOISY = [1, 1.01, 0.99, 1.02, 0.98], [1, 1.9, 0.7, 1.6, 0.8]
MOSTLY_DISTURBED = [1, 1, 1, 1, 0.6]


def timed(factor=1, machine=1, rounds=STEADY, cores=1, workload=0, name="mine.py", boundary="dead"):
    """Return a timed result. `factor` slows the code alone, and `machine` slows everything."""
    seconds = factor * machine
    return {
        "stats": {"median": seconds, "iqr": 0.027 * seconds, "rounds": len(rounds), "data": [seconds * r for r in rounds]},
        "extra_info": {
            "backend": name, "workload": f"w{workload}", "verified": True, "boundary": boundary,
            "reference_seconds": [machine] * len(rounds), "cores": [cores] * len(rounds),
        },
    }  # fmt: skip


def untimed(status, seconds=None, name="mine.py"):
    return {"backend": name, "workload": "w0", "status": status, "reason": "", "seconds": seconds}


def save_results(path, results, complete=True):
    document = json.loads((DATA / "results-1.json").read_text())
    section = document["life_backends"]
    names = dict.fromkeys(result.get("extra_info", result)["backend"] for result in results)
    section["backends"] = [section["backends"][0] | {"name": name} for name in names]
    section["workloads"] = [
        section["workloads"][0] | {"name": f"w{n}", "fingerprint": f"w{n}"} for n in range(16)
    ]
    section["unranked"] = [result for result in results if "status" in result]
    section["complete"] = complete
    document["benchmarks"] = [result for result in results if "stats" in result]
    Path(path).write_text(json.dumps(document))
    return path


def failures_between(old, new):
    files = save_results("old.json", old), save_results("new.json", new)
    return life.compare(*files, fail_over=10).failures


def report_with_baseline(*results):
    """Return the report that `life.bench` would give for these results, with `fail_over=10`."""
    return Report(life.report(save_results("run.json", results)).runs, "old.py", 10)


@pytest.mark.parametrize(
    ("old", "new", "fails"),
    [
        (timed(), timed(1.15), False),
        (timed(), timed(1.4), True),
        (timed(), timed(1, machine=1.9), False),
        (timed(machine=1.9), timed(2), True),
        (timed(), timed(1.4, rounds=NOISY), False),
        (timed(), timed(1.6, rounds=MOSTLY_DISTURBED), False),
        (timed(rounds=NOISY), timed(2, rounds=NOISY), True),
        (timed(cores=2), timed(2, cores=1), False),
        (timed(cores=2), timed(2, cores=2), True),
        (timed(0.9), untimed("too-slow", 1.1), False),
        (timed(0.9), untimed("too-slow", 1.8), True),
        (timed(), timed(boundary="torus"), True),
        (timed(), untimed("unavailable"), True),
        (timed(), untimed("wrong"), True),
        (untimed("wrong"), untimed("wrong"), False),
        (timed(name="opencl:1"), untimed("unavailable", name="opencl:1"), True),
    ],
)
def test_comparing_two_saved_runs(old, new, fails):
    assert bool(failures_between([old], [new])) == fails


def test_a_slowdown_too_small_to_see_on_one_workload_is_seen_on_many():
    old, new = ([timed(factor, workload=n) for n in range(16)] for factor in (1, 1.15))
    assert failures_between(old, new) == [
        "Failed: mine.py is 1.15× slower than before, in the geometric mean of 16 workloads."
    ]


def test_a_failure_names_the_workload_that_slowed_most():
    old = [timed(workload=n) for n in range(16)]
    new = [timed({3: 1.4, 5: 1.6}.get(n, 1), workload=n) for n in range(16)]
    assert failures_between(old, new) == ["Failed: mine.py is 1.6× slower than before, on w5."]


@pytest.mark.parametrize(
    ("other", "fails"),
    [
        (timed(1.05, rounds=NOISY), False),
        (timed(1.25, rounds=NOISY), True),
        (timed(0.5, rounds=NOISY), False),
        (untimed("too-slow", 9), True),
        (untimed("unavailable"), True),
    ],
)
def test_comparing_with_a_baseline_that_had_the_same_noise(other, fails):
    report = report_with_baseline(timed(rounds=NOISY, name="old.py"), other)
    assert bool(report.failures) == fails
    assert ("\nFailed: " in str(report), "\nPassed: " in str(report)) == (fails, not fails)


def test_a_comparison_shows_the_ratio_of_its_times_beside_the_corrected_ratio():
    files = save_results("old.json", [timed(machine=1.5)]), save_results("new.json", [timed(3)])
    comparison = life.compare(*files, fail_over=10)
    assert "1.5 s 3 s 2.0× slower 3.0× slower" in " ".join(str(comparison).split())
    assert "The corrected change allows for the machine's speed" in str(comparison)
    assert comparison.failures == [
        "Failed: mine.py is 3.0× slower than before, on w0, once corrected for the machine's speed "
        "and load. Going by the median times alone, it is 2.0× slower."
    ]


def test_a_gate_explains_why_its_ratio_differs_from_the_table():
    old, new = timed(rounds=[1, 1, 1, 2, 0.5], name="old.py"), timed(3, rounds=[0.8, 0.8, 1, 1, 1])
    report = report_with_baseline(old, new)
    assert "3 s, 3.0× slower" in str(report)
    assert report.failures == [
        "Failed: mine.py is 2.4× slower than old.py, on w0, when their rounds are compared in "
        "pairs. Going by the median times alone, it is 3.0× slower."
    ]


def test_only_an_interruption_of_the_new_run_is_a_failure():
    whole = save_results("whole.json", [timed()])
    partial = save_results("partial.json", [timed()], complete=False)
    assert not life.compare(partial, whole, fail_over=10).failures
    (failure,) = life.compare(whole, partial, fail_over=10).failures
    assert "interrupted" in failure


def test_a_baseline_without_a_timing_is_a_failure():
    report = report_with_baseline(untimed("wrong", name="old.py"), timed())
    assert report.failures == ["Failed: the baseline old.py has no timing."]
