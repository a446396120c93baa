"""Life at a bit per cell on vector instructions. docs/engine.md explains the C engine."""

from functools import cache, partial
from typing import Self

import numpy as np

from ..._spec.game import Boundary, Game
from ..._spec.grid import Box, Cells, Grid, Packed, Size, row_bytes
from ..._spec.rule import Rule, as_bits
from ..._system.errors import Unavailable, quoted
from ..._system.resources import usable_cores
from ..base import Backend
from ..traits import ArrayStep, Counter, Traits, require_fit
from ._engine import GENERATIONS_PER_PASS, ByteStep, Engine, bytes_needed, kernels

RUNNABLE_KERNELS = [name for name, runs_here in kernels().items() if runs_here]
BEST_KERNEL = RUNNABLE_KERNELS[0]


class CythonBackend(Backend):
    """A colony in the C engine, played by the kernel for one instruction set."""

    def __init__(
        self, start: Grid, rule: Rule, boundary: Boundary, threads: int, kernel: str = BEST_KERNEL
    ) -> None:
        self._kernel = kernel
        super().__init__(start, rule, boundary, threads)

    def load(self, start: Grid) -> None:
        birth, survival = as_bits(self.rule.birth), as_bits(self.rule.survival)
        torus = self.boundary == "torus"
        self._engine = Engine(self.width, self.height, torus, birth, survival, self._kernel)
        for top, band in start.bands():
            if band.max():
                self.write_rows(top, band)

    def write_rows(self, top: int, rows: Packed) -> None:
        self._engine.write(top, rows)

    def advance(self, generations: int) -> None:
        self._engine.advance(generations, self.threads)

    def advance_clear_of_edges(self, generations: int) -> int:
        return self._engine.advance(generations, self.threads, stop_near_edge=True)

    def advance_and_count(self, generations: int, counter: Counter) -> None:
        self._engine.advance_and_count(generations, self.threads, counter)

    def advance_to_repeat(self, generations: int) -> tuple[int, int | None]:
        return self._engine.advance_to_repeat(generations)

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


def traits(kernel: str = BEST_KERNEL) -> Traits:
    if kernel not in RUNNABLE_KERNELS:
        cause = "this processor cannot run" if kernel in kernels() else "there is no kernel"
        raise Unavailable(f"{cause} {quoted(kernel)}; choose {', '.join(RUNNABLE_KERNELS)}")
    return _traits(kernel, usable_cores())


@cache  # making them takes longer than loading a small grid
def _traits(kernel: str, cores: int) -> Traits:
    return Traits(
        partial(CythonBackend, kernel=kernel),
        kernel,
        check_fits,
        boundaries=("dead", "torus"),
        variants=tuple(f"cython:{other}" for other in RUNNABLE_KERNELS if other != kernel),
        default_threads=cores,
        threads_used=cores,
        batch=GENERATIONS_PER_PASS,
        live_box=CythonBackend.live_box,
        advance_clear_of_edges=CythonBackend.advance_clear_of_edges,
        array_step=partial(_array_step, kernel),
        advance_and_count=CythonBackend.advance_and_count,
        advance_to_repeat=CythonBackend.advance_to_repeat,
    )


def _array_step(kernel: str, game: Game) -> ArrayStep:
    birth, survival = as_bits(game.rule.birth), as_bits(game.rule.survival)
    play = ByteStep(game.boundary == "torus", birth, survival, kernel).play

    def step(cells: Cells) -> Cells | None:
        result = np.empty(cells.shape, np.uint8)
        return result if play(cells, result) else None

    return step


def check_fits(size: Size) -> None:
    require_fit(bytes_needed(*size) * 3 // 2, size)  # two boards, and a copy to replay from
