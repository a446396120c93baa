"""What a benchmark measured, as it is read from a results file.

Every value is checked, since people edit and truncate these files. Keys are only ever added to the
format, so those that a file may lack are read with `get`.
"""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from .._system.caching import cached_property
from .._system.errors import LifeError, escape_controls, pluralize
from .._system.files import FileKind

ResultStatus = Literal[
    "ok", "wrong", "crashed", "timeout", "too-slow", "unsupported", "unavailable"
]
FAULTS: tuple[ResultStatus, ...] = ("wrong", "crashed", "timeout")
UNDECIDED = ("incomplete", "unchecked")  # verdicts that are neither right nor wrong

KIND = FileKind("a file of results", rb'\A\s*\{\s*"machine_info"')
SECTION, FORMAT = "life_backends", 1
MAX_BYTES = 64 << 20
SHORTEST = 1e-15  # seconds
IQR_PER_DEVIATION = 1.349  # for a normal distribution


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
    activity: str
    """Such as "sleeps", if so little happens that a rate would mislead."""
    threads: int | None = None
    """The count that every subject was given, if any. Its name then ends with that."""

    @property
    def work(self) -> str:
        """Its name, without the count."""
        return self.name.rpartition(", ")[0] if self.threads else self.name


class BackendInfo(NamedTuple):
    """What a results file says of a backend."""

    name: str
    description: str
    conformance: str
    not_covered: list[str]
    threads: int | None
    import_seconds: float | None
    first_call_seconds: float | None
    edges: str
    sizes: str


class Round(NamedTuple):
    """One round's seconds, those of the reference job beside it, and the cores that were busy."""

    seconds: float
    reference_seconds: float
    cores: float


class Timing(NamedTuple):
    """The figures of one backend on one workload."""

    seconds: float
    """The median over the rounds."""
    spread: float
    """The standard deviation that the quartiles imply, as a share of the median."""
    rounds: int
    load_seconds: float | None
    peak_bytes: float | None
    each_round: tuple[Round, ...]
    """Empty if the reference job was not timed."""


@dataclass(frozen=True)
class Result:
    """How one backend did on one workload. It has a timing only if its status is "ok"."""

    backend: str
    workload: WorkloadInfo
    status: ResultStatus
    reason: str = ""
    timing: Timing | None = None
    boundary: str = ""
    """The one that it was timed on, which may be its own and not the workload's."""
    least_seconds: float | None = None
    """If it was too slow, about what a round would have taken."""

    @property
    def seconds(self) -> float:
        return self.timing.seconds if self.timing else math.inf

    @property
    def rate(self) -> float:
        """Cell updates a second; 0 without a figure, and on the plane, which has no area."""
        workload = self.workload
        updates = workload.width * workload.height * workload.generations
        return 0 if workload.boundary == "plane" else updates / self.seconds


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
    cores: int = 1
    document: dict[str, Any] = field(default_factory=dict, repr=False)
    """The JSON that it was read from."""

    @property
    def has_faults(self) -> bool:
        is_undecided = any(info.conformance in UNDECIDED for info in self.backends)
        return is_undecided or any(result.status in FAULTS for result in self.results)

    @property
    def has_reference(self) -> bool:
        return any(result.timing and result.timing.each_round for result in self.results)

    @property
    def is_empty(self) -> bool:
        return all(result.status == "unavailable" for result in self.results)

    @cached_property
    def passed(self) -> list[str]:
        """The backends that passed their check."""
        return [info.name for info in self.backends if info.conformance == "pass"]

    @cached_property
    def timed(self) -> list[Result]:
        """The results that have a figure."""
        return [result for result in self.results if result.timing]

    @cached_property
    def thread_counts(self) -> list[int]:
        return sorted({workload.threads for workload in self.workloads if workload.threads})

    def unavailable(self) -> dict[str, str]:
        """The backends that could not run, each with the reason."""
        return {r.backend: r.reason for r in self.results if r.status == "unavailable"}

    def on(self, workload: WorkloadInfo) -> list[Result]:
        """The results for the same work, whatever it is called here; fastest first."""
        return list(self._by_work.get(workload.fingerprint, {}).values())

    def find(self, backend: str, workload: WorkloadInfo) -> Result | None:
        return self._by_work.get(workload.fingerprint, {}).get(backend)

    def timings(self, workload: WorkloadInfo) -> dict[str, Timing]:
        """Of the backends that have a figure; fastest first."""
        return {result.backend: result.timing for result in self.on(workload) if result.timing}

    @cached_property
    def _by_work(self) -> dict[str, dict[str, Result]]:
        found: dict[str, dict[str, Result]] = {}
        for result in sorted(self.results, key=lambda result: result.seconds):
            found.setdefault(result.workload.fingerprint, {}).setdefault(result.backend, result)
        return found


