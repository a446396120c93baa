"""Life at a bit per cell on vector instructions. docs/engine.md explains the C engine."""

from functools import lru_cache
from typing import Self

import numpy as np

from ..._spec.game import CONWAY, Game, as_bits
from ..._spec.grid import (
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
from ..._system.errors import Unavailable, quoted
from ..._system.resources import usable_cores
from ..abilities import Counter, Hints, QuickWhenSmall, SkipsEmptySpace
from ..base import Backend, configured, require_fit
from ._engine import GENERATIONS_PER_PASS, ByteStep, Engine, bytes_needed, kernels

RUNNABLE_KERNELS = [name for name, runs_here in kernels().items() if runs_here]
BEST_KERNEL = RUNNABLE_KERNELS[0]

MOST_UPDATES_AT_ONCE = 1 << 29
LEAST_WIDTH, LEAST_HEIGHT = 256, 32  # a smaller grid is hardly quicker
# Looking at every generation rules out skipping what is quiet, so a larger grid must be busy.
SMALL_GRID, BUSY_SHARE = 128 * 128, 0.05
# Rough costs, in updates of a byte under B3/S23, which take about a tenth of a nanosecond.
TO_MAKE_A_COLONY, TO_PACK_A_CELL, TO_END_A_ROW, OTHER_RULES = 500_000, 4, 150, 3


class CythonBackend(Backend, SkipsEmptySpace, QuickWhenSmall, Hints):
    """A colony in the C engine, played by the kernel for one instruction set."""

    kernel = BEST_KERNEL
    bytes_per_cell = 0  # its rows are padded, so `load` checks
    batch, threads_used = GENERATIONS_PER_PASS, usable_cores()

    @classmethod
    def describe(cls) -> str:
        return cls.kernel

    def load(self, start: Grid) -> None:
        check_fits(size_of(self))
        self.most_at_once = _most_at_once(self.width, self.height)
        birth, survival = as_bits(self.rule.birth), as_bits(self.rule.survival)
        torus = self.boundary == "torus"
        self._engine = Engine(self.width, self.height, torus, birth, survival, self.kernel)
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
    def step_array(cls, cells: Cells, generations: int, game: Game) -> Cells | None:
        if generations == 1 or _is_quicker_in_bytes(cells, generations, game):
            step, result = _byte_step(game, cls.kernel), np.empty(cells.shape, np.uint8)
            return result if step.play(cells, result, generations) else None
        height, width = cells.shape
        if generations > _most_at_once(width, height) or cells.max() > 1:
            return None
        colony = cls(PackedGrid(pack(cells), width), game.rule, game.boundary, cls.threads_used)
        colony.advance(generations)
        return unpack(colony.rows(0, height), width)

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
        raise Unavailable(f"{cause} {quoted(kernel)}; choose {', '.join(RUNNABLE_KERNELS)}")
    return configured(CythonBackend, kernel=kernel)


def _most_at_once(width: int, height: int) -> int:
    return MOST_UPDATES_AT_ONCE // (max(width, LEAST_WIDTH) * max(height, LEAST_HEIGHT))


def _is_quicker_in_bytes(cells: Cells, generations: int, game: Game) -> bool:
    cost = (cells.size + TO_END_A_ROW * len(cells)) * generations
    cost *= 1 if game.rule == CONWAY else OTHER_RULES
    return cost <= TO_MAKE_A_COLONY + TO_PACK_A_CELL * cells.size


@lru_cache(64)
def _byte_step(game: Game, kernel: str) -> ByteStep:
    birth, survival = as_bits(game.rule.birth), as_bits(game.rule.survival)
    return ByteStep(game.boundary == "torus", birth, survival, kernel)


def check_fits(size: Size) -> None:
    require_fit(bytes_needed(*size) * 3 // 2, size)  # two boards, and a copy to replay from
