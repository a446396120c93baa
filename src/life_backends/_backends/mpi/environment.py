"""What an MPI launcher's environment variables say about this process.

This module does not import mpi4py, so any process can check whether it is part of a job.
"""

import os
from typing import NamedTuple

from ..._system.errors import Unavailable

# Each launcher's variables for a task's rank and for the number of tasks. Slurm's come last,
# because the ranks of an mpiexec inside a Slurm job inherit the Slurm variables of mpiexec's
# daemon.
RANK_AND_SIZE_VARIABLES = {
    "PMI_RANK": "PMI_SIZE",
    "OMPI_COMM_WORLD_RANK": "OMPI_COMM_WORLD_SIZE",
    "PMIX_RANK": "SLURM_STEP_NUM_TASKS",
    "SLURM_PROCID": "SLURM_STEP_NUM_TASKS",
}


class LauncherMismatch(Unavailable):
    """The launcher does not match the MPI library, so the tasks cannot communicate.

    No rank 0 can report the error for the others, so every task reports it.
    """


class Task(NamedTuple):
    """This process's rank and the size of its job. The size is 1 if the launcher gives none."""

    rank: int
    job_size: int


def launched_task() -> Task | None:
    """Return this process's rank and job size, or None if no MPI launcher started the process."""
    for rank, size in RANK_AND_SIZE_VARIABLES.items():
        if rank in os.environ:
            return Task(int(os.environ[rank]), int(os.environ.get(size) or 1))
    return None


def is_one_of_many() -> bool:
    """Return whether a launcher started this process as one of several tasks."""
    return launched_task() not in (None, Task(0, 1))


def is_unsupported_pmix_launch(library: str) -> bool:
    """Return whether the launcher needs PMIx and the library lacks it, so MPI_Init would abort.

    `library` is the MPI library's version string. The MPICH from pip is built without PMIx.
    """
    lacks_pmix = "/p/mpich" in library and "pmix" not in library.lower()
    return lacks_pmix and "PMIX_RANK" in os.environ and "PMI_RANK" not in os.environ


def placement_warning(ranks: int, cpus_in_use: set[int]) -> str:
    """Return a warning if the job leaves allocated tasks or cores idle, or else an empty string.

    `cpus_in_use` holds the CPUs that the ranks on this machine are allowed to run on.
    """
    if ranks == 1 and int(os.environ.get("SLURM_NTASKS") or 1) > 1:
        return (
            "this Slurm job has several tasks, but only one is running; "
            "start life with srun or mpiexec"
        )
    if "OMPI_COMM_WORLD_SIZE" in os.environ and hasattr(os, "sched_getaffinity"):
        offered = len(os.sched_getaffinity(os.getppid()))
        if len(cpus_in_use) < offered:
            return (
                f"Open MPI has bound the ranks to {len(cpus_in_use)} of {offered} cores; "
                "to use them all, give mpiexec --bind-to none"
            )
    return ""