def as_saved(text: str) -> str:
    """How a name reads once it has been through a file."""
    return _text(without_home(text))


def without_home(text: str) -> str:
    """Results get sent on, and a home folder names its owner."""
    home = Path.home()
    return text.replace(f"{home.as_posix()}/", "~/").replace(f"{home}\\", "~\\")


def read(path: Path) -> Results:
    try:
        with path.open("rb") as file:
            document = json.loads(file.read(MAX_BYTES))
    except OSError as error:
        raise LifeError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError):
        raise LifeError(
            f"{path} is not whole JSON of at most {MAX_BYTES >> 20} MiB; "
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
    results += [_unranked(item, workloads) for item in section["unranked"]]
    if strangers := {result.backend for result in results} - {info.name for info in backends}:
        raise LookupError(*strangers)
    libraries = [f"{name} {version}" for name, version in section["libraries"].items()]
    return Results(
        machine=_text(
            f"{machine['cpu']['brand_raw']}, {pluralize(machine['cpu']['count'], 'core')}"
        ),
        software=_text(
            ", ".join([machine["system"], f"Python {machine['python_version']}", *libraries])
        ),
        date=_text(document["datetime"])[:10],
        complete=bool(section["complete"]),
        backends=backends,
        workloads=list(workloads.values()),
        results=results,
        method=_text(section.get("method", "")),
        cores=int(machine["cpu"]["count"]),
        document=document,
    )


def _timed(item: dict[str, Any], workloads: dict[str, WorkloadInfo]) -> Result:
    extra, stats = item["extra_info"], item["stats"]
    backend, workload = _text(extra["backend"]), workloads[_text(extra["workload"])]
    if extra.get("verified") is not True:
        return Result(backend, workload, "wrong", "Its result was never verified.")
    seconds = _number(stats["median"], SHORTEST)
    spread = _number(stats["iqr"]) / IQR_PER_DEVIATION / seconds
    timing = Timing(
        seconds,
        spread,
        int(stats["rounds"]),
        _optional(extra.get("load_seconds")),
        _optional(extra.get("peak_bytes")),
        _rounds(stats, extra) if "reference_seconds" in extra else (),
    )
    boundary = _text(extra.get("boundary", workload.boundary))
    return Result(backend, workload, "ok", timing=timing, boundary=boundary)


def _rounds(stats: dict[str, Any], extra: dict[str, Any]) -> tuple[Round, ...]:
    columns = zip(stats["data"], extra["reference_seconds"], extra["cores"], strict=True)
    return tuple(
        Round(_number(seconds, SHORTEST), _number(reference, SHORTEST), _number(cores))
        for seconds, reference, cores in columns
    )


def _unranked(item: dict[str, Any], workloads: dict[str, WorkloadInfo]) -> Result:
    if item["status"] not in get_args(ResultStatus)[1:]:
        raise ValueError(f"status {item['status']}")
    return Result(
        _text(item["backend"]),
        workloads[_text(item["workload"])],
        item["status"],
        _text(item["reason"]),
        least_seconds=_optional(item.get("seconds")),
    )


def _workload_info(item: dict[str, Any]) -> WorkloadInfo:
    return WorkloadInfo(
        _text(item["name"]),
        _text(item["kind"]),
        _count(item["width"]),
        _count(item["height"]),
        _text(item["rule"]),
        _text(item["boundary"]),
        _count(item["generations"]),
        _text(item["fingerprint"]),
        _text(item.get("activity", "")),
        _count(item["threads"]) if item.get("threads") else None,
    )


def _backend_info(item: dict[str, Any]) -> BackendInfo:
    return BackendInfo(
        _text(item["name"]),
        _text(item["description"]),
        _text(item["conformance"]),
        [_text(gap) for gap in item["not_covered"]],
        None if item["threads"] is None else int(item["threads"]),
        _optional(item["import_seconds"]),
        _optional(item["first_call_seconds"]),
        _text(item.get("edges") or ""),
        _text(item.get("sizes") or ""),
    )


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not text")
    return escape_controls(value.replace("\n", " "))


def _number(value: float, least: float = 0) -> float:
    if not (math.isfinite(value) and least <= value < 1e18):
        raise ValueError(f"the number {value}")
    return value


def _count(value: float) -> int:
    return int(_number(value, least=1))


def _optional(value: float | None) -> float | None:
    return None if value is None else _number(value)
