"""Starts a job, or finds that this process is part of one. It does not need mpi4py to import."""

import importlib.util
import os
import re
import sys
import sysconfig
from contextlib import suppress

from ..._system.errors import Unavailable

# These are hidden from workers, or MPI would take a worker for a rank of our own job.
JOB_VARIABLES = ("PMI_", "PMIX_", "OMPI_COMM_", "HYDRA_")


def launched_rank() -> int | None:
    """This process's rank, if a launcher started it."""
    names = ("PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK")
    return next((int(os.environ[name]) for name in names if name in os.environ), None)


def launched_size() -> int:
    return int(os.environ.get("PMI_SIZE") or os.environ.get("OMPI_COMM_WORLD_SIZE") or 1)


def join_job() -> None:
    """Returns on rank 0 only. The other ranks serve it, and exit when it does."""
    with suppress(ImportError, Unavailable):  # rank 0 meets the same error later, and reports it
        from .job import join

        join()
    if launched_rank():
        sys.exit(0)


def worker_command(option: str | None) -> list[str] | None:
    """What makes a worker of a whole job; None if a plain worker can say better what is wrong."""
    import shutil

    from ..._system.worker import PYTHON

    ranks = "2" if option is None else option
    if not re.fullmatch(r"[1-9]\d*", ranks) or not importlib.util.find_spec("mpi4py"):
        return None
    folders = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    if not (mpiexec := shutil.which("mpiexec", path=folders)):
        raise Unavailable("there is no mpiexec; load your cluster's MPI, or pip install mpich")
    return [mpiexec, "-n", ranks, *PYTHON, str(__package__)]
