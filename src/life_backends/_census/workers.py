"""Deals batches of soups to threads or to MPI's ranks, and gets their tallies back in order."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue

from .._system.resources import usable_cores
from .counting import Soups, count
from .tally import Tally

Worker = Callable[[range], Tally]

SECONDS_A_BATCH = 0.2
BATCHES_AHEAD = 8  # for each worker, so that one slow soup leaves no other idle
FEWEST_NEAR_THE_END, MOST_IN_A_BATCH = 32, 1 << 14
PARTS_A_THREAD = 4


def threads_for(soups: Soups, threads: int | None, stop: threading.Event) -> list[Worker]:
    def give_up_if_stopped(generations: int) -> None:
        if stop.is_set():
            raise CancelledError

    return [partial(count, soups, progress=give_up_if_stopped)] * (threads or usable_cores())


@contextmanager
def ranks_for(soups: Soups, threads: int | None) -> Iterator[list[Worker]]:
    from .._backends.mpi.job import join  # it needs mpi4py

    def on_rank(ask: Callable[..., Tally], numbers: range) -> Tally:
        return ask((_count_on_threads, (soups, numbers, threads or job.threads)))

    with (job := join()).lend_ranks() as ranks:
        yield [partial(on_rank, ask) for ask in ranks]


def _count_on_threads(soups: Soups, numbers: range, threads: int) -> Tally:
    size = -(-len(numbers) // (threads * PARTS_A_THREAD if threads > 1 else 1))
    parts = (numbers[first : first + size] for first in range(0, len(numbers), size))
    total = Tally()
    with ThreadPoolExecutor(threads) as pool:
        for tally in pool.map(partial(count, soups), parts):
            total.add(tally)
    return total


def tallies(
    workers: list[Worker], soups: int, stop: threading.Event
) -> Generator[Tally, None, None]:
    """While the next is not ready, an empty one comes now and then. Closing this sets `stop`."""
    idle, began = SimpleQueue[Worker](), time.monotonic()
    for worker in workers:
        idle.put(worker)

    def work(numbers: range) -> Tally:
        worker = idle.get()
        try:
            return worker(numbers)
        finally:
            idle.put(worker)

    pool, waiting, dealt, done = ThreadPoolExecutor(len(workers)), deque[Future[Tally]](), 0, 0
    try:
        while done < soups:
            while dealt < soups and len(waiting) < BATCHES_AHEAD * len(workers):
                rate = done / max(time.monotonic() - began, 0.001)
                size = _batch_size(rate / len(workers), (soups - dealt) // len(workers))
                waiting.append(pool.submit(work, numbers := range(dealt, soups)[:size]))
                dealt += len(numbers)
            is_ready = wait([waiting[0]], SECONDS_A_BATCH).done
            yield (tally := waiting.popleft().result() if is_ready else Tally())
            done += tally.soups
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _batch_size(rate: float, left: int) -> int:
    """Both are for one worker. The last batches are small, so that all end together."""
    most = min(max(left // 2, FEWEST_NEAR_THE_END), MOST_IN_A_BATCH)
    return min(1 + int(rate * SECONDS_A_BATCH), most)
