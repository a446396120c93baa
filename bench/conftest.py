"""Chooses what test_speed.py times, and makes its JSON one that `life report` reads."""

import math
import os
from functools import cache
from pathlib import Path

import pytest

from life_backends._backends.spec import BackendSpec, choose
from life_backends._benchmark.child import rough_rate
from life_backends._benchmark.document import Document
from life_backends._benchmark.timer import Unranked, require_checked, require_quick_enough
from life_backends._benchmark.workloads import PRESETS
from life_backends._conformance.check import check_in_child

BASELINES = os.path.relpath(Path(__file__).with_name("baselines.py"))
USUAL = ["python", "numpy", "cython", f"{BASELINES}:TextbookPython", f"{BASELINES}:TextbookNumpy"]

METHOD = (
    "Each backend passed the conformance suite, and then pytest-benchmark timed Simulation.advance "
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
    workloads = PRESETS[metafunc.config.getoption("preset")].workloads()
    metafunc.parametrize("workload", workloads, ids=lambda workload: workload.name)
    names = metafunc.config.getoption("backend") or USUAL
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
        require_checked(checks[backend], workload)
        updates = math.prod(workload.size) * workload.generations
        require_quick_enough(updates / rate_of(backend), preset.budget)
    except Unranked as unranked:
        document.unranked[backend, workload.name] = unranked
        if is_new and checks[backend].status == "fail":
            pytest.fail(str(checks[backend]), pytrace=False)
        pytest.skip(f"{backend}, {unranked.status}: {unranked.reason}")


@cache
def rate_of(backend):
    return rough_rate(choose(backend), checks[backend].coverage.boundaries()[0])


def pytest_collection_finish(session):
    not_run.update(item.nodeid for item in session.items)


def pytest_runtest_logfinish(nodeid):
    not_run.discard(nodeid)


def pytest_benchmark_update_json(output_json):
    machine_info, benchmarks = output_json["machine_info"], output_json["benchmarks"]
    output_json.update(document.as_json(machine_info, benchmarks, complete=not not_run))
