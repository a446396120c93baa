"""The pytest-benchmark suite behind `life bench`.

Each round of each backend is a test of its own, so that backends take turns and any drift in the
machine's speed hits all alike. The library's JSON is read at the end, and the rounds are joined.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pytest

from .._backends.spec import BackendSpec
from . import child, document
from .rounds import join_rounds
from .timer import BackendTimer, Plan, Unranked
from .workloads import Preset, Workload


class Turn(NamedTuple):
    """One backend's round of one workload."""

    workload: Workload
    round: int
    spec: BackendSpec


def test_round(suite: "Suite", turn: Turn, benchmark: Any) -> None:
    """Times a call for no generations and then the real one, so that their difference can count."""
    timer, plan = suite.prepare(turn)

    def advance(generations: int) -> None:
        try:
            timer.call(child.advance, generations)
        except KeyboardInterrupt:  # the library would keep half a timing; `exit` makes it drop that
            pytest.exit("interrupted")

    load_seconds = timer.call(child.load, turn.spec, plan.copies)
    calls = iter([0, turn.workload.generations])
    benchmark.pedantic(advance, setup=lambda: ((next(calls),), {}), rounds=2)
    if timer.call(child.digests) != {turn.workload.expected}:
        raise Unranked("wrong", "The timed run gave the wrong cells.")
    benchmark.extra_info.update(
        backend=turn.spec.name,
        workload=turn.workload.name,
        verified=True,
        colonies_per_round=plan.copies,
        load_seconds=load_seconds,
        peak_bytes=plan.peak_bytes,
    )


class Suite:
    """The pytest plugin that deals out the turns, and keeps what each one found."""

    def __init__(
        self,
        specs: Sequence[BackendSpec],
        workloads: Sequence[Workload],
        preset: Preset,
        show_progress: Callable[[str, int, int], None] = lambda text, done, total: None,
    ) -> None:
        self._preset, self._show_progress = preset, show_progress
        self._turns = [
            Turn(workload, round, spec)
            for workload in workloads
            for round in range(preset.rounds)
            for spec in specs
        ]
        self._turns_done = 0
        self._timers: dict[BackendSpec, BackendTimer] = {}
        self._plans: dict[tuple[BackendSpec, Workload], Plan] = {}
        self._rounds: list[dict[str, Any]] = []
        self._machine_info: dict[str, Any] = {}
        self._document = document.Document()
        self.error: BaseException | None = None

    def prepare(self, turn: Turn) -> tuple[BackendTimer, Plan]:
        """Checks and warms up the backend the first time. Skips a turn with nothing to time."""
        workload, round, spec = turn
        doing = "Timing" if spec in self._timers else "Checking"
        text = f"{doing} {spec.name}, {workload.name}"
        self._show_progress(text, self._turns_done, len(self._turns))
        if spec not in self._timers:
            self._timers[spec] = BackendTimer(spec, self._preset)
        self._document.add_workload(workload)
        if (spec.name, workload.name) in self._document.unranked:
            pytest.skip("it gets no figure")
        if (spec, workload) not in self._plans:
            self._plans[spec, workload] = self._timers[spec].plan(workload)
        if round >= self._plans[spec, workload].rounds:
            pytest.skip("its budget is spent")
        return self._timers[spec], self._plans[spec, workload]

    def results(self) -> dict[str, Any]:
        for timer in self._timers.values():
            self._document.add_backend(timer.check, timer.startup)
        complete = self._turns_done == len(self._turns)
        return self._document.as_json(self._machine_info, join_rounds(self._rounds), complete)

    @pytest.fixture
    def suite(self) -> "Suite":
        return self

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        metafunc.parametrize("turn", self._turns)

    def pytest_exception_interact(self, node: pytest.Item, call: pytest.CallInfo[Any]) -> None:
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, Unranked):
            workload, _, spec = self._turns[self._turns_done]
            self._document.unranked[spec.name, workload.name] = error
        else:  # it is no backend's fault, and would only recur in every turn
            self.error, node.session.shouldstop = error, str(error)

    def pytest_runtest_logfinish(self) -> None:
        self._turns_done += 1

    def pytest_benchmark_generate_commit_info(self) -> dict[str, Any]:
        return {}  # the working folder's repository is not what is being timed

    def pytest_benchmark_update_json(self, output_json: dict[str, Any]) -> None:
        self._machine_info, self._rounds = output_json["machine_info"], output_json["benchmarks"]

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        for timer in self._timers.values():
            timer.close()
        if not self._machine_info:  # nothing was timed, so the library made no JSON
            self._machine_info = config.hook.pytest_benchmark_generate_machine_info(config=config)
