"""A pytest plugin that runs a contest. `life bench` and `pytest bench/` both register it.

Each round of each backend is a test of its own, so that backends take turns and any drift in the
machine's speed hits all alike. The rounds are then folded into one pytest-benchmark entry.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pytest

from .._conformance.subject import Naming
from . import document, player
from .contestant import Contestant, Entry, Unranked
from .workloads import Prepared, Preset, Workload


class Turn(NamedTuple):
    workload: Workload
    round: int
    naming: Naming

    def __str__(self) -> str:
        return f"{self.workload.name}-{self.naming.backend}-round{self.round + 1}"


class Contest:
    def __init__(
        self,
        namings: Sequence[Naming],
        workloads: Sequence[Workload],
        preset: Preset,
        progress: Callable[[str, int, int], None] = lambda text, done, total: None,
    ) -> None:
        self._preset, self._progress = preset, progress
        self._turns = [
            Turn(workload, round, naming)
            for workload in workloads
            for round in range(preset.rounds)
            for naming in namings
        ]
        self._turns_done = 0
        self._contestants: dict[Naming, Contestant] = {}
        self._workloads: dict[str, dict[str, Any]] = {}
        self._entries: dict[tuple[str, str], Entry] = {}
        self._current: tuple[Workload, Prepared] | None = None
        self.errors: list[BaseException] = []

    def take_turn(self, turn: Turn, benchmark: Any) -> Entry:
        doing = "Timing" if turn.naming in self._contestants else "Checking"
        self._progress(
            f"{doing} {turn.naming.backend}, {turn.workload.name}",
            self._turns_done,
            len(self._turns),
        )
        if turn.naming not in self._contestants:
            self._contestants[turn.naming] = Contestant(turn.naming, self._preset)
        contestant, work = self._contestants[turn.naming], self._prepared(turn.workload)
        entry = self._entries.setdefault((contestant.name, turn.workload.name), Entry())
        try:
            if entry.status is None:
                contestant.admit(work, entry)
            if entry.status in (None, "ok") and turn.round < entry.rounds:
                _play_round(contestant, work, entry, benchmark)
                document.label(entry, contestant.name, turn.workload.name)
        except Unranked as unranked:
            if entry.record is not None:
                entry.record.stats.data.clear()
            entry.status, entry.reason, entry.record = unranked.status, unranked.reason, None
        self._turns_done += 1
        return entry

    def _prepared(self, workload: Workload) -> Prepared:
        if not self._current or self._current[0] is not workload:
            self._current = workload, workload.prepare()
            self._workloads[workload.name] = document.describe_workload(workload, self._current[1])
        return self._current[1]

    @pytest.fixture
    def contest(self) -> "Contest":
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
        for contestant in self._contestants.values():
            contestant.close()

    @pytest.hookimpl(tryfirst=True)
    def pytest_benchmark_generate_machine_info(self) -> dict[str, Any]:
        return document.machine_info()

    @pytest.hookimpl(tryfirst=True)
    def pytest_benchmark_generate_json(self) -> dict[str, Any]:
        return self.results()

    def results(self) -> dict[str, Any]:
        complete = self._turns_done == len(self._turns)
        contestants, workloads = self._contestants.values(), self._workloads.values()
        return document.build(contestants, workloads, self._entries, complete)


def _play_round(contestant: Contestant, work: Prepared, entry: Entry, benchmark: Any) -> None:
    """Times no generations and then all, so that the cost of asking can be taken out."""
    loading = contestant.ask(player.load, entry.copies)
    calls = iter([0, work.generations])
    try:
        benchmark.pedantic(
            contestant.ask, setup=lambda: ((player.advance, next(calls)), {}), rounds=2
        )
    finally:  # no time counts until its result has been checked
        times = benchmark.stats.stats.data if benchmark.stats is not None else []
        taken, times[:] = times[:], []
    if not taken:
        pytest.skip("pytest-benchmark is disabled, as it is under xdist")
    if contestant.ask(player.digests) != {work.expected}:
        raise Unranked("wrong", "The timed run gave the wrong cells.")
    idle, busy = taken
    if entry.record is None:
        entry.record = benchmark.stats
    # If noise swamps the difference, the whole time is the only honest figure.
    entry.record.update((busy - idle if busy > idle else busy) / entry.copies)
    entry.load_seconds.append(loading)
    entry.status = "ok"
