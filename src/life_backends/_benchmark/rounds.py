"""One round: fresh colonies play a job, and are checked. `life bench` and `bench/` both time it."""

import time
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from .._adapters.base import SelfTimed, total_timed_seconds
from .._backends.spec import BackendSpec
from .._core.backend import PlaneColony
from .._core.grid import digest
from .._core.plane import PlaneGrid
from .._core.quadtree_builder import quadtree_of_grid
from .._system.resources import queued_seconds
from .variation import Unmet
from .workloads import Answer, Job, Played

SHORTEST_TIME, MIN_SHARE = 1e-9, 0.01

_unmet = cache(Unmet)


class Elapsed(NamedTuple):
    """The seconds that some generations took."""

    own: float
    converting: float
    """Ours, around the calls of a user's function."""
    cores: float
    """How many were busy, on average."""
    share_of_core: float
    """Less than 1 if other programs kept it waiting. Waiting by its own choice does not count."""


def run_round(colonies: Sequence[Played], generations: int) -> None:
    for colony in colonies:
        colony.advance(generations)


def is_right(colony: Played, answer: Answer) -> bool:
    if not isinstance(colony, PlaneColony):
        return digest(colony).startswith(answer.digest)
    tree = colony.quadtree()
    if not colony.tracks_position and tree.box and answer.corner:
        tree = quadtree_of_grid(PlaneGrid(tree), *answer.corner)
    return tree.digest.startswith(answer.digest)


def account_for_round(
    spec: BackendSpec, job: Job, colonies: Sequence[Played], generations: int
) -> Elapsed:
    """Plays it, and says where its time went."""
    SelfTimed.vary = _unmet(job.game.rule) if job.may_repeat else None
    on_stopwatch, on_processor = total_timed_seconds(), time.process_time()
    queued, began = queued_seconds(), time.perf_counter()
    try:
        run_round(colonies, generations)
    finally:
        SelfTimed.vary = None
    whole = max(time.perf_counter() - began, SHORTEST_TIME)
    cores = (time.process_time() - on_processor) / whole
    own = total_timed_seconds() - on_stopwatch if issubclass(spec.backend, SelfTimed) else whole
    unhindered = 1 - (queued_seconds() - queued) / whole
    return Elapsed(own, whole - own, cores, min(max(cores, unhindered, MIN_SHARE), 1))
