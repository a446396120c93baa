"""The cases as a course's program gets them, since it must be launched anew for each call."""

import itertools
from collections import defaultdict
from dataclasses import replace

from ..._adapters.program import Program
from ..._core.grid import Size
from ..cases.case import Case

MAX_OF_ONE_SIZE = 48  # one case in five shows a misread corner, so it would hide once in 40,000


def for_launches(group: str, cases: list[Case], program: Program) -> list[Case]:
    """Nothing is carried from one launch to the next, so only a call's own length can matter."""
    plays_one = not program.is_told("generations") or group == "extremes"
    if group in ("long", "calls") and plays_one:
        return []
    if program.is_told("threads"):
        cases = _on_other_threads(group, cases)
    if group == "edges":
        cases = _sample(cases)
    launched = []
    for case in cases:
        if calls := (1,) if plays_one else tuple(count for count in case.calls if count):
            launched.append(replace(case, with_others=False, calls=calls))
    return launched


def _on_other_threads(group: str, cases: list[Case]) -> list[Case]:
    """Rows are shared out in many ways, and threads that stop early on a still grid may hang."""
    if group == "sizes":  # three counts would keep in step with the height's remainder
        return [
            replace(case, threads=n) for case, n in zip(cases, itertools.cycle((1, 2, 3, 2, 3)))
        ]
    if group == "extremes":
        return [replace(case, threads=count) for case in cases for count in (1, 2)]
    return cases


def _sample(cases: list[Case]) -> list[Case]:
    by_size: defaultdict[Size, list[Case]] = defaultdict(list)
    for case in cases:
        by_size[case.size].append(case)
    sample = []
    for alike in by_size.values():
        stride = len(alike) // (MAX_OF_ONE_SIZE + 1) + 1
        # Blocks are numbered by their cells, so an even stride would never set the first.
        sample += alike[:: stride if stride % 2 else stride + 1]
    return sample
