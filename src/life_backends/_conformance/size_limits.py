"""Decides whether a failure is a bug, or only shows a grid size that the code does not support.

A backend declines a size by raising `Unsupported`. A student's script or program cannot, so a
lenient check (see `CaseRunner.lenient`) applies this rule in its place:

    A failure that the grid's size alone explains is a *refusal* of that size. A refusal is a
    limit of the code, and not a bug, unless it is an accident between sizes that the code accepts.

The size alone explains any failure on a grid under 3 cells a side, and any error that is raised
whatever the cells are. Nothing is a refusal if an assignment states the sizes.
"""

from .._core.game import Boundary, Game
from .._core.grid import Size
from .._system.errors import Unsupported
from .case import Case, random_cells
from .case_runner import CaseRunner, Failure
from .coverage import Coverage
from .sizes import MIN_CONCLUSIVE_SIDE, MIN_SIDE

SUBSTITUTE_SQUARES = [Size(8, 8), Size(21, 21)]
MANY_SQUARES = [Size(side, side) for side in (*range(3, 34), 63, 64, 65, 129)]
MAX_SUBSTITUTE_SIDE = 128


class SizeLimits:
    """Tracks the grid sizes that the code under test turns out not to support.

    A student's code cannot declare its limits, so they are inferred from the tests that it fails.
    """

    def __init__(self, runner: CaseRunner, coverage: Coverage) -> None:
        self._runner, self._coverage = runner, coverage
        self._refusals: dict[tuple[Size, Game], Failure] = {}
        self._min_side = 1

    def require_supported(self, case: Case) -> None:
        """Raise Unsupported if earlier failures show that the code cannot run this grid size."""
        is_too_narrow = min(case.size) < self._min_side and not case.is_on_plane
        if is_too_narrow or (case.size, case.game) in self._refusals:
            raise Unsupported(f"the code does not support {case.size}")

    def record_if_refusal(self, failure: Failure) -> bool:
        """Mark a failed test's grid size as unsupported, if that size alone caused the failure.

        Return whether the size was marked.
        """
        if not self._is_refusal(failure):
            return False
        size = failure.case.size
        self._refusals[size, failure.case.game] = failure
        # A long, narrow grid may have been refused for its length, so only a tiny grid counts.
        if min(size) < MIN_SIDE and max(size) < MIN_CONCLUSIVE_SIDE:
            self.rule_out_narrow_grids(size)
        return True

    def rule_out_narrow_grids(self, size: Size) -> None:
        """Mark as unsupported every grid whose width or height is at most `min(size)` cells."""
        self._min_side = min(size) + 1

    def find_bug(self) -> Failure | None:
        """Return the first failure that was blamed on an unsupported grid size but is a bug.

        Return None if there is no such failure. Call this after the last test case, because the
        answer depends on which sizes worked.
        """
        return next(filter(self._is_bug, self._refusals.values()), None)

    def can_replace(self, failure: Failure, smaller: Failure) -> bool:
        """Return whether `smaller`, a simplified version of `failure`, may be reported instead.

        It may not if it fails only because the code does not support so small a grid.
        """
        if failure in self._refusals.values():
            return min(smaller.case.size) >= MIN_SIDE
        return not self._is_refusal(smaller)

    def substitute_sizes(self, group: str, boundary: Boundary, declined: list[Case]) -> list[Size]:
        """Return other grid sizes to try, after the code rejected some of a group's test cases.

        `declined` holds the rejected cases. The list is empty if no substitutes are needed.
        """
        game, required = Game(boundary=boundary), self._runner.required_sizes
        has_gap = any(case.game == game and min(case.size) >= MIN_SIDE for case in declined)
        if not has_gap or self._runner.only_size or boundary == "plane":
            return []
        if group == "sizes":
            return MANY_SQUARES
        if required:
            return [required.nearest_to(SUBSTITUTE_SQUARES[-1].width)]
        accepted = [s for s in self._coverage.accepted_sizes[game] if max(s) <= MAX_SUBSTITUTE_SIDE]
        if not accepted or set(SUBSTITUTE_SQUARES) & set(accepted):
            return SUBSTITUTE_SQUARES
        return [*SUBSTITUTE_SQUARES, max(accepted, key=lambda size: (min(size), size))]

    def _is_refusal(self, failure: Failure) -> bool:
        """Return whether a test failed only because the code does not support its grid size.

        That is assumed for a grid under 3 cells wide or high, and for an error that recurs on other
        grids of the same size. It is never assumed in a strict check, or if an assignment sets the
        sizes.
        """
        runner, case = self._runner, failure.case
        if not runner.lenient or runner.required_sizes or case.is_on_plane:
            return False
        if min(case.size) < MIN_SIDE and not runner.only_size:
            return True
        others = (Case(random_cells(*case.size, density), game=case.game) for density in (0, 0.4))
        retries = map(runner.compare, others)
        return failure.raised and all(retry and retry.raised for retry in retries)

    def _is_bug(self, refusal: Failure) -> bool:
        """Return whether `refusal`, a failure blamed on an unsupported grid size, is really a bug.

        It is a bug if the code ran no grid at all, or ran another grid of the same size. It is also
        a bug if both smaller and larger grids worked, unless the grid is tiny or the code rejected
        it on purpose, with its own `raise`, `assert` or exit status.
        """
        if not self._coverage.compared:
            return True
        size, error = refusal.case.size, refusal.backend_error
        if min(size) < MIN_CONCLUSIVE_SIDE or not error:
            return False
        if error.is_deliberate:  # code that always exits still passes the grids that never change
            return size in self._coverage.accepted_sizes[refusal.case.game]
        return self._coverage.is_between_accepted_sizes(size)
