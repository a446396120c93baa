"""Starts the MPI library, and sees that it and the launcher have made the job that was meant."""

import os
from typing import Any

import mpi4py

from ..._system.errors import Unavailable
from .launcher import Mismatched, is_one_of_many

CURE = "use the mpiexec of the MPI that mpi4py loads, or the right srun --mpi"


def start_mpi() -> Any:
    """Returns mpi4py's module MPI."""
    mpi4py.rc(initialize=False, finalize=True)
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise Unavailable(
            "mpi4py finds no MPI library; load your cluster's MPI, or pip install mpich"
        ) from error
    if not MPI.Is_initialized():
        if _would_abort(MPI.Get_library_version()):
            raise Mismatched(f"this launcher speaks PMIx, and the MPICH from pip does not; {CURE}")
        MPI.Init_thread()
    if MPI.COMM_WORLD.size == 1 and is_one_of_many():
        raise Mismatched(
            f"several tasks were launched, but under {MPI.get_vendor()[0]} they cannot see each "
            f"other; {CURE}"
        )
    return MPI


def _would_abort(library: str) -> bool:
    lacks_pmix = "pypi.org/p/mpich" in library and "pmix" not in library.lower()
    return lacks_pmix and "PMIX_RANK" in os.environ and "PMI_RANK" not in os.environ


def placement_warning(ranks: int, cpus_in_use: set[int]) -> str:
    """What to say if the job leaves idle what it was given. The CPUs are this machine's."""
    if ranks == 1 and int(os.environ.get("SLURM_NTASKS") or 1) > 1:
        return (
            "this Slurm job has several tasks, but only one plays; start life with srun or mpiexec"
        )
    if "OMPI_COMM_WORLD_SIZE" in os.environ and hasattr(os, "sched_getaffinity"):
        offered = len(os.sched_getaffinity(os.getppid()))
        if len(cpus_in_use) < offered:
            return (
                f"Open MPI has bound the ranks to {len(cpus_in_use)} of {offered} cores; "
                "to use them all, give mpiexec --bind-to none"
            )
    return ""
