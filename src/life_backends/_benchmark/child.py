"""The part of a benchmark that runs in the backend's own process."""

import gc
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .._backends.base import Backend
from .._backends.spec import BackendSpec
from .._spec.game import Boundary, Game
from .._spec.grid import Size, digest
from .._spec.snapshot import Snapshot
from .._spec.soup import Soup

PROBE_GENERATIONS, PROBE_SECONDS = 12, 0.1
PROBE_SIDES = (64, 128, 256, 512, 1024, 2048, 4096)


class Startup(NamedTuple):
    threads: int | None
    import_seconds: float
    first_call_seconds: float
    rough_rate: float
    """Cell updates a second; only good enough to see which workloads are hopeless."""


class WarmUp(NamedTuple):
    load_seconds: float
    step_seconds: float
    peak_bytes: int | None


class _Table:
    """What the process is holding between requests."""

    spec: BackendSpec
    start: Snapshot
    colonies: list[Backend]


def start_up(spec: BackendSpec, boundary: Boundary) -> Startup:
    _Table.spec = spec
    began = time.perf_counter()
    traits = spec.traits
    import_seconds = time.perf_counter() - began

    def probe(side: int, generations: int) -> float:
        _Table.start = Snapshot(Soup(Size(side, side), 0.5, 1), Game(boundary=boundary))
        return load(1) * (generations == 1) + advance(generations)

    first_call = max(0.0, probe(PROBE_SIDES[0], 1) - probe(PROBE_SIDES[0], 1))
    for side in PROBE_SIDES:
        fixed_cost = min(probe(side, 0), probe(side, 0))  # the first may compile for this size
        if (seconds := probe(side, PROBE_GENERATIONS) - fixed_cost) > PROBE_SECONDS:
            break
    rate = side * side * PROBE_GENERATIONS / max(seconds, 1e-6)
    return Startup(traits.threads_used, import_seconds, first_call, rate)


def warm_up(start: Snapshot, generations: int) -> WarmUp:
    _Table.start, _Table.colonies = start, []
    gc.collect()
    measured = _reset_peak_memory() and _Table.spec.traits.plays_in_process
    load(1)
    advance(0)  # any compilation for this size and rule
    load_seconds = load(1)
    return WarmUp(load_seconds, advance(generations), _peak_memory() if measured else None)


def load(copies: int) -> float:
    """Fresh colonies, so that no round plays later generations than another."""
    start, spec = _Table.start, _Table.spec
    _Table.colonies = []
    began = time.perf_counter()
    _Table.colonies = [spec.load(start.grid, start.game) for _ in range(copies)]
    return (time.perf_counter() - began) / copies


def advance(generations: int) -> float:
    began = time.perf_counter()
    for colony in _Table.colonies:
        colony.advance(generations)
    return time.perf_counter() - began


def digests() -> set[str]:
    found = {digest(colony) for colony in _Table.colonies}
    _Table.colonies = []
    return found


def _reset_peak_memory() -> bool:
    """Only Linux can; elsewhere the peak would be that of the largest workload so far."""
    with suppress(OSError):
        return bool(Path("/proc/self/clear_refs").write_text("5"))
    return False


def _peak_memory() -> int:
    _, _, rest = Path("/proc/self/status").read_text().partition("VmHWM:")
    return int(rest.split()[0]) * 1024
