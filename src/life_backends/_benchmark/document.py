"""Makes the results file: pytest-benchmark's JSON, with a section of our own."""

import platform
import statistics
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

from pytest_benchmark.stats import Stats

from .._conformance.verdict import Verdict
from .._system.resources import usable_cores
from .child import Startup
from .results import FORMAT, SECTION, without_home
from .timer import Unranked
from .workloads import Workload

LIBRARIES = ("life-backends", "numpy", "numba", "jax", "pyopencl", "mpi4py", "pytest-benchmark")
# The rest of what pytest-benchmark says of a machine includes the host's name.
MACHINE_KEYS = ("machine", "system", "python_implementation", "python_version")

Entry = dict[str, Any]
"""What pytest-benchmark saves of one test."""


class Document:
    """Collects our section of the file, for `life bench` and for `pytest bench/`."""

    def __init__(self, method: str = "") -> None:
        """`method` says how the times were taken, if not as `life bench` takes them."""
        self._method = {"method": method} if method else {}
        self.unranked: dict[tuple[str, str], Unranked] = {}
        """By the names of the backend and the workload."""
        self._backends: list[dict[str, Any]] = []
        self._workloads: dict[str, Workload] = {}

    def add_backend(self, check: Verdict, startup: Startup | None = None) -> None:
        entry = {
            "name": check.backend,
            "description": check.summary.description,
            "conformance": check.status,
            "not_covered": check.coverage.not_covered() if check.passed else [],
            "edges": check.edges,
            "sizes": check.sizes,
        }
        self._backends.append(
            entry | (startup._asdict() if startup else dict.fromkeys(Startup._fields))
        )

    def add_workload(self, workload: Workload) -> None:
        self._workloads[workload.name] = workload

    def as_json(
        self, machine_info: dict[str, Any], benchmarks: list[Entry], complete: bool
    ) -> dict[str, Any]:
        """Both dictionaries are pytest-benchmark's."""
        processor = machine_info["cpu"].get("brand_raw", platform.machine())
        machine = {key: machine_info[key] for key in MACHINE_KEYS}
        document = {
            "machine_info": machine | {"cpu": {"brand_raw": processor, "count": usable_cores()}},
            "commit_info": {},
            "benchmarks": [entry for entry in benchmarks if self._is_ranked(entry["extra_info"])],
            "datetime": datetime.now(UTC).isoformat(timespec="seconds"),
            "version": metadata.version("pytest-benchmark"),
            SECTION: {
                "format": FORMAT,
                "complete": complete,
                **self._method,
                "libraries": _library_versions(),
                "backends": self._backends,
                "workloads": [_described(workload) for workload in self._workloads.values()],
                "unranked": [
                    {
                        "backend": backend,
                        "workload": workload,
                        "status": why.status,
                        "reason": why.reason,
                        "seconds": why.seconds,
                    }
                    for (backend, workload), why in self.unranked.items()
                ],
            },
        }
        return dict(_without_homes(document))

    def _is_ranked(self, extra_info: dict[str, Any]) -> bool:
        """A backend that goes wrong in a late round loses the earlier ones too."""
        return (extra_info["backend"], extra_info["workload"]) not in self.unranked


def _described(workload: Workload) -> dict[str, Any]:
    """Its activity is known only if someone has played it, and then perhaps on other edges."""
    answers = workload.answers
    answer = answers.get((workload.game.boundary, 0)) or next(iter(answers.values()), None)
    return {
        "name": workload.name,
        "kind": workload.kind,
        **workload.size._asdict(),
        **workload.game._asdict(),
        "generations": workload.generations,
        "threads": workload.threads,
        "fingerprint": workload.fingerprint,
        "activity": answer.activity if answer else "",
    }


def _library_versions() -> dict[str, str]:
    versions = {}
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions


def _without_homes(value: Any) -> Any:
    match value:
        case str():
            return without_home(value)
        case list():
            return [_without_homes(item) for item in value]
        case dict():
            return {key: _without_homes(item) for key, item in value.items()}
    return value


def join_rounds(rounds: list[Entry]) -> list[Entry]:
    groups: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in rounds:
        if entry["extra_info"].get("verified"):
            groups[entry["extra_info"]["backend"], entry["extra_info"]["workload"]].append(entry)
    return [_joined(*names, group) for names, group in groups.items()]


def _joined(backend: str, workload: str, rounds: list[Entry]) -> Entry:
    load_seconds = statistics.median(entry["extra_info"]["load_seconds"] for entry in rounds)
    per_round = {
        key: [entry["extra_info"][key] for entry in rounds]
        for key in ("converting_seconds", "cores", "reference_seconds")
    }
    return rounds[0] | {
        "group": workload,
        "name": f"{backend} on {workload}",
        "fullname": f"{backend} on {workload}",
        "params": {"backend": backend, "workload": workload},
        "param": backend,
        "extra_info": rounds[0]["extra_info"] | {"load_seconds": load_seconds} | per_round,
        "stats": _statistics([_seconds_per_colony(entry) for entry in rounds]),
    }


def _seconds_per_colony(entry: Entry) -> float:
    (idle, busy), extra = entry["stats"]["data"], entry["extra_info"]
    whole = max(busy - extra["converting_seconds"], 0) or busy
    # If noise swamps the difference, the whole time is the only honest figure.
    seconds = (whole - idle) / extra["share_timed"] if whole > idle else whole
    return float(seconds / extra["colonies_per_round"])


def _statistics(times: list[float]) -> dict[str, Any]:
    stats = Stats()
    for seconds in times:
        stats.update(seconds)
    return dict(stats.as_dict(), data=times, iterations=1)
