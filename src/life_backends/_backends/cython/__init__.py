"""Life at a bit per cell on vector instructions. docs/engine.md explains the C engine."""

import copy
from typing import ClassVar, Self

import numpy as np

from ..._spec.grid import Grid, Packed, Size, row_bytes
from ..._spec.rule import as_bits
from ..._system.errors import Unavailable, quoted
from ..base import Backend, require_fit
from ._engine import GENERATIONS_PER_PASS, Engine, bytes_needed, kernels

RUNNABLE_KERNELS = [name for name, runs_here in kernels().items() if runs_here]


class CythonBackend(Backend):
    _batch = GENERATIONS_PER_PASS
    _kernel: ClassVar[str] = RUNNABLE_KERNELS[0]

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

    def rows(self, top: int, bottom: int) -> Packed:
        packed = np.zeros((bottom - top, row_bytes(self.width)), np.uint8)
        self._engine.read(top, packed)
        return packed

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._engine = self._engine.copy()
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
    def describe(cls) -> str:
        others = [f"cython:{name}" for name in RUNNABLE_KERNELS if name != cls._kernel]
        return cls._kernel + (f" (also {', '.join(others)})" if others else "")

    @classmethod
    def _with_option(cls, option: str) -> type[Self]:
        if option not in RUNNABLE_KERNELS:
            cause = "this processor cannot run" if option in kernels() else "there is no kernel"
            raise Unavailable(f"{cause} {quoted(option)}; choose {', '.join(RUNNABLE_KERNELS)}")
        return cls._variant(_kernel=option)

    @classmethod
    def _threads_used(cls) -> int:
        return cls._default_threads()

    @classmethod
    def _check_fits(cls, size: Size) -> None:
        require_fit(bytes_needed(*size) * 3 // 2, size)  # two boards, and a copy to replay from
