"""The one benchmark. The plugin's `Benchmark` supplies its turns."""

from typing import Any

from .plugin import Benchmark, Turn
from .results import FAULTS


def test_speed(contest: Benchmark, turn: Turn, benchmark: Any) -> None:
    measurement = contest.take_turn(turn, benchmark)
    benchmark.skipped = True  # a turn that had nothing to time is no misuse of the fixture
    assert measurement.status not in FAULTS, measurement.reason
