"""Tries the usages of one candidate on a grid, and keeps the one that comes closest to Life."""

import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..._spec.game import LIFE
from ..._spec.grid import Cells, Size
from ..._system.errors import LifeError, Unsupported
from ..calling.arguments import COPY, SPARE
from ..calling.forms import size_of_grid
from ..calling.grid_places import RESULT, Place, holders_in, value_at
from ..calling.player import Player
from ..calling.usage import Usage
from ..loading.candidates import Candidate
from ..loading.script import script_of
from ..loading.watchdog import Stopped, call_within
from ..submission import Submission
from .guesses import declared_sizes, forms_to_try, sizes_from
from .scoring import EXACT, Closeness, closeness_of_grid, closeness_of_points, probe_of
from .setups import SQUARE, Setup, first_size, setups_of

SECONDS, SECONDS_A_CELL = 0.5, 1e-4
COMPILERS, COMPILING_SECONDS = ("numba", "jax"), 15
ERRORS_OF_SIZE = (LookupError, ValueError, AssertionError, Unsupported)
LONGEST_TUPLE = 4

LIKE_LIFE = 0.3
"""A score that only an attempt at Life gets."""
UNLIKE_LIFE = 0.05
CLEARLY_BETTER = 0.2
NARROW_DTYPES = ("uint8", "int8")


class Trial(NamedTuple):
    """How a usage fared. Without a score, it gave no grid."""

    usage: Usage
    size: Size
    score: float | None = None
    error: BaseException | None = None
    other_size: Size | None = None
    """The size of its answer, if that was not the size of the question."""
    answered_with_array: bool = False

    @property
    def may_need_another_size(self) -> bool:
        return isinstance(self.error, ERRORS_OF_SIZE) or bool(self.other_size)


def try_usage(candidate: Candidate, usage: Usage, size: Size) -> Trial:
    """Raises Stopped if the code does not finish."""
    probe = probe_of(size)

    def play() -> Player:
        player = Player(usage, probe, LIFE)
        player.load()
        player.call()
        return player

    compiles = any(name in sys.modules for name in COMPILERS)
    seconds = (COMPILING_SECONDS if compiles else SECONDS) + probe.size * SECONDS_A_CELL
    try:
        player = call_within(seconds, play)
    except (Exception, SystemExit) as error:
        return Trial(usage, size, error=error)
    best = Trial(usage, size)
    for place in _places_for_an_answer(candidate, usage, player, probe):
        with suppress(LifeError):
            answer = value_at(player.roots, place)
            closeness, other_size = _closeness(player, answer, probe)
            if best.score is None or closeness.score > best.score:
                found = replace(
                    usage, answer=place, edges=closeness.edges, has_ring=closeness.has_ring
                )
                best = Trial(
                    found, size, closeness.score, None, other_size, isinstance(answer, np.ndarray)
                )
    return best


def _places_for_an_answer(
    candidate: Candidate, usage: Usage, player: Player, probe: Cells
) -> Iterator[Place]:
    script, result = script_of(usage.submission), player.roots[RESULT]
    if result is not player.grid:
        yield (RESULT,)
    if isinstance(result, tuple) and len(result) <= LONGEST_TUPLE:
        yield from ((RESULT, index) for index in range(len(result)))
    if script.owns(type(result)) and result is not player.roots.get(usage.source[0]):
        yield (RESULT, *usage.source[1:])
    yield from ((name,) for name, role in usage.arguments if role in (SPARE, COPY))
    yield usage.source
    # If it has changed its own grid, that is its answer, however right a spare grid may be.
    if len(usage.source) > 1 and _is_unchanged(player, probe):
        root = usage.source[0]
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


