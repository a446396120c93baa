"""Decide when a run that stops at a cycle takes its marks, and when it looks ahead."""

from math import isqrt

from .._backends.spec import choose_backend
from .._core.backend import Backend
from .._core.game import Game
from .._core.grid import Box, PackedGrid
from .._core.snapshot import RunHistory
from .cycles import CycleDetector
from .state import State, Stepper

# A long cycle may keep missing the marks, so the search also looks ahead now and then.
FIRST_LOOK_AHEAD = 1 << 14
# On the plane, a run may be so long that even the square root of its length is too many marks.
MIN_SPARSE_SPAN, SPARSE_MARKS_PER_DOUBLING, FIRST_SPARSE_LOOK_AHEAD = 1 << 12, 8, 64
# Marks from a checkpoint are taken again if they are this much sparser than the run needs.
MAX_SPARSENESS = 8

# In a shorter span a look ahead is a step or two. In a longer one, a few rows would have settled.
SPANS_WITH_BAND = range(64, 1001)
STRIDE_FACTOR_WITH_BAND = 3
BAND_ROWS = 32
MAX_BAND_WIDTH = 1 << 18  # the band is stepped in this process, even if the grid is on a cluster
MIN_BAND_SAVING = 4  # the grid's height, over the number of rows that are stepped for the band


class CycleSearch:
    """A cycle detector, with a schedule that keeps its cost low."""

    def __init__(self, state: State, stepper: Stepper, span: int, use_band: bool = True) -> None:
        """Begin at this state. About `span` generations will pass between two exact answers."""
        self.detector = CycleDetector(stepper)
        self._first_generation, self._batch = state.generation, state.hints.batch
        self._is_sparse = state.colony.boundary == "plane" and span > MIN_SPARSE_SPAN
        self._next_look_ahead = FIRST_SPARSE_LOOK_AHEAD if self._is_sparse else FIRST_LOOK_AHEAD
        self._visited_at_last_look: Box | None = None
        # One step of a look ahead costs about four marks, and this stride minimises the total.
        self._max_stride = isqrt(span // 4) or 1
        self._band = None
        if use_band and span in SPANS_WITH_BAND:
            stride = STRIDE_FACTOR_WITH_BAND * self._max_stride
            if band := SampleBand.of(state, stride + self._batch):
                self._band, self._max_stride = band, stride
        if 2 * self._max_stride >= self._batch:
            self._max_stride = self._in_batches(self._max_stride)
        self._mark(state)

    @classmethod
    def resumed(
        cls, state: State, stepper: Stepper, span: int, history: RunHistory
    ) -> "CycleSearch | None":
        """Continue the search of an earlier run, or return None if that run did not lead here.

        Each backend has its own fingerprints. If the saved ones do not suit this backend, the run
        is replayed to take new ones.
        """
        replay = state.load_another(history.start)
        search = cls(replay, stepper, span, use_band=False)  # a band's marks are not saved
        saved = CycleDetector(stepper, history.marks, history.visited)
        marks_suit = saved.marks.get(state.generation) == state.colony.fingerprint()
        widest_gap = MAX_SPARSENESS * max(search._stride(state), search._batch)
        if marks_suit and saved.widest_gap <= widest_gap:
            search.detector = saved
            search._mark(state)
            return search
        while replay.generation < state.generation:
            stepper.advance_to(replay, min(search.next_mark, state.generation))
            search._mark(replay)
        return search if replay.snapshot().digest() == state.snapshot().digest() else None

    def period(self, state: State, exact: bool) -> int | None:
        """Return the period of the colony's cycle. Without `exact`, a cycle may be missed."""
        if not exact and state.generation < self.next_mark:
            return None
        self._mark(state)
        if period := self.detector.period(state):
            return period
        if not (self._look_ahead_is_due(state) or exact):
            return None
        if self._band and not self._band.may_repeat(state, self.detector.widest_gap - 1):
            return None
        return self.detector.look_ahead(state)

    def _mark(self, state: State) -> None:
        self.detector.mark(state)
        if self._band:
            self._band.mark(state)
        self.next_mark = state.generation + self._stride(state)

    def _look_ahead_is_due(self, state: State) -> bool:
        done = state.generation - self._first_generation
        if done < self._next_look_ahead:
            return False
        self._next_look_ahead = (2 if self._is_sparse else 4) * done
        before, self._visited_at_last_look = self._visited_at_last_look, self.detector.visited
        return before == self.detector.visited  # a colony that still spreads is in no cycle

    def _stride(self, state: State) -> int:
        done = state.generation - self._first_generation
        if self._is_sparse:
            return 1 << (done // (2 * SPARSE_MARKS_PER_DOUBLING)).bit_length()
        if self._band:
            return self._max_stride
        return min(self._max_stride, self._in_batches(isqrt(done)))

    def _in_batches(self, generations: int) -> int:
        return max(1, generations // self._batch) * self._batch


class SampleBand:
    """A few rows in the middle of a large grid, which can show cheaply that it is in no cycle.

    A grid repeats only if all its rows do. The next n generations of some rows depend only on the n
    rows on each side of them, so the band can be stepped without the rest of the grid.
    """

    def __init__(self, colony: Backend) -> None:
        self._top = (colony.height - BAND_ROWS) // 2
        self._seen: set[int] = set()

    @classmethod
    def of(cls, state: State, stride: int) -> "SampleBand | None":
        """Return None if a band would save little, or would show nothing because it is empty."""
        colony = state.colony
        if not isinstance(colony, Backend) or colony.width > MAX_BAND_WIDTH:
            return None
        if colony.height < MIN_BAND_SAVING * (BAND_ROWS + 2 * stride):
            return None
        band = cls(colony)
        return band if colony.rows(band._top, band._top + BAND_ROWS).any() else None

    def mark(self, state: State) -> None:
        assert isinstance(state.colony, Backend)
        self._seen.add(_hash_of_rows(state.colony, self._top))

    def may_repeat(self, state: State, generations: int) -> bool:
        """Return whether the band equals a marked one within this many generations."""
        colony = state.colony
        assert isinstance(colony, Backend)
        rows = colony.rows(self._top - generations, self._top + BAND_ROWS + generations)
        part = choose_backend("auto").load(
            PackedGrid(rows, colony.width), Game(colony.rule, colony.boundary)
        )
        for _ in range(generations):
            part.advance(1)
            if _hash_of_rows(part, generations) in self._seen:
                return True
        return False


def _hash_of_rows(colony: Backend, top: int) -> int:
    return hash(colony.rows(top, top + BAND_ROWS).tobytes())
