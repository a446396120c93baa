"""The ranks of an MPI job. Rank 0 runs the user's program; the others do what it asks.

So nothing above this backend knows about MPI: one process reads input, decides when to stop and
prints. An error on any rank travels back as an answer, and cannot leave the others waiting.
"""

import atexit
import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, NoReturn

import mpi4py

from ..._system.errors import BackendError, LifeError, Unavailable, describe_error
from ..._system.interrupts import STOP_SIGNALS, forward_signal
from ..._system.resources import allowed_cpus, usable_cores
from ..forks import Birthplace
from .launcher import Mismatched, is_one_of_many

REQUEST, ANSWER = 1, 2
LONGEST_NAP = 0.005
_yield_core = getattr(os, "sched_yield", lambda: time.sleep(0))  # Windows has only the second

Request = tuple[Callable[..., Any], tuple[object, ...]]
Answer = tuple[Exception | None, Any]  # an error, or else a result

_starting = threading.Lock()

CURE = "use the mpiexec of the MPI that mpi4py loads, or the right srun --mpi"


class Job:
    """All the ranks, as one of them sees them."""

    def __init__(self, mpi: Any) -> None:
        self.world = mpi.COMM_WORLD.Dup()
        self.rank: int = self.world.rank
        self.size: int = self.world.size
        machine = self.world.Split_type(mpi.COMM_TYPE_SHARED)
        self.ranks_on_machine: int = machine.size
        cpus_by_rank = machine.allgather(allowed_cpus())
        sharing_our_cores = [cpus for cpus in cpus_by_rank if cpus & allowed_cpus()]
        self.warning = placement_warning(self.size, set().union(*cpus_by_rank))
        self.threads: int = min(
            self.world.allgather(max(1, usable_cores() // len(sharing_our_cores)))
        )
        self._owing: set[int] = set()  # the ranks that have been asked, and not yet heard
        self._stop_signal: int | None = None  # one that a rank other than 0 has received
        self._mpi, self._birthplace, self._lock = mpi, _birthplace(), threading.Lock()
        self._turn = threading.Lock()  # MPI may take calls from only one thread at a time
        self._takes_any_thread = mpi.Query_thread() >= mpi.THREAD_SERIALIZED
        self.library = f"{mpi.get_vendor()[0]} {'.'.join(map(str, mpi.get_vendor()[1]))}"

    def ask(self, requests: Mapping[int, Request]) -> list[Any]:
        """Have each of these ranks call its function, all at once, and return the results."""
        self._birthplace.require()
        if not (self._takes_any_thread or self._mpi.Is_thread_main()):
            raise Unavailable("this MPI was started for one thread only; use mpi from that thread")
        with self._lock:  # or one thread could take the answers to another's request
            self._require_no_answer_owed()
            for rank, request in requests.items():
                if rank:
                    self._send_request(rank, request)
            own = _attempt(requests[0]) if 0 in requests else (None, None)
            answers = [self._receive_answer(rank) if rank else own for rank in requests]
        self._heed_stop_signal()
        return list(map(_result, answers))

    @contextmanager
    def lend_ranks(self) -> Iterator[list[Callable[[Request], Any]]]:
        """For each rank, a function that asks it alone. Each may have a thread of its own."""
        self._birthplace.require()
        if not self._takes_any_thread:
            raise Unavailable("this MPI was started for one thread only, and that is too few")
        with self._lock:
            self._require_no_answer_owed()
            yield [partial(self._ask_alone, rank) for rank in range(self.size)]

    def _ask_alone(self, rank: int, request: Request) -> Any:
        if not rank:
            return _result(_attempt(request))
        self._send_request(rank, request)
        answer = self._receive_answer(rank)
        self._heed_stop_signal()
        return _result(answer)

    def _note_stop_signal(self, number: int, frame: object) -> None:
        self._stop_signal = number

    def _heed_stop_signal(self) -> None:
        """Call this only when the answers are in, because the signal may raise an exception."""
        if self._stop_signal:
            forward_signal(self._stop_signal)

    def _require_no_answer_owed(self) -> None:
        """It would be taken for the answer to the next request."""
        if self._owing:
            raise Unavailable("a request to the other ranks was cut short; start the job again")

    def _send_request(self, rank: int, request: Request) -> None:
        self._owing.add(rank)
        with self._turn:
            self.world.send(request, rank, REQUEST)

    def _receive_answer(self, rank: int) -> Answer:
        reply: tuple[Answer, int | None] = self._receive(rank, ANSWER)
        answer, stop_signal = reply
        self._stop_signal = stop_signal or self._stop_signal
        self._owing.remove(rank)
        return answer

    def serve(self) -> NoReturn:
        """Only one thread serves. Any other of the user's that comes here waits for the end."""
        if threading.current_thread() is threading.main_thread():
            for number in STOP_SIGNALS:  # rank 0 hears of them with the next answer
                if signal.getsignal(number) != signal.SIG_IGN:
                    signal.signal(number, self._note_stop_signal)
        self._lock.acquire()
        while request := self._receive(0, REQUEST):
            answer = _attempt(request, f"rank {self.rank}: ")
            self.world.send((answer, self._stop_signal), 0, ANSWER)
        if threading.active_count() > 1:  # sys.exit would end this thread only
            self._mpi.Finalize()
            # MPICH takes leave of its launcher in C's exit, which os._exit skips. The launcher
            # would then take this rank for crashed, and kill rank 0 before it has ended.
            ctypes.PyDLL(None if os.name == "posix" else "ucrtbase").exit(0)
        sys.exit(0)

    def shut_down(self) -> None:
        if not self._birthplace.is_here:
            return
        if self._owing:
            self.world.Abort(130)  # a second Ctrl-C: the others would wait for ever
        for rank in range(1, self.size):
            self.world.send(None, rank, REQUEST)

    def _receive(self, source: int, tag: int) -> Any:
        """MPI waits by spinning, which would take a core from a rank that has work."""
        began = time.perf_counter()
        while True:
            with self._turn:
                if self.world.iprobe(source, tag):
                    return self.world.recv(source=source, tag=tag)
            waited = time.perf_counter() - began
            if waited < 0.001:
                _yield_core()
            else:
                time.sleep(min(waited / 50, LONGEST_NAP))


def _result(answer: Answer) -> Any:
    error, result = answer
    if error:
        raise error
    return result


def _attempt(request: Request, place: str = "") -> Answer:
    function, arguments = request
    try:
        return None, function(*arguments)
    except LifeError as error:
        return type(error)(f"{place}{error}"), None
    except MemoryError:
        return MemoryError(), None
    except Exception as error:
        return BackendError(f"{place}raised {describe_error(error)}"), None


@cache
def _birthplace() -> Birthplace:
    return Birthplace("MPI")


def current_job() -> Job:
    _birthplace().require()  # first, because a forked child may have inherited the lock
    with _starting:
        return _only_job()


@cache
def _only_job() -> Job:
    job = Job(start_mpi())
    if not job.rank:
        atexit.register(job.shut_down)
    return job


def join() -> Job:
    """Returns on rank 0 only. The other ranks serve it until it ends, and then exit."""
    job = current_job()
    if job.rank:
        job.serve()
    return job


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
