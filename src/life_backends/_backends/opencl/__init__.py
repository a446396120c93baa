"""Life on any OpenCL device. The grid stays there; only totals come back until it is read."""

import copy
import math
from contextlib import suppress
from functools import cache
from importlib.resources import files
from threading import Lock
from typing import Any, NamedTuple, Self

import numpy as np
import pyopencl as cl

from ..._core.backend import Backend, require_memory_for_grid, subclass_with
from ..._core.capabilities import Capabilities
from ..._core.game import Boundary, Rule, as_bits
from ..._core.grid import Grid, Packed, row_bytes, size_of
from ..._system.errors import TooLarge, Unavailable, short_repr
from ..._system.resources import format_bytes
from ..forks import Birthplace

BUFFERS = 4  # two to play in, and two for a copy

_birthplace = Birthplace("OpenCL")


class Tiling(NamedTuple):
    """How much of the grid one work item plays, and for how long."""

    depth: int  # generations per launch; the window's sides allow up to 16
    rows: int
    lanes: int
    group: int  # fixed, since some drivers compile again for each new size
    summing_items: int
    summing_run: int  # words in a row; a GPU reads fastest when neighbouring items read neighbours


# On a CPU, a work item's window should fit the cache. On a GPU it must fit the registers.
ON_CPU = Tiling(depth=16, rows=256, lanes=4, group=4, summing_items=256, summing_run=4096)
ON_GPU = Tiling(depth=8, rows=16, lanes=1, group=32, summing_items=1 << 15, summing_run=1)


class Totals(NamedTuple):
    """What the device adds up over a grid, so that the grid need not be read."""

    live: int
    hash: int
    different: int


