"""Many grids of one size at once. Each ends exactly as it would alone.

A backend may end a stack by itself (`run_stack`), or only step one (`step_stack`), or know nothing
of stacks. Whatever it leaves undone is played here a grid at a time.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from .._backends.spec import BackendSpec
from .._core.backend import Backend
from .._core.capabilities import UNKNOWN_PERIOD, StepsArrays
from .._core.game import Game
from .._core.grid import Cells, checked_cells, grid_from
from .._core.quadtree import Integers
from .._core.snapshot import Goal, Snapshot, Until
from .._system.errors import LifeError
from .._system.resources import require_memory, usable_cores
from .run import Run
from .short_runs import run_at_once
from .slowness import warn_if_slow
from .state import State, Stepper

# A batch stays in the cache, and ends soon enough for Ctrl-C to be answered.
BATCH_CELLS, BATCH_UPDATES, MIN_BATCH = 1 << 20, 1 << 33, 16
MIN_UPDATES_FOR_THREADS = 1 << 25
MAX_DIGESTS, MIN_GENERATIONS_TOGETHER = 1 << 19, 1000  # a digest takes about 100 bytes
REASONS = np.array(["limit", "stable", "cycle", "extinct"])  # the first three, by period
CYCLE, EXTINCT = 2, 3


@dataclass(frozen=True)
class Ends:
    """How the run of each grid ended. Each is an array, with the leading axes of the stack."""

    reason: npt.NDArray[np.str_]
    generation: Integers
    population: Integers
    period: Integers
    """The cycle's length, and 0 where the reason is not "cycle"."""
    cells: Cells


@dataclass(frozen=True)
class StackRunner:
    """A stack here has three axes: the grid, the row and the column."""

    spec: BackendSpec
    game: Game
    threads: int | None = None

    def step(self, grids: npt.NDArray[Any], generations: int) -> Cells:
        return self._play(grids, generations, "limit")[0]

    def run(self, grids: npt.NDArray[Any], generations: int, until: Until) -> Ends:
        cells, repeats = self._play(grids, generations, until)
        played, periods = repeats.T
        rows = cells.reshape(len(cells), math.prod(cells.shape[1:]))
        populations = rows.sum(axis=1, dtype=np.uint32 if rows.shape[1] < 2**32 else np.int64)
        is_extinct = (populations == 0) & (until != "limit" and not self.game.rule.has_b0)
        return Ends(
            REASONS[np.where(is_extinct, EXTINCT, np.minimum(periods, CYCLE))],
            played - is_extinct * periods,  # it shows as a repeat, a generation later
            populations.astype(np.int64),
            np.where(periods > 1, periods, 0),
            cells,
        )

    def _play(
        self, grids: npt.NDArray[Any], generations: int, until: Until
    ) -> tuple[Cells, Integers]:
        """The last cells; and for each grid its generation, and the period of any repeat."""
        self.spec.require(self.game)
        require_memory(grids.size + 64 * len(grids), "the stack's result", "play it in parts")
        results, repeats = np.empty(grids.shape, np.uint8), np.zeros((len(grids), 2), np.int64)
        count = _batch_size(math.prod(grids.shape[1:]), generations)

        def play_batch(first: int) -> None:
            batch = slice(first, first + count)
            arrays = _as_bytes(grids[batch], first), results[batch], repeats[batch]
            if not self._play_together(*arrays, generations, until):
                repeats[batch] = UNKNOWN_PERIOD

        threads = self._threads_for(grids.size, generations)
        with warn_if_slow(self.spec.was_auto):
            _for_each(play_batch, range(0, len(grids), count), threads)
        for index in np.flatnonzero(repeats[:, 1] == UNKNOWN_PERIOD).tolist():
            cells = _checked(grids[index : index + 1], index)[0]
            results[index], repeats[index] = self._play_alone(cells, generations, until)
        return results, repeats

    def _threads_for(self, cells: int, generations: int) -> int:
        is_long = cells * (generations + MIN_BATCH) > MIN_UPDATES_FOR_THREADS
        if is_long and issubclass(self.spec.backend, StepsArrays):
            return self.threads or usable_cores()
        return 1

    def _play_together(
        self, grids: Cells, results: Cells, repeats: Integers, generations: int, until: Until
    ) -> bool:
        """Fills `results` and `repeats`. False if the backend cannot, or a cell is bad."""
        backend = self.spec.backend
        if issubclass(backend, StepsArrays):
            return backend.run_stack(grids, results, repeats, generations, until, self.game)
        if grids.max() > 1:
            return False
        if until != "limit":
            return self._step_until_they_end(grids, results, repeats, generations, until)
        if (stepped := self.spec.step_stack(grids, generations, self.game)) is not None:
            results[:], repeats[:, 0] = stepped, generations
        return stepped is not None

    def _step_until_they_end(
        self, grids: Cells, results: Cells, repeats: Integers, generations: int, until: Until
    ) -> bool:
        """Those that have ended leave the stack."""
        places = np.arange(len(grids))
        seen: list[dict[bytes, int]] = [{} for _ in places]
        before = None
        for generation in range(generations + 1):
            if until == "cycle":
                pairs = zip(places.tolist(), _digests(grids), strict=True)
                firsts = [seen[place].setdefault(digest, generation) for place, digest in pairs]
                periods = generation - np.array(firsts)
            else:
                periods = np.zeros(len(grids), np.int64)
                if before is not None:
                    periods += (grids == before).all(axis=(1, 2))
            has_ended = (periods > 0) | (generation == generations)
            ended = places[has_ended]
            results[ended], repeats[ended, 0] = grids[has_ended], generation
            repeats[ended, 1] = periods[has_ended]
            before, places = grids[~has_ended], places[~has_ended]
            if not len(places):
                break
            is_long = until == "cycle" and generation >= MIN_GENERATIONS_TOGETHER
            if is_long and generation * len(places) > MAX_DIGESTS:
                repeats[places] = (
                    UNKNOWN_PERIOD  # alone, a grid needs no digest of every generation
                )
                break
            if (after := self.spec.step_stack(before, 1, self.game)) is None:
                return False
            grids = after
        return True

    def _play_alone(
        self, cells: Cells, generations: int, until: Until
    ) -> tuple[Cells, tuple[int, int]]:
        state = State.load(Snapshot(grid_from(cells), self.game), self.spec, self.threads)
        end = (
            run_at_once(state, generations, until)
            or Run(state, Goal(generations, until), Stepper()).finish()
        )
        period = 1 if end.reason == "stable" else end.period or 0
        return state.grid().to_array(), (end.generation, period)


