"""Workloads on the endless plane. They run too far for the oracle, so the answers are Golly's."""

from typing import NamedTuple

from .._formats.catalogue import built_in_patterns
from .._formats.reading import read_built_in
from .._spec.game import Game
from .._spec.grid import size_of
from .._spec.plane import PlaneGrid
from .answers import Answer
from .workloads import Workload


class Future(NamedTuple):
    """What `bgolly -a HashLife` makes of a built-in pattern. The tests ask it again."""

    pattern: str
    generations: int
    digest: str
    corner: tuple[int, int]


FUTURES = {
    "acorn to 100": Future("acorn", 100, "6d5ce8e589a7d8fe", (-33, -16)),
    "acorn to 5206": Future("acorn", 5206, "581dc19f31738ebd", (-1123, -1247)),
    "gun to 100": Future("gosper-gun", 100, "39a68f4fadde3a5e", (0, 0)),
    "gun to 1e4": Future("gosper-gun", 10**4, "605fd7a3d149b0eb", (0, 0)),
    "gun to 1e9": Future("gosper-gun", 10**9, "f8d0e09f8be642c0", (0, 0)),
    "breeder to 100": Future("riley-breeder", 100, "e72a15c3f1e26667", (50, -21)),
    "breeder to 1e4": Future("riley-breeder", 10**4, "56767bd232112c32", (-555, -26)),
    "breeder to 1e6": Future("riley-breeder", 10**6, "2eb415ee0aa0e70d", (-83057, -26)),
}


def plane_workloads() -> list[Workload]:
    return [_workload(name, future) for name, future in FUTURES.items()]


def _workload(name: str, future: Future) -> Workload:
    start = PlaneGrid(read_built_in(future.pattern).quadtree)
    return Workload(
        name,
        f"a {built_in_patterns()[future.pattern].kind} on the plane",
        size_of(start),
        Game(boundary="plane"),
        future.generations,
        lambda: start,
        answers={"plane": Answer(future.digest, future.corner)},
    )
