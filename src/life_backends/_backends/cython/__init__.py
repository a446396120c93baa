"""Life at a bit per cell on vector instructions. See docs/internals/engine.md."""

from functools import lru_cache
from typing import Self

import numpy as np

from ..._core.backend import Backend, require_memory_for_grid, subclass_with
from ..._core.capabilities import (
    UNKNOWN_PERIOD,
    Capabilities,
    Counter,
    QuickWhenSmall,
    SkipsEmptySpace,
    StepsArrays,
)
from ..._core.game import CONWAY, FAMILIES, Game
from ..._core.grid import (
    Box,
    Cells,
    Grid,
    Packed,
    PackedGrid,
    Size,
    pack,
    row_bytes,
    size_of,
    unpack,
)
from ..._core.quadtree import Integers
from ..._core.snapshot import Until
from ..._system.errors import Unavailable, short_repr
from ..._system.resources import usable_cores
from ._engine import (
    GENERATIONS_PER_PASS,
    LONGEST_CYCLE_SEARCH,
    ArrayPlayer,
    Engine,
    bytes_needed,
    kernels,
)

RUNNABLE_KERNELS = [name for name, runs_here in kernels().items() if runs_here]
BEST_KERNEL = RUNNABLE_KERNELS[0]

MAX_UPDATES_AT_ONCE = 1 << 29
MIN_WIDTH, MIN_HEIGHT = 256, 32  # a smaller grid is hardly quicker
# Looking at every generation rules out skipping what is quiet, so a larger grid must be busy.
SMALL_GRID, BUSY_SHARE = 128 * 128, 0.05
# Rough costs, in updates of a byte under B3/S23, which take about a tenth of a nanosecond.
TO_MAKE_A_COLONY, TO_PACK_A_CELL, TO_DEAL_A_CELL, TO_END_A_ROW = 700_000, 5, 3, 100
OTHER_RULES = 3
# A colony skips what has settled, which repays making it only after so much work.
TO_REPAY_A_COLONY, TO_PACK_A_COLONY = 1 << 24, 96  # cell updates; generations
WORD, MAX_CELLS_IN_A_LANE, MAX_BYTES_IN_CACHE = 64, 1 << 18, 1 << 18


