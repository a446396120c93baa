"""A pytest plugin that runs a contest. `life bench` and `pytest bench/` both register it.

Each round of each backend is a test of its own, so that backends take turns and any drift in the
machine's speed hits all alike. The rounds are then folded into one pytest-benchmark entry.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pytest

from .._backends.spec import BackendSpec
from . import child, document
from .timer import BackendTimer, Measurement, Unranked
from .workloads import Prepared, Preset, Workload


class Turn(NamedTuple):
    workload: Workload
    round: int
    spec: BackendSpec

    def __str__(self) -> str:
        return f"{self.workload.name}-{self.spec.name}-round{self.round + 1}"


class Benchmark:
    def __init__(
        self,
        specs: Sequence[BackendSpec],
        workloads: Sequence[Workload],
        preset: Preset,
        progress: Callable[[str, int, int], None] = lambda text, done, total: None,
    ) -> None:
        self._preset, self._progress = preset, progress
        self._turns = [
            Turn(workload, round, spec)
            for workload in workloads
            for round in range(preset.rounds)
            for spec in specs
        ]
        self._turns_done = 0
        self._timers: dict[BackendSpec, BackendTimer] = {}
        self._workloads: dict[str, dict[str, Any]] = {}
        self._measurements: dict[tuple[str, str], Measurement] = {}
        self._current: tuple[Workload, Prepared] | None = None
        self.errors: list[BaseException] = []

    def take_turn(self, turn: Turn, benchmark: Any) -> Measurement:
        doing = "Timing" if turn.spec in self._timers else "Checking"
        self._progress(
            f"{doing} {turn.spec.name}, {turn.workload.name}",
            self._turns_done,
            len(self._turns),
        )
        if turn.spec not in self._timers:
            self._timers[turn.spec] = BackendTimer(turn.spec, self._preset)
        timer, work = self._timers[turn.spec], self._prepared(turn.workload)
        measurement = self._measurements.setdefault((timer.name, turn.workload.name), Measurement())
        try:
            if measurement.status is None:
                timer.admit(work, measurement)
            if measurement.status in (None, "ok") and turn.round < measurement.rounds:
                _play_round(timer, work, measurement, benchmark)
                document.label(measurement, timer.name, turn.workload.name)
        except Unranked as unranked:
            if measurement.record is not None:
                measurement.record.stats.data.clear()
            measurement.status, measurement.reason, measurement.record = (
                unranked.status,
                unranked.reason,
                None,
            )
        self._turns_done += 1
        return measurement

    def _prepared(self, workload: Workload) -> Prepared:
        if not self._current or self._current[0] is not workload:
            self._current = workload, workload.prepare()
            self._workloads[workload.name] = document.describe_workload(workload, self._current[1])
        return self._current[1]

    @pytest.fixture
    def contest(self) -> "Benchmark":
        return self

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "turn" in metafunc.fixturenames:
            metafunc.parametrize("turn", self._turns, ids=str)

    def pytest_exception_interact(self, node: pytest.Item, call: pytest.CallInfo[Any]) -> None:
        """A backend's fault is an assertion. Any other error would only recur in every turn."""
        if call.excinfo and not call.excinfo.errisinstance(AssertionError):
            self.errors.append(call.excinfo.value)
            node.session.shouldstop = str(call.excinfo.value)

    def pytest_unconfigure(self) -> None:
        for timer in self._timers.values():
            timer.close()

    @pytest.hookimpl(tryfirst=True)
    def pytest_benchmark_generate_machine_info(self) -> dict[str, Any]:
        return document.machine_info()

    @pytest.hookimpl(tryfirst=True)
    def pytest_benchmark_generate_json(self) -> dict[str, Any]:
        return self.results()

    def results(self) -> dict[str, Any]:
        complete = self._turns_done == len(self._turns)
        timers, workloads = self._timers.values(), self._workloads.values()
        return document.build(timers, workloads, self._measurements, complete)


def _play_round(
    timer: BackendTimer, work: Prepared, measurement: Measurement, benchmark: Any
) -> None:
    """Times no generations and then all, so that the cost of asking can be taken out."""
    loading = timer.ask(child.load, measurement.copies)
    calls = iter([0, work.generations])
    try:
        benchmark.pedantic(timer.ask, setup=lambda: ((child.advance, next(calls)), {}), rounds=2)
    finally:  # no time counts until its result has been checked
        times = benchmark.stats.stats.data if benchmark.stats is not None else []
        taken, times[:] = times[:], []
    if not taken:
        pytest.skip("pytest-benchmark is disabled, as it is under xdist")
    if timer.ask(child.digests) != {work.expected}:
        raise Unranked("wrong", "The timed run gave the wrong cells.")
    idle, busy = taken
    if measurement.record is None:
        measurement.record = benchmark.stats
    # If noise swamps the difference, the whole time is the only honest figure.
    measurement.record.update((busy - idle if busy > idle else busy) / measurement.copies)
    measurement.load_seconds.append(loading)
    measurement.status = "ok"
