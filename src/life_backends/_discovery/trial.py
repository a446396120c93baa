"""Tries one reading on one grid, and looks for the answer wherever it may be."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._spec.game import LIFE
from .._spec.grid import Cells, Size
from .._system.errors import LifeError, Unsupported
from .candidates import Candidate
from .places import RESULT, Place, holders_in, value_at
from .player import Player
from .reading import Reading
from .roles import COPY, SPARE
from .scoring import Closeness, closeness_of_grid, closeness_of_points, probe_of
from .script import script_of
from .watchdog import call_within

SECONDS, SECONDS_A_CELL = 0.5, 1e-4
COMPILERS, COMPILING_SECONDS = ("numba", "jax"), 15
ERRORS_OF_SIZE = (LookupError, ValueError, AssertionError, Unsupported)
LONGEST_TUPLE = 4


class Trial(NamedTuple):
    """How a reading fared. Without a score, it gave no grid."""

    reading: Reading
    size: Size
    score: float | None = None
    error: BaseException | None = None
    other_size: Size | None = None
    """The size of its answer, if that was not the size of the question."""
    answered_with_array: bool = False

    @property
    def may_need_another_size(self) -> bool:
        return isinstance(self.error, ERRORS_OF_SIZE) or bool(self.other_size)


def try_reading(candidate: Candidate, reading: Reading, size: Size) -> Trial:
    """Raises Stopped if the code does not finish."""
    probe = probe_of(size)

    def play() -> Player:
        player = Player(reading, probe, LIFE)
        player.load()
        player.call()
        return player

    compiles = any(name in sys.modules for name in COMPILERS)
    seconds = (COMPILING_SECONDS if compiles else SECONDS) + probe.size * SECONDS_A_CELL
    try:
        player = call_within(seconds, play)
    except (Exception, SystemExit) as error:
        return Trial(reading, size, error=error)
    best = Trial(reading, size)
    for place in _places_for_an_answer(candidate, reading, player, probe):
        with suppress(LifeError):
            answer = value_at(player.roots, place)
            closeness, other_size = _closeness(player, answer, probe)
            if best.score is None or closeness.score > best.score:
                found = replace(
                    reading, answer=place, edges=closeness.edges, has_ring=closeness.has_ring
                )
                best = Trial(
                    found, size, closeness.score, None, other_size, isinstance(answer, np.ndarray)
                )
    return best


def _places_for_an_answer(
    candidate: Candidate, reading: Reading, player: Player, probe: Cells
) -> Iterator[Place]:
    script, result = script_of(reading.submission), player.roots[RESULT]
    if result is not player.grid:
        yield (RESULT,)
    if isinstance(result, tuple) and len(result) <= LONGEST_TUPLE:
        yield from ((RESULT, index) for index in range(len(result)))
    if script.owns(type(result)) and result is not player.roots.get(reading.source[0]):
        yield (RESULT, *reading.source[1:])
    yield from ((name,) for name, role in reading.arguments if role in (SPARE, COPY))
    yield reading.source
    # If it has changed its own grid, that is its answer, however right a spare grid may be.
    if len(reading.source) > 1 and _is_unchanged(player, probe):
        root = reading.source[0]
        yield from holders_in(player.roots[root], (root,), candidate.names, script)


def _is_unchanged(player: Player, probe: Cells) -> bool:
    with suppress(LifeError):
        return np.array_equal(player.form.read(player.grid, player.size), probe)
    return False


def _closeness(player: Player, value: Any, probe: Cells) -> tuple[Closeness, Size | None]:
    if player.form.is_sparse:
        return closeness_of_points(probe, player.form.live_points(value)), None
    answer = player.form.read(value, player.size)
    other_size = Size(*reversed(answer.shape)) if answer.shape != probe.shape else None
    return closeness_of_grid(probe, answer), other_size