class CythonBackend(Backend, SkipsEmptySpace, QuickWhenSmall, StepsArrays, Capabilities):
    """A colony in the C engine, played by the kernel for one instruction set."""

    kernel, families = BEST_KERNEL, FAMILIES
    bytes_per_cell = 0  # its rows are padded, so `load` checks
    batch, threads_used = GENERATIONS_PER_PASS, usable_cores()

    @classmethod
    def describe(cls) -> str:
        return cls.kernel

    def load(self, start: Grid) -> None:
        check_fits(size_of(self))
        self.most_at_once = _most_at_once(self.width, self.height)
        torus = self.boundary == "torus"
        self._engine = Engine(self.width, self.height, torus, self.rule.table, self.kernel)
        for top, band in start.bands():
            if band.max():
                self.write_rows(top, band)

    def write_rows(self, top: int, rows: Packed) -> None:
        self._engine.write(top, rows)

    def advance(self, generations: int) -> None:
        self._engine.advance(generations, self.threads)

    def advance_clear_of_edges(self, generations: int) -> int:
        return self._engine.advance(generations, self.threads, stop_near_edge=True)

    def live_box(self) -> Box | None:
        bounds = self._engine.bounds()
        return Box(*bounds) if bounds else None

    def rows(self, top: int, bottom: int) -> Packed:
        packed = np.zeros((bottom - top, row_bytes(self.width)), np.uint8)
        self._engine.read(top, packed)
        return packed

    def copy(self) -> Self:
        twin = object.__new__(type(self))  # copy.copy would take longer than a small grid's engine
        vars(twin).update(vars(self), _engine=self._engine.copy())
        return twin

    def population(self) -> int:
        return self._engine.population()

    def equals(self, other: Self) -> bool:
        return self._engine.equals(other._engine)

    def is_still(self) -> bool:
        return self._engine.is_still()

    def fingerprint(self) -> int:
        return self._engine.fingerprint()

    @classmethod
    def step_array(
        cls, cells: Cells, generations: int, game: Game, threads: int | None
    ) -> Cells | None:
        player, (height, width) = _array_player(game, cls.kernel), cells.shape
        is_short = generations * max(width, WORD) * (height + MIN_HEIGHT) <= TO_REPAY_A_COLONY
        is_short |= generations <= TO_PACK_A_COLONY
        is_whole = is_short and player.plays_whole(width, height)
        # Each way has a cost before its first generation, so the choice makes no jump.
        format_bytes = (cells.size + TO_END_A_ROW * height) * generations
        format_bytes *= 1 if game.rule == CONWAY else OTHER_RULES
        if is_whole:
            in_bits = TO_DEAL_A_CELL * cells.size * (width > WORD)
        else:
            in_bits = TO_MAKE_A_COLONY + TO_PACK_A_CELL * cells.size
        if generations == 1:
            suits_bytes = format_bytes <= in_bits or not is_whole
        else:  # each generation is then written out and read again
            suits_bytes = format_bytes <= in_bits and cells.size <= MAX_BYTES_IN_CACHE
        if suits_bytes and game.rule.family == "life-like":
            result = np.empty(cells.shape, np.uint8)
            return result if player.play_bytes(cells, result, generations) else None
        if is_whole:
            result = np.empty(cells.shape, np.uint8)
            return result if player.play_whole(cells, result, generations) else None
        if generations > _most_at_once(width, height) or cells.max() > 1:
            return None
        colony = cls(PackedGrid(pack(cells), width), game.rule, game.boundary, threads)
        colony.advance(generations)
        return unpack(colony.rows(0, height), width)

    @classmethod
    def run_stack(
        cls,
        grids: Cells,
        results: Cells,
        repeats: Integers,
        generations: int,
        until: Until,
        game: Game,
    ) -> bool:
        """Nothing sleeps in a stack, so larger grids and longer runs are quicker alone."""
        player, (height, width) = _array_player(game, cls.kernel), grids.shape[1:]
        most = min(generations, LONGEST_CYCLE_SEARCH)
        is_small = max(width, WORD) * height <= MAX_CELLS_IN_A_LANE
        if not (is_small and player.plays_whole(width, height)):
            return False
        if most < generations and until != "cycle":
            return False
        is_done = player.play_stack(grids, results, most, until, repeats)
        if most < generations:
            repeats[repeats[:, 1] == 0] = UNKNOWN_PERIOD
        return is_done

    def can_record(self) -> bool:
        player = _array_player(Game(self.rule, self.boundary), self.kernel)
        return player.plays_whole(self.width, self.height)

    def recorded(
        self, generations: int, frames: Cells | None, populations: Integers | None
    ) -> Self:
        player, cells = _array_player(Game(self.rule, self.boundary), self.kernel), self.to_array()
        all_frames = None if frames is None else frames.reshape(-1)
        player.play_whole(cells, cells, generations, all_frames, populations)
        return type(self)(
            PackedGrid(pack(cells), self.width), self.rule, self.boundary, self.threads
        )

    def advance_and_count(self, generations: int, counter: Counter) -> None:
        self._engine.advance_and_count(generations, self.threads, counter)

    def advance_to_repeat(self, generations: int) -> tuple[int, int | None]:
        return self._engine.advance_to_repeat(generations)

    def first_repeat(self, generations: int) -> tuple[Self, int, int | None] | None:
        """The engine keeps a checksum of each generation, if it can play the grid whole."""
        area = self.width * self.height
        if area > SMALL_GRID and (
            generations > self.most_at_once or self.population() < BUSY_SHARE * area
        ):
            return None
        later = self.copy()
        played, seen_at = later.advance_to_repeat(min(generations, self.most_at_once))
        if seen_at is None:
            return (later, played, None) if played == generations else None
        earlier = self.copy()  # a checksum is only a hint, until the cells confirm it
        earlier.advance(seen_at)
        return (later, played, played - seen_at) if earlier.equals(later) else None


def with_kernel(kernel: str = BEST_KERNEL) -> type[Backend]:
    if kernel not in RUNNABLE_KERNELS:
        cause = "this processor cannot run" if kernel in kernels() else "there is no kernel"
        raise Unavailable(f"{cause} {short_repr(kernel)}; choose {', '.join(RUNNABLE_KERNELS)}")
    return subclass_with(CythonBackend, kernel=kernel)


def _most_at_once(width: int, height: int) -> int:
    return MAX_UPDATES_AT_ONCE // (max(width, MIN_WIDTH) * max(height, MIN_HEIGHT))


@lru_cache(64)
def _array_player(game: Game, kernel: str) -> ArrayPlayer:
    return ArrayPlayer(game.boundary == "torus", game.rule.table, kernel)


def check_fits(size: Size) -> None:
    require_memory_for_grid(
        bytes_needed(*size) * 3 // 2, size
    )  # two boards, and a copy to replay from
