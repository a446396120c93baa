"""Finds the reading of each candidate that comes closest to Life."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from .._spec.grid import Size
from .candidates import Candidate
from .forms import size_of_grid
from .guesses import declared_sizes, forms_to_try, sizes_from
from .reading import Reading
from .scoring import EXACT
from .script import script_of
from .setups import SQUARE, Setup, first_size, setups_of
from .submissions import Submission
from .trial import Trial, try_reading
from .watchdog import Stopped

LIKE_LIFE = 0.3
"""A score that only an attempt at Life gets."""
UNLIKE_LIFE = 0.05
CLEARLY_BETTER = 0.2
NARROW_DTYPES = ("uint8", "int8")


class Search:
    """The readings of one candidate, tried until one is exact or the time is up."""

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
        if not self.best or self.score < EXACT or len(self.best.reading.source) > 1:
            return
        reading, names = self.best.reading, script_of(self._submission).names_read
        if reading.form.container == "an array" or self.best.answered_with_array:
            dtype = next((name for name in NARROW_DTYPES if name in names), None)
            form = reading.form._replace(container="an array", dtype=dtype)
            with suppress(Stopped):
                trial = try_reading(self.candidate, replace(reading, form=form), self.best.size)
                self.best = trial if trial.score == EXACT else self.best

    def _trials_at_any_size(self) -> Iterator[Trial]:
        script = script_of(self._submission)
        for setup in setups_of(self.candidate, self._submission):
            answers_on_lists = False
            for form in forms_to_try(setup.own, setup.named, self.candidate, script):
                # grid.copy() is a right copy of an array, and a classic wrong one of lists.
                if form.container == "an array" and answers_on_lists and not self._uses_arrays():
                    continue
                reading = replace(setup.reading, form=form)
                for trial in self._trials_of(reading):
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

    def _trials_of(self, reading: Reading) -> Iterator[Trial]:
        if self._size:
            # Its grid may be indexed [x][y], and the size may or may not count a ring.
            for width, height in dict.fromkeys([self._size, self._size[::-1]]):
                yield self._at_one_size(reading, Size(width, height), is_declared=True)
                larger = self._at_one_size(reading, Size(width + 2, height + 2), is_declared=True)
                if larger.reading.has_ring:
                    yield larger
            return
        yield (trial := try_reading(self.candidate, reading, first_size(reading)))
        if not reading.takes_one_side and (trial.may_need_another_size or trial.score):
            yield try_reading(self.candidate, reading, SQUARE)

    def _trials_at_own_size(self) -> Iterator[Trial]:
        for setup, first in [] if self._size else self._may_need_a_size:
            reading = replace(setup.reading, form=first.reading.form)
            own = None if reading.form.is_sparse else size_of_grid(setup.own)
            declared = [own] if own else declared_sizes(setup.named)
            bare = [] if own else [first.other_size, *sizes_from(self.candidate.constants)]
            for size in dict.fromkeys(s for s in [*declared, *bare] if s and min(s) > 3):
                yield (trial := self._at_one_size(reading, size, size in declared))
                if not trial.may_need_another_size and (trial.score or 0) <= UNLIKE_LIFE:
                    break  # it was large enough, and still nothing like Life

    def _at_one_size(self, reading: Reading, size: Size, is_declared: bool) -> Trial:
        fixed = replace(reading, only_size=size, size_is_declared=is_declared)
        return try_reading(self.candidate, fixed, size)


def _is_from_numpy(value: object) -> bool:
    return str(getattr(value, "__module__", getattr(value, "__name__", ""))).startswith("numpy")


def is_misuse(trial: Trial) -> bool:
    """Whether its error is more likely to come of how it was called than of a mistake in it."""
    return isinstance(trial.error, TypeError | AttributeError)


def _is_better(trial: Trial, best: Trial) -> bool:
    if trial.score is None or best.score is None:
        return trial.score is not None or (is_misuse(best) and not is_misuse(trial))
    # On a larger grid a fault at the edges counts for less, which is no reason to fix the size.
    narrows = trial.reading.only_size and not best.reading.only_size and trial.score < EXACT
    return trial.score > best.score + (CLEARLY_BETTER if narrows else 0)
