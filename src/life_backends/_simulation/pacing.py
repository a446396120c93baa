"""Every choice in a run that depends on time. None of them changes how the run ends.

The clock is a parameter, so a test can make any of these choices fall where it likes.
"""

from collections.abc import Callable
from typing import Self

from .._core.capabilities import Capabilities
from .._core.snapshot import MAX_GENERATIONS

Clock = Callable[[], float]

MAX_GROWTH = 4  # from one chunk to the next
MIN_GAIN = 1.25  # in speed, for which a slow chunk is doubled
FIRST_TEST = 32  # generations
WORK_PER_CHECK = 30  # play this many times longer than a test or a copy took, before the next one
REPLAY_POINT_SECONDS = 2.0  # the least time between copies to replay from


class Stopwatch:
    """Adds up the time that is spent in its `with` blocks."""

    def __init__(self, clock: Clock) -> None:
        self.seconds, self._clock = 0.0, clock

    def __enter__(self) -> Self:
        self._began = self._clock()
        return self

    def __exit__(self, *exception: object) -> None:
        self.seconds += self._clock() - self._began


class ChunkSize:
    """The generations in one call: enough to be efficient, and few enough to answer Ctrl-C."""

    def __init__(self, hints: type[Capabilities]) -> None:
        self.generations = self._batch = hints.batch
        self._call_seconds = hints.call_seconds

    def adjust(self, generations: int, seconds: float) -> None:
        """Learn from a call. One that was cut short, and was quick, says nothing new."""
        if generations == self.generations or seconds > self._call_seconds:
            room = self._call_seconds / max(seconds, 1e-9)
            # Grow warily, since a spreading pattern makes each generation dearer than the last.
            growth = min(MAX_GROWTH, room, room**0.4)
            self.generations = max(1, round(generations * growth / self._batch)) * self._batch


class DoublingChunkSize(ChunkSize):
    """For a backend that jumps: a long call is its quickest way, and Ctrl-C can abandon one.

    Lengths are powers of two, so that each call meets the same moments as the last.
    """

    _rate = 0.0  # generations a second, in the last whole chunk

    def adjust(self, generations: int, seconds: float) -> None:
        if generations == self.generations:
            rate = generations / max(seconds, 1e-9)
            # Progress and checkpoints wait for a call, so a slow one grows only while that pays.
            if seconds < self._call_seconds or rate > MIN_GAIN * self._rate:
                self.generations = min(2 * generations, MAX_GENERATIONS)
            self._rate = rate


def chunk_size_for(hints: type[Capabilities]) -> ChunkSize:
    return DoublingChunkSize(hints) if hints.jumps else ChunkSize(hints)


class Schedule:
    """When to test whether the colony is still, and when to copy it, so that both cost little."""

    def __init__(self, playing: Stopwatch) -> None:
        self._playing = playing
        self._next_test, self._next_replay_point = 0.0, REPLAY_POINT_SECONDS

    def test_is_due(self, generations_played: int) -> bool:
        return generations_played >= FIRST_TEST and self._playing.seconds >= self._next_test

    def note_test(self, seconds: float) -> None:
        self._next_test = self._playing.seconds + WORK_PER_CHECK * seconds

    def replay_point_is_due(self) -> bool:
        return self._playing.seconds >= self._next_replay_point

    def note_replay_point(self, seconds: float) -> None:
        wait = max(REPLAY_POINT_SECONDS, WORK_PER_CHECK * seconds)
        self._next_replay_point = self._playing.seconds + wait
