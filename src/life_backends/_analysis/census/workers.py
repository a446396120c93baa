"""Deals batches of soups to threads or to MPI's ranks, and gets their tallies back in order."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue

from ..._system.resources import usable_cores
from .counting import Progress, Soups, count
from .tally import Tally

Worker = Callable[[range, Progress], Tally]
"""Counts the soups with these numbers, as `count` does."""

SECONDS_A_BATCH = 0.2
BATCHES_AHEAD = 8  # for each worker, so that one slow soup leaves no other idle
FEWEST_NEAR_THE_END, MAX_IN_A_BATCH = 32, 1 << 14
PARTS_A_THREAD = 4


def threads_for(soups: Soups, threads: int | None) -> list[Worker]:
    return [partial(count, soups)] * (threads or usable_cores())


@contextmanager
def ranks_for(soups: Soups, threads: int | None) -> Iterator[list[Worker]]:
    from ..._backends.mpi.job import join  # it needs mpi4py

    job = join()

    def on_rank(ask: Callable[..., Tally], numbers: range, progress: Progress) -> Tally:
        """A rank tells of no progress, so it always finishes its batch."""
        return ask((_count_on_threads, (soups, numbers, threads or job.threads)))

    with job.lend_ranks() as ranks:
        yield [partial(on_rank, ask) for ask in ranks]


def _count_on_threads(soups: Soups, numbers: range, threads: int) -> Tally:
    size = -(-len(numbers) // (threads * PARTS_A_THREAD if threads > 1 else 1))
    parts = (numbers[first : first + size] for first in range(0, len(numbers), size))
    total = Tally()
    with ThreadPoolExecutor(threads) as pool:
        for tally in pool.map(partial(count, soups), parts):
            total.add(tally)
    return total


def tallies(workers: list[Worker], soups: int) -> Generator[Tally, None, None]:
    """While the next is not ready, an empty one comes now and then. Closing this ends the work."""
    idle, stop = SimpleQueue[Worker](), threading.Event()
    for worker in workers:
        idle.put(worker)

    def give_up_if_stopped(generations: int) -> None:
        if stop.is_set():
            raise CancelledError

    def work(numbers: range) -> Tally:
        worker = idle.get()
        try:
            return worker(numbers, give_up_if_stopped)
        finally:
            idle.put(worker)

    pool, waiting = ThreadPoolExecutor(len(workers)), deque[Future[Tally]]()
    began, dealt, done = time.monotonic(), 0, 0
    try:
        while done < soups:
            while dealt < soups and len(waiting) < BATCHES_AHEAD * len(workers):
                rate = done / max(time.monotonic() - began, 0.001)
                size = _batch_size(rate / len(workers), (soups - dealt) // len(workers))
                numbers = range(dealt, min(dealt + size, soups))
                waiting.append(pool.submit(work, numbers))
                dealt = numbers.stop
            is_ready = wait([waiting[0]], SECONDS_A_BATCH).done
            tally = waiting.popleft().result() if is_ready else Tally()
            done += tally.soups
            yield tally
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _batch_size(rate: float, left: int) -> int:
    """Both are for one worker. The last batches are small, so that all end together."""
    most = min(max(left // 2, FEWEST_NEAR_THE_END), MAX_IN_A_BATCH)
    return min(1 + int(rate * SECONDS_A_BATCH), most)