class Search:
    """The usages of one candidate, tried until one is exact or the time is up."""

    def __init__(self, candidate: Candidate, submission: Submission, size: Size | None) -> None:
        self.candidate, self._submission, self._size = candidate, submission, size
        self.best: Trial | None = None
        """The closest so far or, if none has given a grid, the likeliest."""
        self._may_need_a_size: list[tuple[Setup, Trial]] = []
        self._at_any_size = self._trials_at_any_size()
        self.has_begun = self.is_endless = False

    @property
    def score(self) -> float:
        return self.best.score or 0 if self.best else 0

    def at_any_size(self, deadline: float) -> None:
        """It goes on from where the last call left off."""
        self._run(self._at_any_size, deadline)

    def at_its_own_size(self, deadline: float) -> None:
        self._run(self._trials_at_own_size(), deadline)

    def _run(self, trials: Iterator[Trial], deadline: float) -> None:
        self.has_begun = True
        try:
            while self.score < EXACT and not self.is_endless and time.process_time() < deadline:
                if not (trial := next(trials, None)):
                    break
                if self.best is None or _is_better(trial, self.best):
                    self.best = trial
        except Stopped:
            self.is_endless = True

    def prefer_arrays(self) -> None:
        """Code for arrays is often right on lists too, but should be timed on what it is for."""
        if not self.best or self.score < EXACT or len(self.best.usage.source) > 1:
            return
        usage, names = self.best.usage, script_of(self._submission).names_read
        if usage.form.container == "an array" or self.best.answered_with_array:
            dtype = next((name for name in NARROW_DTYPES if name in names), None)
            form = usage.form._replace(container="an array", dtype=dtype)
            with suppress(Stopped):
                trial = try_usage(self.candidate, replace(usage, form=form), self.best.size)
                self.best = trial if trial.score == EXACT else self.best

    def _trials_at_any_size(self) -> Iterator[Trial]:
        script = script_of(self._submission)
        for setup in setups_of(self.candidate, self._submission):
            answers_on_lists = False
            for form in forms_to_try(setup.own, setup.named, self.candidate, script):
                # grid.copy() is a right copy of an array, and a classic wrong one of lists.
                if form.container == "an array" and answers_on_lists and not self._uses_arrays():
                    continue
                usage = replace(setup.usage, form=form)
                for trial in self._trials_of(usage):
                    yield trial
                if form.container == "lists" and (trial.score or 0) > UNLIKE_LIFE:
                    answers_on_lists = True
                if trial.may_need_another_size or (trial.score or 0) > UNLIKE_LIFE:
                    self._may_need_a_size.append((setup, trial))

    def _uses_arrays(self) -> bool:
        """Whether its file has imported NumPy, and keeps no grid of lists."""
        module = script_of(self._submission).module_at(self.candidate.definition.file)
        values = vars(module).values()
        has_lists = any(isinstance(value, list) and size_of_grid(value) for value in values)
        return any(map(_is_from_numpy, values)) and not has_lists

    def _trials_of(self, usage: Usage) -> Iterator[Trial]:
        if self._size:
            # Its grid may be indexed [x][y], and the size may or may not count a ring.
            for width, height in dict.fromkeys([self._size, self._size[::-1]]):
                yield self._at_one_size(usage, Size(width, height), is_declared=True)
                larger = self._at_one_size(usage, Size(width + 2, height + 2), is_declared=True)
                if larger.usage.has_ring:
                    yield larger
            return
        yield (trial := try_usage(self.candidate, usage, first_size(usage)))
        if not usage.takes_one_side and (trial.may_need_another_size or trial.score):
            yield try_usage(self.candidate, usage, SQUARE)

    def _trials_at_own_size(self) -> Iterator[Trial]:
        for setup, first in [] if self._size else self._may_need_a_size:
            usage = replace(setup.usage, form=first.usage.form)
            own = None if usage.form.is_sparse else size_of_grid(setup.own)
            declared = [own] if own else declared_sizes(setup.named)
            bare = [] if own else [first.other_size, *sizes_from(self.candidate.constants)]
            for size in dict.fromkeys(s for s in [*declared, *bare] if s and min(s) > 3):
                yield (trial := self._at_one_size(usage, size, size in declared))
                if not trial.may_need_another_size and (trial.score or 0) <= UNLIKE_LIFE:
                    break  # it was large enough, and still nothing like Life

    def _at_one_size(self, usage: Usage, size: Size, is_declared: bool) -> Trial:
        fixed = replace(usage, only_size=size, size_is_declared=is_declared)
        return try_usage(self.candidate, fixed, size)


def _is_from_numpy(value: object) -> bool:
    return str(getattr(value, "__module__", getattr(value, "__name__", ""))).startswith("numpy")


def is_misuse(trial: Trial) -> bool:
    """Whether its error is more likely to come of how it was called than of a mistake in it."""
    return isinstance(trial.error, TypeError | AttributeError)


def _is_better(trial: Trial, best: Trial) -> bool:
    if trial.score is None or best.score is None:
        return trial.score is not None or (is_misuse(best) and not is_misuse(trial))
    # On a larger grid a fault at the edges counts for less, which is no reason to fix the size.
    narrows = trial.usage.only_size and not best.usage.only_size and trial.score < EXACT
    return trial.score > best.score + (CLEARLY_BETTER if narrows else 0)
