"""The pytest-benchmark suite behind `life bench`.

Each round of each subject is a test of its own, so that subjects take turns and any drift in the
machine's speed hits all alike. The library's JSON is read at the end, and the rounds are joined.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pytest

from .._conformance.verdict import Verdict
from . import child
from .document import Document, Entry, join_rounds
from .presets import Preset
from .timer import MAX_COPIES, Plan, Timer, Unranked
from .workloads import Workload

MAX_PROCESSES = 36  # that wait for their turns at one time, each with its memory


class Turn(NamedTuple):
    """One subject's round of one workload."""

    round: int
    workload: Workload
    timer: Timer
    indexes: range
    """Those of the workload's starts that belong to this round."""


def test_round(suite: "Suite", turn: Turn, benchmark: Any) -> None:
    """Times a call for no generations and then the real one, so that their difference can count."""
    _, workload, timer, _ = turn
    plan, elapsed = suite.prepare(turn), []
    # Every subject plays the same starts in this round, as many of them as its speed calls for.
    jobs = {index: workload.job(plan.boundary, index) for index in turn.indexes[: plan.copies]}
    answers = [workload.answer(job, index) for index, job in jobs.items()]

    def advance(generations: int) -> None:
        try:
            elapsed.append(timer.call(child.advance, generations))
        except KeyboardInterrupt:  # the library would keep half a timing; `exit` makes it drop that
            pytest.exit("interrupted")

    load_seconds = timer.call(child.load, list(jobs.values()))
    calls = iter([0, workload.generations])
    before = timer.call(child.time_reference)
    benchmark.pedantic(advance, setup=lambda: ((next(calls),), {}), rounds=2)
    after = timer.call(child.time_reference)
    if not timer.call(child.are_right, answers):
        raise Unranked("wrong", "The timed run gave the wrong cells.")
    benchmark.extra_info.update(
        backend=timer.check.backend,
        workload=workload.name,
        boundary=plan.boundary,
        verified=True,
        colonies_per_round=plan.copies,
        share_timed=plan.share_timed,
        load_seconds=load_seconds,
        converting_seconds=elapsed[1].converting - elapsed[0].converting,
        cores=elapsed[1].cores,
        # The reference job is too short to be kept waiting, as the round may have been.
        reference_seconds=(before + after) / 2 / elapsed[1].share_of_core,
        peak_bytes=plan.peak_bytes,
    )


class Suite:
    """The pytest plugin that deals out the turns, and keeps what each one found."""

    def __init__(
        self,
        checks: Sequence[Verdict],
        workloads: Sequence[Workload],
        preset: Preset,
        show_progress: Callable[[str, int, int], None],
    ) -> None:
        self._show_progress = show_progress
        counts = dict.fromkeys(workload.threads for workload in workloads)
        self._timers = [{n: Timer(check, preset, n) for n in counts} for check in checks]
        indexes = range(MAX_COPIES * preset.rounds)
        together = max(MAX_PROCESSES // len(counts), 2)
        # A workload's rounds lie far apart, so that no one slow spell has them all.
        self._turns = [
            Turn(round, workload, timers[workload.threads], indexes[round :: preset.rounds])
            for first in range(0, len(checks), together)
            for round in range(preset.rounds)
            for workload in workloads
            for timers in self._timers[first : first + together]
        ]
        self._last_turns = {turn.timer: turn for turn in self._turns}
        self._turns_done = 0
        self._rounds: list[Entry] = []
        self._machine_info: dict[str, Any] = {}
        self._document = Document()
        self.error: BaseException | None = None

    def prepare(self, turn: Turn) -> Plan:
        """Warms the subject up the first time. Skips a turn with nothing to time."""
        round, workload, timer, _ = turn
        name = timer.check.backend
        self._show_progress(f"Timing {name}, {workload.name}", self._turns_done, len(self._turns))
        self._document.add_workload(workload)
        if (name, workload.name) in self._document.unranked:
            pytest.skip("it gets no figure")
        plan = timer.plan(workload)
        if round >= plan.rounds:
            pytest.skip("its budget is spent")
        return plan

    def results(self) -> dict[str, Any]:
        for timers in self._timers:
            timer = next(iter(timers.values()))  # any count of threads stands for them all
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
            _, workload, timer, _ = self._turns[self._turns_done]
            self._document.unranked[timer.check.backend, workload.name] = error
        else:  # it is no backend's fault, and would only recur in every turn
            self.error, node.session.shouldstop = error, str(error)

    def pytest_runtest_logfinish(self) -> None:
        if (turn := self._turns[self._turns_done]) is self._last_turns[turn.timer]:
            turn.timer.close()
        self._turns_done += 1

    def pytest_benchmark_generate_commit_info(self) -> dict[str, Any]:
        return {}  # the working folder's repository is not what is being timed

    def pytest_benchmark_update_json(self, output_json: dict[str, Any]) -> None:
        self._machine_info, self._rounds = output_json["machine_info"], output_json["benchmarks"]

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        for timer in self._last_turns:
            timer.close()
        if not self._machine_info:  # nothing was timed, so the library made no JSON
            self._machine_info = config.hook.pytest_benchmark_generate_machine_info(config=config)
