"""A colony as rank 0 sees it: every request is passed on to the ranks that hold its slabs."""

import copy
import itertools
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import numpy as np

from ..._core.backend import Backend, subclass_with
from ..._core.capabilities import Capabilities
from ..._core.game import Boundary, Game, Rule
from ..._core.grid import Grid, Packed, Size, band_spans, size_of, wrapped_rows
from ..._core.soup import Soup
from ..._system.errors import LifeError, TooLarge, Unavailable, pluralize, short_repr
from ..._system.messages import note
from .. import cython
from . import slab
from .job import current_job, join
from .slab import Extent, Slab

DEEPEST_HALO = 48  # rows traded, and generations between trades: four of the engine's passes

_numbers = itertools.count()
_dropped: list[int] = []  # colonies whose slabs the ranks still hold


class MpiBackend(Backend, Capabilities):
    """A colony whose slabs are on the ranks, where they are known by its number."""

    bytes_per_cell = 0  # each machine checks its own part
    batch, families = cython.CythonBackend.batch, cython.CythonBackend.families

    def __init__(self, start: Grid, rule: Rule, boundary: Boundary, threads: int | None) -> None:
        super().__init__(start, rule, boundary, threads or join().threads)

    @classmethod
    def describe(cls) -> str:
        return f"{pluralize(join().size, 'rank')} of {join().library}"

    def load(self, start: Grid) -> None:
        _check_fits(size_of(self))
        self._extents = split_rows(self.height, join().size, self.boundary == "torus")
        self._take_number()
        soup = start if isinstance(start, Soup) else None  # each rank makes its own part
        game = Game(self.rule, self.boundary)
        join().ask(
            {
                rank: (slab.create, (self._number, soup, self.width, extent, game, self.threads))
                for rank, extent in enumerate(self._extents)
            }
        )
        if not soup:
            for rank, extent in enumerate(self._extents):
                for top, bottom in band_spans(self.width, extent.first, extent.end):
                    if (rows := wrapped_rows(start, top, bottom)).any():
                        self._ask_one(rank, Slab.write_rows, top, rows)

    def _take_number(self) -> None:
        # A finaliser may run during a request, so it only notes the number. Free those slabs now.
        numbers = []
        with suppress(IndexError):  # each pop is atomic, so threads need no lock
            while True:
                numbers.append(_dropped.pop())
        self._number = next(_numbers)
        if numbers:
            join().ask(dict.fromkeys(range(join().size), (slab.forget, (numbers,))))
        weakref.finalize(self, _dropped.append, self._number)

    def _ask_all(self, function: Callable[..., Any], *arguments: object) -> list[Any]:
        request = (function, (self._number, *arguments))
        return join().ask(dict.fromkeys(range(len(self._extents)), request))

    def _ask_one(self, rank: int, method: Callable[..., Any], *arguments: object) -> Any:
        return join().ask({rank: (slab.call, (self._number, method, *arguments))})[0]

    def advance(self, generations: int) -> None:
        halo = self._extents[0].halo
        while generations:
            stretch = min(generations, halo or generations)
            self._ask_all(slab.call, Slab.advance, stretch)
            if halo:
                self._ask_all(slab.call, Slab.trade_halos)
            generations -= stretch

    def rows(self, top: int, bottom: int) -> Packed:
        return np.concatenate(
            [
                self._ask_one(rank, Slab.rows, max(top, extent.top), min(bottom, extent.bottom))
                for rank, extent in enumerate(self._extents)
                if extent.top < bottom and top < extent.bottom
            ]
        )

    def copy(self) -> Self:
        twin: Self = copy.copy(self)
        twin._take_number()
        twin._ask_all(slab.duplicate, self._number)
        return twin

    def population(self) -> int:
        return sum(self._ask_all(slab.call, Slab.population))

    def equals(self, other: Self) -> bool:
        return all(self._ask_all(slab.compare, other._number))

    def is_still(self) -> bool:
        return all(self._ask_all(slab.call, Slab.is_still))

    def fingerprint(self) -> int:
        return hash(tuple(self._ask_all(slab.call, Slab.fingerprint)))


def on_ranks(ranks: str | None = None) -> type[Backend]:
    """It joins the job, and so returns on rank 0 only."""
    if ranks is not None and not ranks.isdecimal():
        raise LifeError(f"mpi:N takes a number of ranks, not {short_repr(ranks)}")
    job = join()
    if ranks is not None and int(ranks) != job.size:
        raise Unavailable(f"this job has {MpiBackend.describe()}; start it with mpiexec -n {ranks}")
    if job.warning:
        note(job.warning)
    return subclass_with(MpiBackend, threads_used=job.threads * job.size)


def _check_fits(size: Size) -> None:
    extents = enumerate(split_rows(size.height, join().size, torus=True))
    join().ask({rank: (_check_machine, (extent, size)) for rank, extent in extents})


def _check_machine(extent: Extent, whole: Size) -> None:
    """The ranks on one machine draw on the same memory."""
    height = min((extent.end - extent.first) * current_job().ranks_on_machine, whole.height)
    try:
        cython.check_fits(Size(whole.width, height))
    except TooLarge as error:
        raise TooLarge(f"one machine's part of {whole}: {error}, or more machines") from None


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
