"""Makes the results file: pytest-benchmark's JSON, with a section of our own."""

import platform
import statistics
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import pytest_benchmark
from pytest_benchmark.plugin import get_cpu_info

from .._system.resources import usable_cores
from .results import FORMAT, SECTION
from .timer import BackendTimer, Measurement
from .workloads import Prepared, Workload

LIBRARIES = ("life-backends", "numpy", "numba", "jax", "pyopencl", "mpi4py", "pytest-benchmark")


def label(measurement: Measurement, backend: str, workload: str) -> None:
    """Name a record for all of its rounds, and not for the test that happened to begin it."""
    record = measurement.record
    record.group, record.param = workload, backend
    record.name = record.fullname = f"{backend} on {workload}"
    record.params = {"backend": backend, "workload": workload}
    record.extra_info.update(
        record.params,
        verified=True,
        colonies_per_round=measurement.copies,
        load_seconds=statistics.median(measurement.load_seconds),
        peak_bytes=measurement.peak_bytes,
    )


def describe_workload(workload: Workload, work: Prepared) -> dict[str, Any]:
    return {
        "name": workload.name,
        "kind": workload.kind,
        "width": work.start.grid.width,
        "height": work.start.grid.height,
        "rule": str(work.start.game.rule),
        "boundary": work.start.game.boundary,
        "generations": work.generations,
        "fingerprint": work.fingerprint,
    }


@cache
def machine_info() -> dict[str, Any]:
    """Under pytest-benchmark's own names, but for the host's."""
    return {
        "machine": platform.machine(),
        "system": platform.system(),
        "python_implementation": platform.python_implementation(),
        "python_version": platform.python_version(),
        "cpu": {
            "brand_raw": get_cpu_info().get("brand_raw", platform.machine()),
            "count": usable_cores(),
        },
    }


def build(
    timers: Iterable[BackendTimer],
    workloads: Iterable[dict[str, Any]],
    measurements: Mapping[tuple[str, str], Measurement],
    complete: bool,
) -> dict[str, Any]:
    section = {
        "format": FORMAT,
        "complete": complete,
        "libraries": _library_versions(),
        "backends": [_describe_backend(timer) for timer in timers],
        "workloads": list(workloads),
        "unranked": [
            {
                "backend": backend,
                "workload": workload,
                "status": measurement.status,
                "reason": measurement.reason,
            }
            for (backend, workload), measurement in measurements.items()
            if measurement.status not in (None, "ok")
        ],
    }
    document = {
        "machine_info": machine_info(),
        "commit_info": {},
        "benchmarks": [
            measurement.record.as_dict()
            for measurement in measurements.values()
            if measurement.status == "ok"
        ],
        "datetime": datetime.now(UTC).isoformat(timespec="seconds"),
        "version": pytest_benchmark.__version__,
        SECTION: section,
    }
    return dict(_without_home(document))


def _describe_backend(timer: BackendTimer) -> dict[str, Any]:
    startup, verdict = timer.startup, timer.verdict.to_dict()
    return {
        "name": timer.name,
        "description": verdict["description"],
        "conformance": verdict["status"],
        "not_covered": verdict["not_covered"] if timer.verdict.passed else [],
        "threads": startup and startup.threads,
        "import_seconds": startup and startup.import_seconds,
        "first_call_seconds": startup and startup.first_call_seconds,
    }


def _library_versions() -> dict[str, str]:
    versions = {}
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions


def _without_home(value: Any) -> Any:
    """Results get sent on, and a home folder names its owner."""
    match value:
        case str():
            return value.replace(f"{Path.home()}/", "~/")
        case list():
            return [_without_home(item) for item in value]
        case dict():
            return {key: _without_home(item) for key, item in value.items()}
    return value
