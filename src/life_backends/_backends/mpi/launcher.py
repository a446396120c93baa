"""Starts a job, or finds that this process is part of one. It does not need mpi4py to import."""

import importlib.util
import os
import re
import sys
import sysconfig
from typing import NamedTuple

from ..._system.errors import Unavailable

# A launcher's word for a task's rank, and for the number of tasks. Slurm's come last, since the
# ranks of an mpiexec inside a Slurm job inherit those of its daemon.
RANK_AND_SIZE = {
    "PMI_RANK": "PMI_SIZE",
    "OMPI_COMM_WORLD_RANK": "OMPI_COMM_WORLD_SIZE",
    "PMIX_RANK": "SLURM_STEP_NUM_TASKS",
    "SLURM_PROCID": "SLURM_STEP_NUM_TASKS",
}
# These are hidden from workers, or MPI would take a worker for a rank of our own job.
JOB_VARIABLES = ("PMI_", "PMIX_", "OMPI_COMM_", "HYDRA_", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS")
# Open MPI 4 and 5 would bind each of two ranks to one core, and leave their threads none.
WORKER_DEFAULTS = {
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
}
# They would also refuse more ranks than cores, where MPICH allows that.
ANY_NUMBER_OF_RANKS = {
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}
USUAL_RANKS = 2


class Mismatched(Unavailable):
    """The launcher and the MPI library do not fit, so each task is alone and must say so itself."""


class Task(NamedTuple):
    """What a launcher has told this process. Not every launcher tells the size."""

    rank: int
    job_size: int


def launched_task() -> Task | None:
    for rank, size in RANK_AND_SIZE.items():
        if rank in os.environ:
            return Task(int(os.environ[rank]), int(os.environ.get(size) or 1))
    return None


def is_one_of_many() -> bool:
    return launched_task() not in (None, Task(0, 1))


def join_job() -> None:
    """Returns on rank 0 only. The other ranks serve it, and exit when it does."""
    try:
        from .job import join

        join()
    except Mismatched:
        raise
    except (ImportError, Unavailable):  # rank 0 meets the same error later, and reports it
        if (task := launched_task()) and task.rank:
            sys.exit(0)


def worker_command(ranks: str) -> list[str] | None:
    """What makes a worker of a whole job; None if a plain worker can say better what is wrong."""
    import shutil

    from ..._system.process_group import PYTHON

    if not re.fullmatch(r"[1-9]\d*", ranks) or not importlib.util.find_spec("mpi4py"):
        return None
    folders = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    if not (mpiexec := shutil.which("mpiexec", path=folders)):
        raise Unavailable("there is no mpiexec; load your cluster's MPI, or pip install mpich")
    return [mpiexec, "-n", ranks, *PYTHON, str(__package__)]
