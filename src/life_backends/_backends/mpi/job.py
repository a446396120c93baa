"""The ranks of an MPI job. Rank 0 runs the user's program; the others do what it asks.

So nothing above this backend knows about MPI: one process reads input, decides when to stop and
prints. An error on any rank travels back as an answer, and cannot leave the others waiting.
"""

import atexit
import os
import signal
import sys
import time
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import mpi4py  # noqa: F401  (so that its absence shows when this backend is looked up)

from ..._system.errors import BackendFault, LifeError, Unavailable, one_line
from ..._system.resources import allowed_cpus, usable_cores
from .launcher import launched_rank, launched_size

REQUEST, ANSWER = 1, 2
LONGEST_NAP = 0.005

Request = tuple[Callable[..., Any], tuple[object, ...]]


class Job:
    """All the ranks, as one of them sees them."""

    def __init__(self, mpi: Any) -> None:
        self.world = mpi.COMM_WORLD.Dup()
        self.rank: int = self.world.rank
        self.size: int = self.world.size
        machine = self.world.Split_type(mpi.COMM_TYPE_SHARED)
        self.ranks_on_machine: int = machine.size
        sharing_our_cores = [
            cpus for cpus in machine.allgather(allowed_cpus()) if cpus & allowed_cpus()
        ]
        self.threads: int = min(
            self.world.allgather(max(1, usable_cores() // len(sharing_our_cores)))
        )
        self.in_mid_request = False
        self.library = f"{mpi.get_vendor()[0]} {'.'.join(map(str, mpi.get_vendor()[1]))}"

    def ask(self, requests: Mapping[int, Request]) -> list[Any]:
        """Have each of these ranks call its function, all at once, and return the results."""
        self.in_mid_request = True
        for rank, request in requests.items():
            if rank:
                self.world.send(request, rank, REQUEST)
        own = _attempt(requests[0]) if 0 in requests else (None, None)
        answers = [self._receive(rank, ANSWER) if rank else own for rank in requests]
        self.in_mid_request = False
        for error, _ in answers:
            if error:
                raise error
        return [result for _, result in answers]

    def serve(self) -> None:
        while request := self._receive(0, REQUEST):
            self.world.send(_attempt(request, f"rank {self.rank}: "), 0, ANSWER)

    def shut_down(self) -> None:
        if self.in_mid_request:
            self.world.Abort(130)  # a second Ctrl-C: the others would wait for ever
        for rank in range(1, self.size):
            self.world.send(None, rank, REQUEST)

    def _receive(self, source: int, tag: int) -> Any:
        """MPI waits by spinning, which would take a core from a rank that has work."""
        began = time.perf_counter()
        while not self.world.iprobe(source, tag):
            waited = time.perf_counter() - began
            if waited < 0.001:
                os.sched_yield()
            else:
                time.sleep(min(waited / 50, LONGEST_NAP))
        return self.world.recv(source=source, tag=tag)


def _attempt(request: Request, place: str = "") -> tuple[LifeError | None, Any]:
    function, arguments = request
    try:
        return None, function(*arguments)
    except LifeError as error:
        return type(error)(f"{place}{error}"), None
    except Exception as error:
        return BackendFault(f"{place}raised {one_line(error)}"), None


@cache
def current_job() -> Job:
    try:
        from mpi4py import MPI  # importing it starts MPI
    except (ImportError, RuntimeError) as error:
        raise Unavailable(
            "mpi4py finds no MPI library; load your cluster's MPI, or pip install mpich"
        ) from error
    job = Job(MPI)
    if job.size == 1 and (launched_rank() or launched_size() > 1):
        raise Unavailable("this mpiexec belongs to another MPI than the one that mpi4py loaded")
    if not job.rank:
        atexit.register(job.shut_down)
    return job


def join() -> Job:
    """Returns on rank 0 only. The other ranks serve it until it ends, and then exit."""
    job = current_job()
    if job.rank:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # rank 0 decides what Ctrl-C means
        job.serve()
        sys.exit(0)
    return job
