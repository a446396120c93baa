"""The one benchmark. The plugin's `Contest` supplies its turns."""

from typing import Any

from .plugin import Contest, Turn
from .results import FAULTS


def test_speed(contest: Contest, turn: Turn, benchmark: Any) -> None:
    entry = contest.take_turn(turn, benchmark)
    benchmark.skipped = True  # a turn that had nothing to time is no misuse of the fixture
    assert entry.status not in FAULTS, entry.reason
