"""Tries the usages of one candidate in turn, and keeps the one that comes closest to Life."""

import itertools
import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from ..._core.grid import Size
from ..._system.caching import cached_property
from ..calling.arguments import SHAPE, SIZE, WIDTH, with_sides_swapped
from ..calling.forms import SHARED_ROWS, size_of_grid
from ..calling.grid_places import MODULE
from ..calling.usage import Usage
from ..loading.candidates import Candidate
from ..loading.script import script_of
from ..loading.syntax import sides_measured
from ..loading.watchdog import Stopped
from ..project import Project
from .guesses import declared_sizes, forms_to_try, sizes_from
from .objects import OBLONG, SQUARE, first_size, takes_a_size
from .own_grids import own_grids
from .scoring import EXACT, LIKE_LIFE, UNLIKE_LIFE
from .setups import Setup, setups_of
from .trials import Trial, try_usage

LARGEST_COUNT = 9  # a number up to this may be about neighbours
CLEARLY_BETTER = 0.2
TRIALS_A_TURN = 6  # of one setup, before the next has its turn
MIN_SECONDS = 1e-4  # for a trial, since the clock may be too coarse to show it
MAX_CELLS_AT_ONCE = 40_000  # a larger grid of its own is tried only when all else has been


class Search:
    """The usages of one candidate, tried in turn until one is exact."""

    def __init__(self, candidate: Candidate, project: Project, size: Size | None) -> None:
        self.candidate, self._project, self._size = candidate, project, size
        self.best: Trial | None = None
        """The closest so far."""
        self.first: Trial | None = None
        """The likeliest, or else one in which it lacked something that is not here."""
        self._waiting: deque[Iterator[Trial]] = deque()
        self._trials = self._all_trials()
        self.seconds = 0.0
        self.nearest_change: Trial | None = None
        """The closest of those that made some other grid of the one that they were given."""
        self.with_shared_rows: Trial | None = None
        """The first in which it made an answer whose rows are all one list."""
        self.is_over = self.has_returned = self.is_endless = False

    @property
    def score(self) -> float:
        return (self.best.score or 0) if self.best else 0

    def try_next(self) -> None:
        began, trial = time.process_time(), None
        try:
            if trial := next(self._trials, None):
                self._note(trial)
        except Stopped:
            self.is_endless = True
        except Exception:  # even looking at their objects may run their code
            trial = None
        self.is_over = not trial or self.score == EXACT
        self.seconds += max(time.process_time() - began, MIN_SECONDS)

    def _note(self, trial: Trial) -> None:
        if not self.first or isinstance(trial.error, OSError | ImportError):
            self.first = trial
        if trial.usage.answer_shares_rows and trial.usage.form.container != SHARED_ROWS:
            self.with_shared_rows = self.with_shared_rows or trial
        if _is_better(trial, self.best):
            self.best = trial
        if not trial.usage.form.is_sparse:
            self.has_returned |= trial.error is None
            if trial.score and _is_better(trial, self.nearest_change):
                self.nearest_change = trial

    def _all_trials(self) -> Iterator[Trial]:
        """The likeliest forms of every setup come before the other forms of any."""
        for setup in setups_of(self.candidate, self._project):
            self._waiting.append(trials := self._trials_with(setup))
            yield from itertools.islice(trials, TRIALS_A_TURN)
        while self._waiting:
            trials = self._waiting.popleft()
            if first := next(trials, None):
                self._waiting.append(trials)
                yield first
                yield from itertools.islice(trials, TRIALS_A_TURN)

    def _trials_with(self, setup: Setup) -> Iterator[Trial]:
        answers_on_lists, unfit = False, set()
        script, has_bound_size = script_of(self._project), self._is_bound(setup)
        for form in forms_to_try(setup.own, setup.named, self.candidate, script):
            # grid.copy() is a right copy of an array, and a classic wrong one of lists.
            if form.container == "an array" and answers_on_lists and not self._uses_arrays():
                continue
            if form.container in unfit and form.cell_class is None:
                continue
            is_bound = has_bound_size and not form.is_sparse
            usage = replace(setup.usage, form=form)
            for trial in self._trials_of(usage, size_of_grid(setup.own), is_bound):
                if trial.score == EXACT or trial.usage.only_size or not is_bound:
                    yield trial
            if form.container == "lists" and (trial.score or 0) > UNLIKE_LIFE:
                answers_on_lists = True
            if _may_be_the_size(trial) and not (self._size or trial.usage.only_size):
                self._waiting.append(at_own_size := self._trials_at_own_size(setup, trial))
                if trial is self.best and self.score >= LIKE_LIFE:
                    yield from at_own_size
            if form.container not in ("lists", "an array") and _is_the_container(trial.error):
                unfit.add(form.container)

    def _is_bound(self, setup: Setup) -> bool:
        """Whether globals hold its size, so that wrong cells at any other would be our doing."""
        size, numbers = size_of_grid(setup.own), {v for _, v in setup.named if type(v) is int}
        if not size or setup.usage.source[0] != MODULE or not _is_modest(size):
            return False
        return set(size) <= numbers and not sides_measured(self.candidate.trees_reached)

    def _uses_arrays(self) -> bool:
        """Whether its file has imported NumPy, and keeps no grid of lists."""
        module = script_of(self._project).module_at(self.candidate.definition.file)
        values = vars(module).values()
        has_lists = any(isinstance(value, list) and size_of_grid(value) for value in values)
        return any(map(_is_from_numpy, values)) and not has_lists

    def _trials_of(self, usage: Usage, own_size: Size | None, is_bound: bool) -> Iterator[Trial]:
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
            # A square is right with its sides in either order, so it must not be tried before that.
            if {WIDTH, SHAPE, SIZE} & set(usage.roles):
                construction = usage.construction and with_sides_swapped(usage.construction)
                arguments = with_sides_swapped(usage.arguments)
                swapped = replace(usage, construction=construction, arguments=arguments)
                yield try_usage(self.candidate, swapped, OBLONG)
                usage = swapped if own_size == OBLONG[::-1] else usage
            makes_squares = own_size is not None and own_size.width == own_size.height
            has_one_side = WIDTH not in usage.roles and self._measures_one_side
            square = replace(usage, measures_one_side=makes_squares or has_one_side)
            yield (trial := try_usage(self.candidate, square, SQUARE))
        is_fixed = is_bound or (own_size != first_size(usage) and not usage.form.is_sparse)
        if own_size and is_fixed and _is_modest(own_size) and (is_bound or _may_be_the_size(trial)):
            yield self._at_one_size(usage, own_size, is_declared=True)

    @cached_property
    def _measures_one_side(self) -> bool:
        sizes = filter(None, map(size_of_grid, own_grids(self._project).values()))
        are_square = all(size.width == size.height for size in sizes)
        return are_square and sides_measured(self.candidate.trees_reached) == 1

    def _trials_at_own_size(self, setup: Setup, first: Trial) -> Iterator[Trial]:
        usage, grids = replace(setup.usage, form=first.usage.form), own_grids(self._project)
        own = None if usage.form.is_sparse else size_of_grid(setup.own)
        declared = [own] if own else declared_sizes([*setup.named, *grids.items()])
        bare = [] if own else [first.other_size, *sizes_from(self.candidate.constants)]
        for size in dict.fromkeys(s for s in [*declared, *bare] if s and min(s) > 3):
            yield (trial := self._at_one_size(usage, size, size in declared))
            if not _may_be_the_size(trial):
                break  # it was large enough, and still nothing like Life

    def _at_one_size(self, usage: Usage, size: Size, is_declared: bool) -> Trial:
        """One size is no limit that it meant, if it is in bare numbers and others are offered."""
        asks = usage.is_told_size or sides_measured(self.candidate.trees_reached) > 0
        numbers = {number for number in self.candidate.constants if type(number) is int}
        is_bare = any({side, side - 1} & numbers for side in size if side > LARGEST_COUNT)
        is_in_doubt = (asks and not is_declared) or (is_bare and takes_a_size(usage))
        fixed = replace(usage, only_size=size, size_is_in_doubt=is_in_doubt and not self._size)
        return try_usage(self.candidate, fixed, size)


def _is_modest(size: Size) -> bool:
    return min(size) > 3 and math.prod(size) <= MAX_CELLS_AT_ONCE


def _is_the_container(error: BaseException | None) -> bool:
    """Whether other marks would do no better."""
    return isinstance(error, AttributeError | KeyError) or "subscriptable" in str(error)


def _may_be_the_size(trial: Trial) -> bool:
    """A flat list of the wrong width gives nothing like Life, and raises nothing."""
    is_flat = trial.usage.form.container == "a flat list" and trial.score is not None
    return trial.may_need_another_size or is_flat or abs(trial.score or 0) > UNLIKE_LIFE


def _is_from_numpy(value: object) -> bool:
    return str(getattr(value, "__module__", getattr(value, "__name__", ""))).startswith("numpy")


def _is_better(trial: Trial, best: Trial | None) -> bool:
    if best is None:
        return True
    if trial.score is None or best.score is None:
        return trial.score is not None
    # On a larger grid a fault at the edges counts for less, which is no reason to fix the size.
    narrows = trial.usage.only_size and not best.usage.only_size and trial.score < EXACT
    return trial.score > best.score + (CLEARLY_BETTER if narrows else 0)
