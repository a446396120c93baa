"""Reads a results file, and checks every value, since people edit and truncate them."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from .._system.errors import LifeError, printable

SECTION, FORMAT = "life_backends", 1
MOST_BYTES = 64 << 20
IQR_PER_DEVIATION = 1.349  # for a normal distribution

ResultStatus = Literal[
    "ok", "wrong", "crashed", "timeout", "too-slow", "unsupported", "unavailable"
]
FAULTS: tuple[ResultStatus, ...] = ("wrong", "crashed", "timeout")


class WorkloadInfo(NamedTuple):
    """What a results file says of a workload."""

    name: str
    kind: str
    width: int
    height: int
    rule: str
    boundary: str
    generations: int
    fingerprint: str


class BackendInfo(NamedTuple):
    """What a results file says of a backend."""

    name: str
    description: str
    conformance: str
    not_covered: list[str]
    threads: int | None
    import_seconds: float | None
    first_call_seconds: float | None


class Timing(NamedTuple):
    """The figures of one backend on one workload."""

    seconds: float
    """The median over the rounds."""
    spread: float
    """The standard deviation that the quartiles imply, as a share of the median."""
    rounds: int
    load_seconds: float | None
    peak_bytes: float | None


@dataclass(frozen=True)
class Result:
    """How one backend did on one workload. It has a timing only if its status is "ok"."""

    backend: str
    workload: WorkloadInfo
    status: ResultStatus
    reason: str = ""
    timing: Timing | None = None

    @property
    def rate(self) -> float:
        """Cell updates a second, or 0 without a figure."""
        updates = self.workload.width * self.workload.height * self.workload.generations
        return updates / self.timing.seconds if self.timing else 0


@dataclass(frozen=True)
class Results:
    """A results file."""

    machine: str
    software: str
    date: str
    complete: bool
    backends: list[BackendInfo]
    workloads: list[WorkloadInfo]
    results: list[Result]
    method: str = ""

    @property
    def has_faults(self) -> bool:
        return any(result.status in FAULTS for result in self.results)

    @property
    def is_empty(self) -> bool:
        return all(result.status == "unavailable" for result in self.results)

    def unavailable(self) -> dict[str, str]:
        """The backends that could not run, each with the reason."""
        return {r.backend: r.reason for r in self.results if r.status == "unavailable"}

    def on(self, workload: WorkloadInfo) -> list[Result]:
        """The results for the same work, whatever it is called here; fastest first."""
        same = [
            result for result in self.results if result.workload.fingerprint == workload.fingerprint
        ]
        return sorted(same, key=lambda result: -result.rate)

    def find(self, backend: str, workload: WorkloadInfo) -> Result | None:
        return next((result for result in self.on(workload) if result.backend == backend), None)


def read(path: Path) -> Results:
    try:
        with path.open("rb") as file:
            document = json.loads(file.read(MOST_BYTES))
    except OSError as error:
        raise LifeError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError):
        raise LifeError(
            f"{path} is not whole JSON of at most {MOST_BYTES >> 20} MiB; "
            "it may have been cut short, so copy it or run `life bench` again"
        ) from None
    if not isinstance(document, dict) or SECTION not in document:
        raise LifeError(f"{path} is not a results file from `life bench` or `pytest bench/`")
    try:
        if (version := document[SECTION]["format"]) > FORMAT:
            raise LifeError(
                f"{path} has the newer format {version}; upgrade life-backends to read it"
            )
        return parse(document)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise LifeError(f"{path} is damaged ({error!r:.80}); run `life bench` again") from None


def parse(document: dict[str, Any]) -> Results:
    section, machine = document[SECTION], document["machine_info"]
    workloads = {workload.name: workload for workload in map(_workload_info, section["workloads"])}
    backends = [_backend_info(item) for item in section["backends"]]
    results = [_timed(item, workloads) for item in document["benchmarks"]]
    for item in section["unranked"]:
        if item["status"] not in get_args(ResultStatus)[1:]:
            raise ValueError(f"status {item['status']}")
        workload = workloads[_text(item["workload"])]
        results.append(
            Result(_text(item["backend"]), workload, item["status"], _text(item["reason"]))
        )
    if strangers := {result.backend for result in results} - {info.name for info in backends}:
        raise LookupError(*strangers)
    libraries = [f"{name} {version}" for name, version in section["libraries"].items()]
    return Results(
        machine=_text(f"{machine['cpu']['brand_raw']}, {machine['cpu']['count']} cores"),
        software=_text(
            ", ".join([machine["system"], f"Python {machine['python_version']}", *libraries])
        ),
        date=_text(document["datetime"])[:10],
        complete=bool(section["complete"]),
        backends=backends,
        workloads=list(workloads.values()),
        results=results,
        method=_text(section.get("method", "")),
    )


def _timed(item: dict[str, Any], workloads: dict[str, WorkloadInfo]) -> Result:
    extra, stats = item["extra_info"], item["stats"]
    backend, workload = _text(extra["backend"]), workloads[_text(extra["workload"])]
    if extra.get("verified") is not True:
        return Result(backend, workload, "wrong", "Its result was never verified.")
    seconds = _number(stats["median"], least=1e-15)
    spread = _number(stats["iqr"]) / IQR_PER_DEVIATION / seconds
    rounds, loading = int(stats["rounds"]), _optional(extra.get("load_seconds"))
    timing = Timing(seconds, spread, rounds, loading, _optional(extra.get("peak_bytes")))
    return Result(backend, workload, "ok", timing=timing)


def _workload_info(item: dict[str, Any]) -> WorkloadInfo:
    counts = ("width", "height", "generations")
    values: list[Any] = [
        int(_number(item[key], least=1)) if key in counts else _text(item[key])
        for key in WorkloadInfo._fields
    ]
    return WorkloadInfo(*values)


def _backend_info(item: dict[str, Any]) -> BackendInfo:
    return BackendInfo(
        _text(item["name"]),
        _text(item["description"]),
        _text(item["conformance"]),
        [_text(gap) for gap in item["not_covered"]],
        None if item["threads"] is None else int(item["threads"]),
        _optional(item["import_seconds"]),
        _optional(item["first_call_seconds"]),
    )


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not text")
    return printable(value.replace("\n", " "))


def _number(value: float, least: float = 0) -> float:
    if not (math.isfinite(value) and least <= value < 1e18):
        raise ValueError(f"the number {value}")
    return value


def _optional(value: float | None) -> float | None:
    return None if value is None else _number(value)
