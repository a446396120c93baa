"""Loads and plays a job, and says how long that took."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from .._backends import stopwatch
from .._backends.plane import Colony
from .._backends.spec import BackendSpec
from .._spec.quadtree_builder import quadtree_of_grid
from .workloads import Job

SHORTEST_TIME = 1e-9


class Elapsed(NamedTuple):
    """The seconds that some generations took."""

    own: float
    converting: float
    """Ours, around the calls of a user's function."""
    cores: float
    """How many were busy, on average."""


def load(spec: BackendSpec, job: Job) -> Colony:
    if job.game.boundary == "plane":
        return spec.load_on_plane(quadtree_of_grid(job.start), job.game.rule)
    return spec.load(job.start, job.game)


def advance(spec: BackendSpec, colonies: Sequence[Colony], generations: int) -> Elapsed:
    on_stopwatch, on_processor = stopwatch.seconds_so_far(), time.process_time()
    began = time.perf_counter()
    for colony in colonies:
        colony.advance(generations)
    whole = max(time.perf_counter() - began, SHORTEST_TIME)
    cores = (time.process_time() - on_processor) / whole
    own = stopwatch.seconds_so_far() - on_stopwatch if spec.traits.uses_stopwatch else whole
    return Elapsed(own, whole - own, cores)
