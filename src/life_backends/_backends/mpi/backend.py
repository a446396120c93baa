"""A colony as rank 0 sees it: every request is passed on to the ranks that hold its slabs."""

import copy
import itertools
import weakref
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from ..._spec.grid import Grid, Packed, Size, band_spans, wrapped_rows
from ..._spec.soup import Soup
from ..._system.errors import LifeError, Unavailable, quoted
from ..base import Backend
from . import slab
from .job import current_job, join
from .slab import Extent

DEEPEST_HALO = 48  # rows traded, and generations between trades: four of the engine's passes

_numbers = itertools.count()
_dropped: list[int] = []  # colonies whose slabs the ranks still hold


class MpiBackend(Backend):
    _batch = 12
    _names_its_device = True
    _engine: ClassVar[type[Backend]]

    def load(self, start: Grid) -> None:
        self._extents = split_rows(self.height, join().size, self.boundary == "torus")
        self._take_number()
        recipe = start if isinstance(start, Soup) else None
        game = (self.rule, self.boundary, self.threads)
        join().ask(
            {
                rank: (slab.create, (self._number, self._engine, recipe, self.width, extent, game))
                for rank, extent in enumerate(self._extents)
            }
        )
        if not recipe:
            for rank, extent in enumerate(self._extents):
                for top, bottom in band_spans(self.width, extent.first, extent.end):
                    if (rows := wrapped_rows(start, top, bottom)).any():
                        self._ask_one(rank, "write_rows", top, rows)

    def _take_number(self) -> None:
        # A finaliser may run in the middle of a request, so it only leaves a note for later.
        numbers = [_dropped.pop() for _ in range(len(_dropped))]
        if numbers:
            join().ask(dict.fromkeys(range(join().size), (slab.forget, (numbers,))))
        self._number = next(_numbers)
        weakref.finalize(self, _dropped.append, self._number)

    def _ask_all(self, function: Callable[..., Any], *arguments: object) -> list[Any]:
        request = (function, (self._number, *arguments))
        return join().ask(dict.fromkeys(range(len(self._extents)), request))

    def _ask_one(self, rank: int, method: str, *arguments: object) -> Any:
        return join().ask({rank: (slab.call, (self._number, method, *arguments))})[0]

    def advance(self, generations: int) -> None:
        halo = self._extents[0].halo
        while generations:
            stretch = min(generations, halo or generations)
            self._ask_all(slab.call, "advance", stretch)
            if halo:
                self._ask_all(slab.call, "trade_halos")
            generations -= stretch

    def rows(self, top: int, bottom: int) -> Packed:
        return np.concatenate(
            [
                self._ask_one(rank, "rows", max(top, extent.top), min(bottom, extent.bottom))
                for rank, extent in enumerate(self._extents)
                if extent.top < bottom and top < extent.bottom
            ]
        )

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._take_number()
        twin._ask_all(slab.duplicate, self._number)
        return twin

    def population(self) -> int:
        return sum(self._ask_all(slab.call, "population"))

    def equals(self, other: Self) -> bool:
        return all(self._ask_all(slab.compare, other._number))

    def is_still(self) -> bool:
        return all(self._ask_all(slab.call, "is_still"))

    def fingerprint(self) -> int:
        return hash(tuple(self._ask_all(slab.call, "fingerprint")))

    @classmethod
    def describe(cls) -> str:
        job = join()
        return f"{job.size} rank{'s' * (job.size > 1)} of {job.library}"

    @classmethod
    def _with_option(cls, option: str) -> type[Self]:
        if not option.isdecimal():
            raise LifeError(f"mpi:N takes a number of ranks, not {quoted(option)}")
        if int(option) != join().size:
            raise Unavailable(f"this job has {cls.describe()}; start it with mpiexec -n {option}")
        return cls

    @classmethod
    def _default_threads(cls) -> int:
        return join().threads

    @classmethod
    def _threads_used(cls) -> int:
        return join().threads * join().size

    @classmethod
    def _check_fits(cls, size: Size) -> None:
        extents = split_rows(size.height, join().size, torus=True)
        join().ask(
            {
                rank: (_check_machine, (cls._engine, extent.size(size.width), size))
                for rank, extent in enumerate(extents)
            }
        )


def _check_machine(engine: type[Backend], extent: Size, whole: Size) -> None:
    """The ranks on one machine draw on the same memory."""
    height = min(extent.height * current_job().ranks_on_machine, whole.height)
    try:
        engine._check_fits(Size(extent.width, height))
    except LifeError as error:
        raise LifeError(f"one machine's part of {whole}: {error}, or more machines") from None


def split_rows(height: int, ranks: int, torus: bool) -> list[Extent]:
    """Ranks beyond the number of rows get none."""
    count = min(ranks, height)
    if count == 1:
        return [Extent(0, height, 0, None, None)]
    return [
        Extent(
            top=height * rank // count,
            bottom=height * (rank + 1) // count,
            halo=min(DEEPEST_HALO, height // count),
            above=(rank - 1) % count if torus or rank > 0 else None,
            below=(rank + 1) % count if torus or rank < count - 1 else None,
        )
        for rank in range(count)
    ]
