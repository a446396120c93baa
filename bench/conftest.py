"""Chooses what test_speed.py times, and adds the fields that `life report` needs to its JSON."""

import os
from pathlib import Path

import pytest

from life_backends._benchmark.forecast import estimate_if_too_slow
from life_backends._benchmark.presets import PRESETS
from life_backends._benchmark.rounds import imported_packages
from life_backends._benchmark.timer import (
    MIN_ROUNDS,
    Unranked,
    choose_boundary,
    require_fast_enough,
)
from life_backends._benchmark.writer import ResultsWriter
from life_backends._simulation.backend_choice import backend_and_boundary
from life_backends._verification.named_backend import NamedBackend, check_named_backend

BASELINES = os.path.relpath(Path(__file__).with_name("baselines.py"))
DEFAULT_BACKENDS = [
    "python",
    "numpy",
    "cython",
    f"{BASELINES}:TextbookPython",
    f"{BASELINES}:TextbookNumpy",
]

METHOD = (
    "Each backend passed the conformance suite, and then pytest-benchmark timed its stepping "
    "on one thread, from a fresh start in every round. The last result was checked against an "
    "independent one. Backends did not take turns. Figures are medians; ± is the spread."
)

writer = ResultsWriter(METHOD)
unfinished_tests = set()
verdicts = {}


def pytest_addoption(parser):
    parser.addoption("--preset", choices=list(PRESETS), default="quick")
    parser.addoption("--backend", action="append", help="time this backend instead of the defaults")


def pytest_generate_tests(metafunc):
    workloads = PRESETS[metafunc.config.getoption("preset")].grid_workloads()
    metafunc.parametrize("workload", workloads, ids=lambda workload: workload.name)
    names = metafunc.config.getoption("backend") or DEFAULT_BACKENDS
    metafunc.parametrize("backend", names, ids=lambda name: name.removeprefix(f"{BASELINES}:"))


@pytest.fixture
def preset(request):
    return PRESETS[request.config.getoption("preset")]


@pytest.fixture(autouse=True)
def skip_what_cannot_be_timed(backend, workload, preset):
    """Skip a backend that is missing, wrong or too slow. A wrong backend fails its first test."""
    is_new = backend not in verdicts
    if is_new:
        verdicts[backend] = check_named_backend(NamedBackend(backend))
        writer.add_backend(verdicts[backend])
    writer.add_workload(workload)
    try:
        boundary = workload.game.boundary
        if choose_boundary(verdicts[backend], workload) != boundary:
            raise Unranked("unsupported", "The code has other edges; `life bench` can time it.")
        allowed = preset.budget / MIN_ROUNDS
        packages_before = imported_packages()
        spec, _ = backend_and_boundary(backend, boundary, boundary)
        seconds = estimate_if_too_slow(spec, workload.job(boundary, -1), allowed)
        writer.packages |= imported_packages() - packages_before
        require_fast_enough(seconds, preset.budget)
    except Unranked as unranked:
        writer.add_unranked(backend, workload.name, unranked)
        if is_new and verdicts[backend].status == "fail":
            pytest.fail(str(verdicts[backend]), pytrace=False)
        pytest.skip(f"{backend}, {unranked.status}: {unranked.reason}")


def pytest_collection_finish(session):
    unfinished_tests.update(item.nodeid for item in session.items)


def pytest_runtest_logfinish(nodeid):
    unfinished_tests.discard(nodeid)


def pytest_benchmark_update_json(output_json):
    machine_info, benchmarks = output_json["machine_info"], output_json["benchmarks"]
    output_json.update(writer.to_json(machine_info, benchmarks, complete=not unfinished_tests))
