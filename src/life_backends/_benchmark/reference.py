"""A fixed job, timed beside every round, that shows how fast the machine is at that moment.

Results are compared through it, so it must never change.
"""

import timeit

import numpy as np

REPEATS = 3
_CELLS = np.arange(1 << 16).astype(np.uint8)


def reference_seconds() -> float:
    """About a millisecond, half in the interpreter and half in vector instructions."""
    return sum(min(timeit.repeat(job, repeat=REPEATS, number=1)) for job in (_count, _add_arrays))


def _count() -> None:
    total = 0
    for number in range(10_000):
        total += number & 3


def _add_arrays() -> None:
    result = _CELLS.copy()
    for _ in range(200):
        np.add(result, _CELLS, out=result)
