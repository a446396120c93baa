"""Life across the ranks of an MPI job, each of which steps one band of rows."""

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
from . import band
from .band import Share
from .job import current_job, join

DEEPEST_HALO = 48  # rows traded, and generations between trades: four of the engine's passes

_numbers = itertools.count()
_dropped: list[int] = []  # colonies whose bands the ranks still hold


class MpiBackend(Backend):
    _batch = 12
    _names_its_device = True
    _engine: ClassVar[type[Backend]]

    def load(self, start: Grid) -> None:
        self._shares = share_out(self.height, join().size, self.boundary == "torus")
        self._take_number()
        recipe = start if isinstance(start, Soup) else None
        game = (self.rule, self.boundary, self.threads)
        join().ask(
            {
                rank: (band.create, (self._number, self._engine, recipe, self.width, share, game))
                for rank, share in enumerate(self._shares)
            }
        )
        if not recipe:
            for rank, share in enumerate(self._shares):
                for top, bottom in band_spans(self.width, share.first, share.end):
                    if (rows := wrapped_rows(start, top, bottom)).any():
                        self._ask_one(rank, "write_rows", top, rows)

    def _take_number(self) -> None:
        # A finaliser may run in the middle of a request, so it only leaves a note for later.
        numbers = [_dropped.pop() for _ in range(len(_dropped))]
        if numbers:
            join().ask(dict.fromkeys(range(join().size), (band.forget, (numbers,))))
        self._number = next(_numbers)
        weakref.finalize(self, _dropped.append, self._number)

    def _ask_all(self, function: Callable[..., Any], *arguments: object) -> list[Any]:
        request = (function, (self._number, *arguments))
        return join().ask(dict.fromkeys(range(len(self._shares)), request))

    def _ask_one(self, rank: int, method: str, *arguments: object) -> Any:
        return join().ask({rank: (band.call, (self._number, method, *arguments))})[0]

    def advance(self, generations: int) -> None:
        halo = self._shares[0].halo
        while generations:
            stretch = min(generations, halo or generations)
            self._ask_all(band.call, "advance", stretch)
            if halo:
                self._ask_all(band.call, "trade_halos")
            generations -= stretch

    def rows(self, top: int, bottom: int) -> Packed:
        return np.concatenate(
            [
                self._ask_one(rank, "rows", max(top, share.top), min(bottom, share.bottom))
                for rank, share in enumerate(self._shares)
                if share.top < bottom and top < share.bottom
            ]
        )

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._take_number()
        twin._ask_all(band.duplicate, self._number)
        return twin

    def population(self) -> int:
        return sum(self._ask_all(band.call, "population"))

    def equals(self, other: Self) -> bool:
        return all(self._ask_all(band.compare, other._number))

    def is_still(self) -> bool:
        return all(self._ask_all(band.call, "is_still"))

    def fingerprint(self) -> int:
        return hash(tuple(self._ask_all(band.call, "fingerprint")))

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
        shares = share_out(size.height, join().size, torus=True)
        join().ask(
            {
                rank: (_check_machine, (cls._engine, share.size(size.width), size))
                for rank, share in enumerate(shares)
            }
        )


def _check_machine(engine: type[Backend], share: Size, whole: Size) -> None:
    """The ranks on one machine draw on the same memory."""
    height = min(share.height * current_job().ranks_on_machine, whole.height)
    try:
        engine._check_fits(Size(share.width, height))
    except LifeError as error:
        raise LifeError(f"one machine's part of {whole}: {error}, or more machines") from None


def share_out(height: int, ranks: int, torus: bool) -> list[Share]:
    """Ranks beyond the number of rows get no share."""
    count = min(ranks, height)
    if count == 1:
        return [Share(0, height, 0, None, None)]
    return [
        Share(
            top=height * rank // count,
            bottom=height * (rank + 1) // count,
            halo=min(DEEPEST_HALO, height // count),
            above=(rank - 1) % count if torus or rank > 0 else None,
            below=(rank + 1) % count if torus or rank < count - 1 else None,
        )
        for rank in range(count)
    ]
