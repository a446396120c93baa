"""Loads and plays a job, and says how long that took."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from .._backends.base import Colony
from .._backends.choice import BackendSpec
from .._backends.foreign.base import OnStopwatch, seconds_so_far
from .._spec.quadtree_builder import quadtree_of_grid
from .._system.resources import queued_seconds
from .workloads import Job

SHORTEST_TIME, LEAST_SHARE = 1e-9, 0.01


class Elapsed(NamedTuple):
    """The seconds that some generations took."""

    own: float
    converting: float
    """Ours, around the calls of a user's function."""
    cores: float
    """How many were busy, on average."""
    share_of_core: float
    """Less than 1 if other programs kept it waiting. Waiting by its own choice does not count."""


def load(spec: BackendSpec, job: Job) -> Colony:
    if job.game.boundary == "plane":
        return spec.load_on_plane(quadtree_of_grid(job.start), job.game.rule)
    return spec.load(job.start, job.game)


def advance(spec: BackendSpec, colonies: Sequence[Colony], generations: int) -> Elapsed:
    on_stopwatch, on_processor = seconds_so_far(), time.process_time()
    queued, began = queued_seconds(), time.perf_counter()
    for colony in colonies:
        colony.advance(generations)
    whole = max(time.perf_counter() - began, SHORTEST_TIME)
    cores = (time.process_time() - on_processor) / whole
    is_on_stopwatch = issubclass(spec.backend, OnStopwatch)
    own = seconds_so_far() - on_stopwatch if is_on_stopwatch else whole
    unhindered = 1 - (queued_seconds() - queued) / whole
    return Elapsed(own, whole - own, cores, min(max(cores, unhindered, LEAST_SHARE), 1))
