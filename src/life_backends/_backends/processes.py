"""The processes that a backend runs in: a worker of ours, or a job that mpiexec started."""

import os
from collections.abc import Collection
from typing import TYPE_CHECKING

from .mpi import launcher

if TYPE_CHECKING:
    from .._system.worker import Worker


def worker_for(name: str = "", is_confined: bool = False) -> "Worker":
    """A child process in which this backend can run. Without a name, a plain one."""
    from .._system.worker import Worker  # `life run` needs none, and should start quickly

    environment = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith(launcher.JOB_VARIABLES)
    }
    backend, colon, ranks = name.partition(":")
    if backend != "mpi":
        return Worker(None, environment, is_confined)
    command = launcher.worker_command(ranks if colon else None)
    return Worker(command, launcher.WORKER_DEFAULTS | environment, is_confined)


def join_launched_job(names: Collection[str]) -> None:
    """If a launcher started many of this process, and `mpi` is named, only one returns."""
    if any(name.partition(":")[0] == "mpi" for name in names) and launcher.launched_task():
        launcher.join_job()
