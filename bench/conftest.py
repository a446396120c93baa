"""Chooses what test_speed.py times, and makes its JSON one that `life report` reads."""

import os
from pathlib import Path

import pytest

from life_backends._backends.spec import BackendSpec, choose_backend
from life_backends._benchmark.document import Document
from life_backends._benchmark.forecast import hopeless_seconds
from life_backends._benchmark.presets import PRESETS
from life_backends._benchmark.timer import (
    FEWEST_ROUNDS,
    Unranked,
    boundary_for,
    require_quick_enough,
)
from life_backends._conformance.check import check_in_child

BASELINES = os.path.relpath(Path(__file__).with_name("baselines.py"))
DEFAULT_OPTIONS = [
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

document = Document(METHOD)
not_run = set()
checks = {}


def pytest_addoption(parser):
    parser.addoption("--preset", choices=list(PRESETS), default="quick")
    parser.addoption("--backend", action="append", help="time this in place of the usual ones")


def pytest_generate_tests(metafunc):
    workloads = PRESETS[metafunc.config.getoption("preset")].grid_workloads()
    metafunc.parametrize("workload", workloads, ids=lambda workload: workload.name)
    names = metafunc.config.getoption("backend") or DEFAULT_OPTIONS
    metafunc.parametrize("backend", names, ids=lambda name: name.removeprefix(f"{BASELINES}:"))


@pytest.fixture
def preset(request):
    return PRESETS[request.config.getoption("preset")]


@pytest.fixture(autouse=True)
def skip_what_cannot_be_timed(backend, workload, preset):
    """A wrong backend fails once, with its verdict. Its other tests are skipped."""
    is_new = backend not in checks
    if is_new:
        checks[backend] = check_in_child(BackendSpec(backend))
        document.add_backend(checks[backend])
    document.add_workload(workload)
    try:
        boundary = workload.game.boundary
        if boundary_for(checks[backend], workload) != boundary:
            raise Unranked("unsupported", "It has other edges; `life bench` times it on those.")
        allowed = preset.budget / FEWEST_ROUNDS
        seconds = hopeless_seconds(choose_backend(backend), workload.job(boundary, -1), allowed)
        require_quick_enough(seconds, preset.budget)
    except Unranked as unranked:
        document.unranked[backend, workload.name] = unranked
        if is_new and checks[backend].status == "fail":
            pytest.fail(str(checks[backend]), pytrace=False)
        pytest.skip(f"{backend}, {unranked.status}: {unranked.reason}")


def pytest_collection_finish(session):
    not_run.update(item.nodeid for item in session.items)


def pytest_runtest_logfinish(nodeid):
    not_run.discard(nodeid)


def pytest_benchmark_update_json(output_json):
    machine_info, benchmarks = output_json["machine_info"], output_json["benchmarks"]
    output_json.update(document.as_json(machine_info, benchmarks, complete=not not_run))
