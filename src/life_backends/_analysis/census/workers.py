"""Distributes batches of soups to threads or MPI ranks, and collects their counts in order."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue

from ..._system.resources import usable_cores
from .counting import SoupProgress, SoupSeries, Tally, count_objects

Worker = Callable[[range, SoupProgress], Tally]
"""A function that counts the objects left by the soups with the given numbers."""

SECONDS_PER_BATCH = 0.2
QUEUED_BATCHES_PER_WORKER = 8  # so that one slow soup does not leave the other workers idle
MIN_FINAL_BATCH = 32
MAX_BATCH = 1 << 14
PARTS_PER_THREAD = 4  # an MPI rank divides its batch into this many parts for each of its threads


def thread_workers(series: SoupSeries, threads: int | None) -> list[Worker]:
    """Return one worker for each of `threads` threads, or for each core if `threads` is None.

    A worker is a function that runs the soups (random patterns) of `series` with given numbers, and
    counts the objects that they leave.
    """
    return [partial(count_objects, series)] * (threads or usable_cores())


@contextmanager
def mpi_workers(series: SoupSeries, threads: int | None) -> Iterator[list[Worker]]:
    """Provide one worker for each rank (process) of the MPI job, as a context manager.

    A worker is a function that runs the soups (random patterns) of `series` with given numbers, and
    counts the objects that they leave. Each rank uses `threads` threads, or the job's default.
    """
    from ..._backends.mpi.job import join  # needs mpi4py, which is optional

    job = join()

    def count_on_rank(call: Callable[..., Tally], numbers: range, progress: SoupProgress) -> Tally:
        # A rank cannot call `progress`, so its batch cannot be cancelled.
        return call((_count_on_threads, (series, numbers, threads or job.threads)))

    with job.lend_ranks() as ranks:
        yield [partial(count_on_rank, call) for call in ranks]


def _count_on_threads(series: SoupSeries, numbers: range, threads: int) -> Tally:
    size = -(-len(numbers) // (threads * PARTS_PER_THREAD if threads > 1 else 1))
    parts = (numbers[first : first + size] for first in range(0, len(numbers), size))
    total = Tally()
    with ThreadPoolExecutor(threads) as pool:
        for tally in pool.map(partial(count_objects, series), parts):
            total.add(tally)
    return total


def count_in_batches(workers: list[Worker], soups: int) -> Generator[Tally, None, None]:
    """Run the soups numbered 0 to `soups` - 1, and yield the counts of the objects that they leave.

    The soups (random patterns) are shared among the `workers` in batches of consecutive numbers,
    and one `Tally` of counts is yielded for each batch, in order. While the next batch is not
    ready, an empty tally is yielded from time to time, so that the caller can react to Ctrl-C.
    Closing the generator cancels the remaining work.
    """
    idle, cancelled = SimpleQueue[Worker](), threading.Event()
    for worker in workers:
        idle.put(worker)

    def raise_if_cancelled(generation: int) -> None:
        if cancelled.is_set():
            raise CancelledError

    def count_batch(numbers: range) -> Tally:
        worker = idle.get()
        try:
            return worker(numbers, raise_if_cancelled)
        finally:
            idle.put(worker)

    pool, pending = ThreadPoolExecutor(len(workers)), deque[Future[Tally]]()
    began, submitted, done = time.monotonic(), 0, 0
    try:
        while done < soups:
            while submitted < soups and len(pending) < QUEUED_BATCHES_PER_WORKER * len(workers):
                rate = done / max(time.monotonic() - began, 0.001)
                size = _batch_size(rate / len(workers), (soups - submitted) // len(workers))
                numbers = range(submitted, min(submitted + size, soups))
                pending.append(pool.submit(count_batch, numbers))
                submitted = numbers.stop
            is_ready = wait([pending[0]], SECONDS_PER_BATCH).done
            tally = pending.popleft().result() if is_ready else Tally()
            done += tally.soups
            yield tally
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def _batch_size(soups_per_second: float, soups_left: int) -> int:
    """Return how many soups (random patterns) to hand to a worker thread or process at once.

    `soups_per_second` is one worker's speed, and `soups_left` is its share of the remaining soups.
    The number shrinks near the end, so that all workers finish at about the same time.
    """
    max_size = min(max(soups_left // 2, MIN_FINAL_BATCH), MAX_BATCH)
    return min(1 + int(soups_per_second * SECONDS_PER_BATCH), max_size)
