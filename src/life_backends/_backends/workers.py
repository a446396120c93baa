"""The processes that a backend runs in: a worker of ours, or a job that mpiexec started."""

import os
from collections.abc import Collection
from typing import TYPE_CHECKING

from .mpi import launcher
from .registry import built_in

if TYPE_CHECKING:
    from .._system.scratch import Workspace
    from .._system.worker import Worker


# What OpenMP, Numba, the BLAS libraries, XLA, PoCL, Rayon, Go, Julia and Python 3.13 read.
THREAD_VARIABLES = (
    "OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS", "PJRT_NPROC", "POCL_MAX_PTHREAD_COUNT",
    "RAYON_NUM_THREADS", "GOMAXPROCS", "JULIA_NUM_THREADS", "PYTHON_CPU_COUNT",
)  # fmt: skip


def create_worker(subject: "str | Workspace" = "", threads: int | None = None) -> "Worker":
    """A child process for the backend of this name, or for the code in this workspace.

    For `mpi`, the threads are ranks.
    """
    from .._adapters.named_files import workspace_of
    from .._system.worker import Worker  # `life run` needs none, and should start quickly

    environment = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith(launcher.JOB_VARIABLES)
    }
    if threads:
        counts = dict.fromkeys(THREAD_VARIABLES, str(threads))
        environment = launcher.WORKER_DEFAULTS | launcher.ANY_NUMBER_OF_RANKS | environment | counts
    if not isinstance(subject, str):
        return Worker(None, environment, subject)
    backend, colon, ranks = subject.partition(":")
    if backend == "mpi":
        command = launcher.worker_command(ranks if colon else str(threads or launcher.USUAL_RANKS))
        return Worker(command, launcher.WORKER_DEFAULTS | environment, None)
    is_ours = not subject or built_in(subject)
    return Worker(None, environment, None if is_ours else workspace_of(subject))


def join_launched_job(names: Collection[str]) -> None:
    """If a launcher started many of this process, and `mpi` is named, only one returns."""
    if any(name.partition(":")[0] == "mpi" for name in names) and launcher.launched_task():
        launcher.join_job()