class Kernels:
    """The program for one device and game."""

    def __init__(self, device: Any, rule: Rule, boundary: Boundary) -> None:
        self.queue = _queue(device)
        self.tiling = tiling = ON_CPU if device.type & cl.device_type.CPU else ON_GPU
        constants = {
            "BIRTH": as_bits(rule.birth),
            "SURVIVAL": as_bits(rule.survival),
            "TORUS": int(boundary == "torus"),
            "DEPTH": tiling.depth,
            "ROWS": tiling.rows,
            "LANES": tiling.lanes,
            "VECTOR": f"ulong{tiling.lanes}" if tiling.lanes > 1 else "ulong",
        }
        source = files(__package__).joinpath("life.cl").read_text(encoding="utf-8")
        options = [f"-D{name}={value}" for name, value in constants.items()]
        program = cl.Program(self.queue.context, source).build([*options, "-w"])
        self._kernels = {kernel.function_name: kernel for kernel in program.all_kernels()}
        # A kernel that needs many registers allows a smaller group than its device does.
        limit = cl.kernel_work_group_info.WORK_GROUP_SIZE
        limits = [kernel.get_work_group_info(limit, device) for kernel in self._kernels.values()]
        self._group = math.gcd(tiling.group, *limits)
        self._lock = Lock()  # a kernel holds its arguments, so two threads cannot launch it at once

    def launch(self, name: str, across: int, down: int, *arguments: object) -> None:
        _birthplace.require()
        size = (-(-across // self._group) * self._group, down)
        with self._lock:
            self._kernels[name](self.queue, size, (self._group, 1), *arguments)


class OpenclBackend(Backend, Capabilities):
    """A colony in two buffers on a device, a bit to a cell."""

    device: Any
    bytes_per_cell = 0  # they are the device's, so `load` checks
    batch = 16

    @classmethod
    def describe(cls) -> str:
        return str(cls.device.name.strip())

    @property
    def _queue(self) -> Any:
        _birthplace.require()
        return self._kernels.queue

    def load(self, start: Grid) -> None:
        _birthplace.require()
        self._stride = (self.width + 31) // 32 * 4
        self._require_room()
        self._kernels = _kernels(self.device, self.rule, self.boundary)
        self._allocate()
        for top, band in start.bands():
            padded = np.zeros((len(band), self._stride), np.uint8)
            padded[:, : band.shape[1]] = band
            cl.enqueue_copy(self._queue, self._now, padded, dst_offset=top * self._stride)

    def _require_room(self) -> None:
        grid, device = self._stride * self.height, self.device
        room = min(device.max_mem_alloc_size, device.global_mem_size // BUFFERS)
        if grid > room:
            raise TooLarge(
                f"a {size_of(self)} grid takes {format_bytes(grid)} and {self.describe()} has room for "
                f"{format_bytes(room)}; choose a smaller size, or another device or backend"
            )
        if device.type & cl.device_type.CPU:
            require_memory_for_grid(BUFFERS * grid, self)

    def _allocate(self) -> None:
        self._now, self._next = (self._buffer(self._stride * self.height) for _ in range(2))

    def _buffer(self, size: int) -> Any:
        return cl.Buffer(self._queue.context, cl.mem_flags.READ_WRITE, size)

    def advance(self, generations: int) -> None:
        depth = self._kernels.tiling.depth
        for done in range(0, generations, depth):
            self._play(min(depth, generations - done))
            self._now, self._next = self._next, self._now
        self._queue.finish()

    def _play(self, generations: int) -> None:
        numbers = map(np.int32, (self.width, self.height, generations))
        tiling = self._kernels.tiling
        across, down = -(-self._stride // (4 * tiling.lanes)), -(-self.height // tiling.rows)
        self._kernels.launch("play", across, down, self._now, self._next, *numbers)

    def _totals(self, other: Any) -> Totals:
        tiling, count = self._kernels.tiling, self._stride // 4 * self.height
        # No more items than there is work for, in whole groups.
        groups = -(-count // (tiling.summing_run * tiling.group))
        items = min(tiling.summing_items, groups * tiling.group)
        sums = np.empty((items, 3), np.uint64)
        buffer, numbers = self._buffer(sums.nbytes), map(np.uint64, (count, tiling.summing_run))
        self._kernels.launch("add_up", items, 1, self._now, other, *numbers, buffer)
        cl.enqueue_copy(self._queue, sums, buffer)
        return Totals(*sums.sum(axis=0).tolist())

    def rows(self, top: int, bottom: int) -> Packed:
        padded = np.empty((bottom - top, self._stride), np.uint8)
        cl.enqueue_copy(self._queue, padded, self._now, src_offset=top * self._stride)
        return np.ascontiguousarray(padded[:, : row_bytes(self.width)])

    def copy(self) -> Self:
        twin: Self = copy.copy(self)
        twin._allocate()
        cl.enqueue_copy(self._queue, twin._now, self._now)
        return twin

    def population(self) -> int:
        return self._totals(self._now).live

    def fingerprint(self) -> int:
        return self._totals(self._now).hash

    def equals(self, other: Self) -> bool:
        return not self._totals(other._now).different

    def is_still(self) -> bool:
        self._play(1)
        return not self._totals(self._next).different


def on_device(wanted: str = "") -> type[Backend]:
    return subclass_with(OpenclBackend, device=_device(wanted))


@cache
def _device(wanted: str) -> Any:
    """The device with this number or with this in its name. GPUs come first."""
    devices = []
    with suppress(cl.Error):  # there is no platform at all
        for platform in cl.get_platforms():
            with suppress(cl.Error):  # one broken driver must not hide the others
                devices += platform.get_devices()
    if not devices:
        raise Unavailable(
            "there is no OpenCL device; install your GPU's driver, or PoCL (pocl-opencl-icd)"
        )
    devices.sort(key=lambda device: not device.type & cl.device_type.GPU)
    by_number = {str(number): device for number, device in enumerate(devices)}
    if wanted in by_number:
        return by_number[wanted]
    for device in devices:
        if len(wanted) != 1 and wanted.lower() in f"{device.name} {device.platform.name}".lower():
            return device
    choices = ", ".join(
        f"opencl:{key} ({device.name.strip()})" for key, device in by_number.items()
    )
    raise Unavailable(f"no OpenCL device matches {short_repr(wanted)}; choose {choices}")


@cache
def _queue(device: Any) -> Any:
    return cl.CommandQueue(cl.Context([device]))


_kernels = cache(Kernels)
