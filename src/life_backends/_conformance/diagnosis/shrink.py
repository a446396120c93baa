"""Shrinks a failing test case to the smallest and simplest case that still fails."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..._core.grid import Cells
from ..._system.errors import Unsupported
from ..case import all_grids
from ..case_runner import CaseRunner, Failure

SHRINK_SECONDS = 8
# Rows or columns are removed at this many positions, and then at the far end. Trying every
# position is too slow for a bug that shows only on a large grid.
MAX_POSITIONS_TRIED = 16
TINY_SHAPES = sorted(  # every height and width with at most 6 cells
    ((height, width) for height in range(1, 7) for width in range(1, 6 // height + 1)),
    key=lambda shape: shape[0] * shape[1],
)


class Shrinker:
    """Tries smaller and simpler versions of a failing case, and keeps each version that fails too.

    Args:
        runner: Makes the calls to the backend.
        failure: The failure to shrink.
        is_acceptable: Says whether a smaller failure may be reported in place of the original.
    """

    def __init__(
        self, runner: CaseRunner, failure: Failure, is_acceptable: Callable[[Failure], bool]
    ) -> None:
        self._runner, self._best, self._is_acceptable = runner, failure, is_acceptable
        self._deadline = time.monotonic() + SHRINK_SECONDS

    def shrink(self) -> Failure:
        """Return the smallest version of the failing test case that is found in a few seconds."""
        with suppress(TimeoutError):
            previous = None
            while previous is not self._best:
                previous = self._best
                self._remove_other_grids()
                self._reduce_generations()
                for axis in (0, 1):
                    self._remove_lines(axis)
                self._clear_cells()
                self._shrink_square()
            for cells in self._tiny_grids():
                if self._try(cells=cells):
                    break
        return self._best

    def _try(self, **changes: Any) -> bool:
        """Rerun the smallest failing test case so far, with the fields in `changes` replaced.

        If the new case fails in the same way, it becomes the smallest so far.

        Returns:
            Whether the change was kept.
        """
        if time.monotonic() > self._deadline:
            raise TimeoutError
        with suppress(Unsupported):
            failure = self._runner.find_failure(replace(self._best.case, **changes))
            is_same_kind = failure and type(failure.backend_error) is type(self._best.backend_error)
            if failure and is_same_kind and self._is_acceptable(failure):
                self._best = failure
                return True
        return False

    def _remove_other_grids(self) -> None:
        """Simplify the failing test case by dropping extra grids, as long as it still fails.

        Some cases advance extra grids beside the main grid, to expose state that leaks between
        them.
        """
        if self._best.case.interleaved:
            self._try(interleaved=False)
        for count in range(self._best.case.others_in_stack):
            if self._try(others_in_stack=count):
                break

    def _reduce_generations(self) -> None:
        case = self._best.case
        total = sum(case.calls)
        if len(case.calls) > 1:
            self._try(calls=(total,))
        if total <= 1:
            return
        cells = case.cells
        for _ in range(total):  # usually some single generation is wrong
            if self._try(cells=cells, calls=(1,)):
                return
            cells = replace(case, cells=cells, calls=(1,)).expected()[0]
        for step in _powers_of_two_down_from(total - 1):
            while (fewer := sum(self._best.case.calls) - step) > 0 and self._try(calls=(fewer,)):
                pass

    def _remove_lines(self, axis: int) -> None:
        """Delete rows (axis 0) or columns (axis 1) from a failing grid, as long as it still fails.

        Large blocks of them are tried first, and then smaller blocks.
        """
        for count in _powers_of_two_down_from(self._best.case.cells.shape[axis] // 2):
            first = 0
            while (length := self._best.case.cells.shape[axis]) > count and first < length:
                smaller = np.delete(self._best.case.cells, slice(first, first + count), axis)
                if not self._try(cells=smaller):
                    skips_to_end = count * MAX_POSITIONS_TRIED <= first + count < length - count
                    first = length - count if skips_to_end else first + count

    def _shrink_square(self) -> None:
        """Delete empty rows and columns from a failing square grid, as long as it still fails.

        One row and one column go at a time, because the tested code may accept only square grids.
        """
        while len(set((cells := self._best.case.cells).shape)) == 1:
            rows, columns = (np.flatnonzero(~cells.any(axis)) for axis in (1, 0))
            if not (len(rows) and len(columns)) or len(cells) == 1:
                return
            row, column = rows[len(rows) // 2], columns[len(columns) // 2]
            if not self._try(cells=np.delete(np.delete(cells, row, 0), column, 1)):
                return

    def _clear_cells(self) -> None:
        """Kill live cells in a failing grid, as long as it still fails. Try large sets first."""
        for count in _powers_of_two_down_from(int(self._best.case.cells.sum())):
            first = 0
            while first < len(live := np.flatnonzero(self._best.case.cells)):
                cells = self._best.case.cells.copy()
                cells.flat[live[first : first + count]] = 0
                if not self._try(cells=cells):
                    first += count

    def _tiny_grids(self) -> Iterator[Cells]:
        """Yield every grid that has at most 6 cells, and fewer than the smallest failing grid.

        These include shapes that deleting rows and columns from the failing grid could never reach.
        """
        for height, width in TINY_SHAPES:
            if height * width < self._best.case.cells.size:
                yield from sorted(all_grids(height, width), key=np.count_nonzero)


def _powers_of_two_down_from(number: int) -> Iterator[int]:
    return (1 << power for power in reversed(range(number.bit_length())))
