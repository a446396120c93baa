"""`life.census`: all that `life census` does."""

import secrets
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ..._backends.spec import choose_backend
from ..._core.arguments import Progress, callback_or_noop, checked_soups, checked_threads
from ..._core.game import CONWAY, Rule
from ..._formats.named_soups import checked_name, checked_symmetry
from ..._simulation.placement import asked_by_rule
from ..._simulation.slowness import warn_if_slow
from ..._system.errors import LifeError, Unsupported, short_repr
from ..._system.files import PathLike, checked_path, export
from . import report as censuses
from . import workers
from .counting import Soups
from .search import Census

DEFAULT_SOUPS = 10_000
SEED_LETTERS, SEED_LENGTH = "abcdefghijkmnpqrstuvwxyz", 10  # no digits, since a number follows


class CensusResult(Census):
    """Printing it gives the tables."""

    def save(self, path: PathLike) -> None:
        """Write it as .html, .csv or .json."""
        census: Census = self
        export(census, checked_path(path), censuses.EXPORTERS, partial=not self.complete)

    def __str__(self) -> str:
        return censuses.terminal(self)

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        printer.text(str(self))


def census(
    soups: int = DEFAULT_SOUPS,
    *,
    seed: str | None = None,
    rule: str | None = None,
    symmetry: str = "C1",
    threads: int | None = None,
    backend: str = "auto",
    progress: Progress | None = None,
) -> CensusResult:
    """Count what Catagolue's soups of this seed leave. If there is no seed, one is drawn.

    `backend` may be "mpi". Ctrl-C ends it early: the result then has the soups that were counted,
    no `longest_lived`, and `complete` set to False.
    """
    if seed is None:
        seed = "k_" + "".join(secrets.choice(SEED_LETTERS) for _ in range(SEED_LENGTH))
    source = Soups(checked_name(seed, "the seed"), checked_symmetry(symmetry), _checked_rule(rule))
    result = CensusResult(source, checked_soups(soups))
    with _workers(source, backend, checked_threads(threads)) as each, warn_if_slow():
        result.take(workers.tallies(each, result.wanted), callback_or_noop(progress))
    return result


def _checked_rule(text: str | None) -> Rule:
    asked = asked_by_rule(text)
    if asked.size:
        raise Unsupported(f"a census plays on the plane, and {short_repr(text)} names a grid")
    if asked.rule and asked.rule.has_b0:
        raise Unsupported(f"{asked.rule} has B0, so it would fill the plane at once")
    return asked.rule or CONWAY


def _workers(
    source: Soups, backend: str, threads: int | None
) -> AbstractContextManager[list[workers.Worker]]:
    name = backend.partition(":")[0] if isinstance(backend, str) else None
    if name not in ("auto", "mpi"):
        raise LifeError(
            f"a census has its own engine; the backend is auto or mpi, not {short_repr(backend)}"
        )
    choose_backend(backend)
    if name == "mpi":
        return workers.ranks_for(source, threads)
    return nullcontext(workers.threads_for(source, threads))