def supports_stacks(backend: type[Backend]) -> bool:
    """Whether it has a way of its own."""
    owner = next(base for base in backend.__mro__ if "step_stack" in vars(base))
    return owner is not Backend or issubclass(backend, StepsArrays)


def _batch_size(area: int, generations: int) -> int:
    in_cache, in_time = BATCH_CELLS // area, BATCH_UPDATES // (area * generations + 1)
    return max(min(in_cache, max(in_time, MIN_BATCH)), 1)


def _for_each(work: Callable[[int], None], items: range, threads: int) -> None:
    if threads == 1 or len(items) < 2:
        for item in items:
            work(item)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, items))  # after Ctrl-C or an error, this cancels the rest


def _as_bytes(grids: npt.NDArray[Any], first: int) -> Cells:
    """Bytes are left for the backend to check, which can do so as it reads them."""
    cells = grids if grids.dtype in (np.uint8, np.bool_) else _checked(grids, first)
    return np.ascontiguousarray(cells).view(np.uint8)


def _checked(grids: npt.NDArray[Any], first: int) -> npt.NDArray[Any]:
    try:
        return checked_cells(grids.reshape(-1, grids.shape[-1])).reshape(grids.shape)
    except LifeError as error:
        if len(grids) == 1:
            raise LifeError(f"in grid {first} of the stack, {error}") from None
        return np.concatenate([_checked(grids[i : i + 1], first + i) for i in range(len(grids))])


def _digests(grids: Cells) -> list[bytes]:
    import hashlib  # loads OpenSSL, which most runs never need

    packed = np.packbits(grids.reshape(len(grids), -1), axis=1)
    return [hashlib.sha256(row).digest() for row in packed]
