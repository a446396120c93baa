"""Makes a failing case as small as it will go."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..._core.grid import Cells
from ..._system.errors import Unsupported
from ..case_runner import CaseRunner
from ..cases.case import every_block
from ..failure import Failure, failure_of

SHRINK_SECONDS = 8
# Lines are removed at this many places, and then at the far end. Trying every place is too slow
# for a fault that shows only on a large grid.
PLACES_TRIED = 16
TINY_SHAPES = sorted(
    ((height, width) for height in range(1, 7) for width in range(1, 6 // height + 1)),
    key=lambda shape: shape[0] * shape[1],
)


class Shrinker:
    """Tries smaller and simpler cases for a few seconds, and keeps each one that still fails."""

    def __init__(self, runner: CaseRunner, failure: Failure) -> None:
        self._runner, self._best = runner, failure
        self._deadline = time.monotonic() + SHRINK_SECONDS

    def smallest(self) -> Failure:
        with suppress(TimeoutError):
            before = None
            while before is not self._best:
                before = self._best
                self._simplify_calls()
                for axis in (0, 1):
                    self._remove_lines(axis)
                self._clear_cells()
                self._remove_empty_crosses()
            for cells in self._tiny_grids():
                if self._try(cells=cells):
                    break
        return self._best

    def _try(self, **changes: object) -> bool:
        """Keep the changed case if it still fails in the same way."""
        if time.monotonic() > self._deadline:
            raise TimeoutError
        with suppress(Unsupported):
            failure = failure_of(self._runner, replace(self._best.case, **changes))  # type: ignore[arg-type]
            if failure and type(failure.backend_error) is type(self._best.backend_error):
                self._best = failure
                return True
        return False

    def _simplify_calls(self) -> None:
        if self._best.case.with_others:
            self._try(with_others=False)
        for others in range(self._best.case.others_in_stack):
            if self._try(others_in_stack=others):
                break
        case = self._best.case
        total = sum(case.calls)
        if len(case.calls) > 1:
            self._try(calls=(total,))
        if total <= 1:
            return
        cells = case.cells
        for _ in range(total):  # most often, one generation on its own is wrong
            if self._try(cells=cells, calls=(1,)):
                return
            cells = replace(case, cells=cells, calls=(1,)).expected()[0]
        for fewer in _halvings(total - 1):
            while (left := sum(self._best.case.calls) - fewer) > 0 and self._try(calls=(left,)):
                pass

    def _remove_lines(self, axis: int) -> None:
        for count in _halvings(self._best.case.cells.shape[axis] // 2):
            first = 0
            while (length := self._best.case.cells.shape[axis]) > count and first < length:
                without = np.delete(self._best.case.cells, slice(first, first + count), axis)
                if not self._try(cells=without):
                    is_middle = count * PLACES_TRIED <= first + count < length - count
                    first = length - count if is_middle else first + count

    def _remove_empty_crosses(self) -> None:
        """Code that takes only squares can lose a row only together with a column."""
        while len(set((cells := self._best.case.cells).shape)) == 1:
            rows, columns = (np.flatnonzero(~cells.any(axis)) for axis in (1, 0))
            if not (len(rows) and len(columns)) or len(cells) == 1:
                return
            row, column = rows[len(rows) // 2], columns[len(columns) // 2]
            if not self._try(cells=np.delete(np.delete(cells, row, 0), column, 1)):
                return

    def _clear_cells(self) -> None:
        for count in _halvings(int(self._best.case.cells.sum())):
            first = 0
            while first < len(live := np.flatnonzero(self._best.case.cells)):
                cells = self._best.case.cells.copy()
                cells.flat[live[first : first + count]] = 0
                if not self._try(cells=cells):
                    first += count

    def _tiny_grids(self) -> Iterator[Cells]:
        """Removing lines never reaches a smaller grid of another shape, so try all tiny ones."""
        for height, width in TINY_SHAPES:
            if height * width < self._best.case.cells.size:
                yield from sorted(every_block(height, width), key=np.count_nonzero)


def _halvings(number: int) -> Iterator[int]:
    return (1 << power for power in reversed(range(number.bit_length())))
