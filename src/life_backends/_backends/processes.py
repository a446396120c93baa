"""The processes that a backend runs in: a worker of ours, or a job that mpiexec started."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from .mpi import launcher
from .registry import built_in

if TYPE_CHECKING:
    from .._system.worker import Worker


def worker_for(subject: str | Path = "") -> "Worker":
    """A child process for the backend of this name, or for the code in this folder."""
    from .._system.worker import Worker  # `life run` needs none, and should start quickly

    environment = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith(launcher.JOB_VARIABLES)
    }
    if isinstance(subject, Path):
        return Worker(None, environment, subject)
    backend, colon, ranks = subject.partition(":")
    if backend == "mpi":
        command = launcher.worker_command(ranks if colon else None)
        return Worker(command, launcher.WORKER_DEFAULTS | environment, None)
    # The name of anyone else's backend may hold paths from the working folder.
    return Worker(None, environment, Path.cwd() if subject and not built_in(subject) else None)


def join_launched_job(names: Collection[str]) -> None:
    """If a launcher started many of this process, and `mpi` is named, only one returns."""
    if any(name.partition(":")[0] == "mpi" for name in names) and launcher.launched_task():
        launcher.join_job()
