"""A colony's past on the plane, from which any generation can be had again quickly."""

import hashlib
from collections.abc import Callable, Iterator

from ..._backends.registry import can_run
from ..._backends.spec import choose_backend
from ..._core.backend import PlaneColony
from ..._core.game import Rule
from ..._core.plane import live_points
from ..._core.quadtree import Quadtree

FIRST_STRIDE = 256
MAX_SAMPLES = 512


class History:
    """A copy of the colony at every `stride` generations, counted from its start."""

    def __init__(
        self, cells: Quadtree, rule: Rule, show_progress: Callable[[int], None] = lambda done: None
    ) -> None:
        """`show_progress` is called often with `last_sampled`, and may raise to stop the work."""
        # A grid would soon be vast, as gliders leave.
        start = choose_backend("hashlife" if can_run("hashlife") else "sparse").load_on_plane(
            cells, rule
        )
        self.rule, self.stride = rule, FIRST_STRIDE
        self._samples, self._show_progress = [start], show_progress
        self._populations: dict[int, int] = {}  # by generation
        self.sampled_populations = [start.population()]

    @property
    def last_sampled(self) -> int:
        return (len(self._samples) - 1) * self.stride

    def show_progress(self) -> None:
        self._show_progress(self.last_sampled)

    def extend(self) -> None:
        """Takes one more sample. When there are too many, every other one goes."""
        colony = self.at(self.last_sampled + self.stride)
        self._samples.append(colony)
        self.sampled_populations.append(colony.population())
        if len(self._samples) > MAX_SAMPLES:
            self.stride *= 2
            del self._samples[1::2], self.sampled_populations[1::2]

    def at(self, generation: int) -> PlaneColony:
        self.show_progress()
        index = min(generation // self.stride, len(self._samples) - 1)
        colony = self._samples[index].copy()
        colony.advance(generation - index * self.stride)
        return colony

    def each(self, first: int, end: int) -> Iterator[PlaneColony]:
        """The generations from `first` to before `end`."""
        colony = self.at(first)
        for generation in range(first, end):
            if generation > first:
                colony = colony.copy()
                colony.advance(1)
            yield colony

    def populations(self, first: int, end: int) -> list[int]:
        """Count the generations from `first` to before `end`. Each is counted only once."""
        known, colony = self._populations, None
        for generation in range(first, end):
            if generation in known:
                colony = None
                continue
            if colony:
                self.show_progress()
                colony.advance(1)
            else:
                colony = self.at(generation)
            known[generation] = colony.population()
        return [known[generation] for generation in range(first, end)]


def shape_digest(colony: PlaneColony) -> bytes:
    """A digest of the live cells, wherever they are."""
    across, down = hashlib.sha256(), hashlib.sha256()
    for xs, ys in live_points(colony.quadtree()):
        across.update(xs.tobytes())
        down.update(ys.tobytes())
    return across.digest() + down.digest()
