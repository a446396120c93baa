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
    """What a backend costs before it has done any work."""

    threads: int | None
    import_seconds: float
    first_call_seconds: float


class WarmUp(NamedTuple):
    """One colony's round, played to see how many will fit the budget."""

    load_seconds: float
    step_seconds: float
    peak_bytes: int | None


# What the process holds between requests.
_starts: dict[BackendSpec, Snapshot] = {}
_colonies: list[Backend] = []


def start_up(spec: BackendSpec, boundary: Boundary) -> Startup:
    began = time.perf_counter()
    threads = spec.traits.threads_used
    import_seconds = time.perf_counter() - began
    first, second = (sum(_probe(spec, boundary, PROBE_SIDES[0], 1)) for _ in range(2))
    return Startup(threads, import_seconds, max(0.0, first - second))


def rough_rate(spec: BackendSpec, boundary: Boundary) -> float:
    """Cell updates a second; only good enough to see which workloads are hopeless."""
    for side in PROBE_SIDES:
        # Twice, since the first call may compile for this size.
        fixed_cost = min(_probe(spec, boundary, side, 0)[1] for _ in range(2))
        seconds = _probe(spec, boundary, side, PROBE_GENERATIONS)[1] - fixed_cost
        if seconds > PROBE_SECONDS:
            break
    return side * side * PROBE_GENERATIONS / max(seconds, 1e-6)


def _probe(
    spec: BackendSpec, boundary: Boundary, side: int, generations: int
) -> tuple[float, float]:
    """The seconds to load a soup, and to play it."""
    _starts[spec] = Snapshot(Soup(Size(side, side), 0.5, 1), Game(boundary=boundary))
    return load(spec, 1), advance(generations)


def warm_up(spec: BackendSpec, start: Snapshot, generations: int) -> WarmUp:
    _starts[spec] = start
    _colonies.clear()
    gc.collect()
    can_measure = _reset_peak_memory() and spec.traits.plays_in_process
    load(spec, 1)
    advance(0)  # any compilation for this size and rule
    load_seconds, step_seconds = load(spec, 1), advance(generations)
    return WarmUp(load_seconds, step_seconds, _peak_memory() if can_measure else None)


def load(spec: BackendSpec, copies: int) -> float:
    """Fresh colonies, so that no round plays later generations than another."""
    start = _starts[spec]
    _colonies.clear()
    began = time.perf_counter()
    _colonies.extend(spec.load(start.grid, start.game) for _ in range(copies))
    return (time.perf_counter() - began) / copies


def advance(generations: int) -> float:
    began = time.perf_counter()
    for colony in _colonies:
        colony.advance(generations)
    return time.perf_counter() - began


def digests() -> set[str]:
    found = {digest(colony) for colony in _colonies}
    _colonies.clear()
    return found


def _reset_peak_memory() -> bool:
    """Only Linux can; elsewhere the peak would be that of the largest workload so far."""
    with suppress(OSError):
        return bool(Path("/proc/self/clear_refs").write_text("5"))
    return False


def _peak_memory() -> int:
    _, _, rest = Path("/proc/self/status").read_text().partition("VmHWM:")
    return int(rest.split()[0]) * 1024
