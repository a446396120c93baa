"""The handle that users hold."""

import copy
import os
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Self

from .._backends.registry import BackendLike
from .._backends.spec import choose
from .._output.saving import check_can_save, note_what_is_lost, save
from .._simulation.ctrl_c import CtrlC
from .._simulation.run import Outcome, Run
from .._simulation.simulator import Simulator
from .._simulation.single_cells import SingleCells
from .._spec.editing import Placement, checked_position, parse_turn, with_placed
from .._spec.game import Boundary
from .._spec.rule import Rule
from .._spec.snapshot import Snapshot, Until
from .._system.errors import LifeError, quoted
from .._system.files import checked_path
from .._system.resources import parse_memory
from .start import HoldsCells, PatternLike, StartLike, snapshot_of, snapshot_of_pattern

if TYPE_CHECKING:
    from .animation import Animation


class LiveBox(NamedTuple):
    """The smallest rectangle that holds the live cells."""

    left: int
    top: int
    width: int
    height: int


class Simulation(HoldsCells):
    """A colony on a backend. Use one from one thread at a time.

    `start` comes from `soup`, `read` or `parse`, or is a 2-D array, a list of lists of 0 and 1, or
    another simulation.
    `rule` and `boundary` default to the start's own; an array's are B3/S23 and "dead".
    `backend` is a name, a `Backend` subclass or a function. `threads` defaults to all cores.
    `memory` caps what hashlife keeps, in bytes or as text such as "2G".
    """

    def __init__(
        self,
        start: StartLike,
        *,
        rule: str | None = None,
        boundary: str | None = None,
        backend: BackendLike = "auto",
        threads: int | None = None,
        memory: int | str | None = None,
    ) -> None:
        snapshot = snapshot_of(start, rule, boundary)
        named_boundary = None if boundary is None else snapshot.game.boundary
        spec = choose(backend, named_boundary, memory=parse_memory(memory))
        self._cells = SingleCells(Simulator(spec, snapshot, threads))

    @property
    def _simulator(self) -> Simulator:
        if self._cells.waiting:
            self._cells.edit()
        return self._cells.simulator

    @property
    def rule(self) -> Rule:
        return self._cells.simulator.state.colony.rule

    @property
    def boundary(self) -> Boundary:
        return self._cells.simulator.state.colony.boundary

    @property
    def generation(self) -> int:
        return self._cells.simulator.state.generation

    @property
    def population(self) -> int:
        """The number of live cells."""
        return self._simulator.state.colony.population()

    @property
    def box(self) -> LiveBox | None:
        """Where the live cells are, or None if there are none."""
        box = self._snapshot().live_box()
        return LiveBox(box.left, box.top, *box.size) if box else None

    @property
    def backend(self) -> str:
        """The backend's name; for "auto", the one that holds the colony now."""
        return self._simulator.state.spec.name

    @property
    def clipped_at(self) -> int | None:
        """The first generation that a dead edge made differ from the plane's, for a pattern."""
        return self._simulator.clipped_at

    def __getitem__(self, index: tuple[int, int]) -> int:
        """The cell at [row, column], which is [y, x]. On the plane either may be negative."""
        return self._cells.get(index)

    def __setitem__(self, index: tuple[int, int], value: int) -> None:
        self._cells.set(index, value)

    __iter__ = None  # or Python would try to loop over it by index

    def place(
        self,
        pattern: PatternLike,
        at: tuple[int, int] = (0, 0),
        turn: str | None = None,
    ) -> None:
        """Add a pattern's live cells, with their top left corner at (x, y).

        It is turned first, by "rot90" (clockwise), "rot180", "rot270", "flip-x" or "flip-y".
        """
        try:
            x, y = at
        except (TypeError, ValueError):
            raise LifeError(f"at is (x, y), not {quoted(at)}") from None
        position, cells = checked_position(x, y), snapshot_of_pattern(pattern)
        placement = Placement(cells.quadtree(), cells.game.rule, *position, parse_turn(turn))
        self._cells.edit(partial(with_placed, placement=placement))

    def advance(self, generations: int = 1) -> None:
        """Play exactly this many generations."""
        if not self._simulator.short_runs.advance(generations):
            self._play(generations, "limit")

    def run(self, generations: int = 1000, until: Until = "stable") -> Outcome:
        """Play until the colony is extinct or stable, or repeats (if `until` is "cycle").

        It stops after `generations` in any case; with "limit", nothing else stops it.
        Ctrl-C raises KeyboardInterrupt as usual, and leaves the colony at a whole generation.
        """
        count = self._simulator.goal(generations, until).generation - self.generation
        if end := self._simulator.short_runs.run(count, until):
            return Outcome(end.reason, end.generation, self.population, end.period)
        return self._play(generations, until).outcome()

    def animate(
        self, generations: int = 100, *, view: str | None = None, fps: float | None = None
    ) -> "Animation":
        """Play exactly this many generations. The result shows in a notebook, and has `save`.

        `view` is "grid", "action", "live", "follow" or "X,Y,WxH". `fps` is frames a second.
        """
        from .animation import animate

        return animate(self._simulator, generations, view, fps)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write .rle[.gz], .mc[.gz], .cells, .txt, .npy or .png. It replaces only its own kind."""
        path, snapshot = checked_path(path), self._snapshot()
        check_can_save(path, snapshot)
        save(path, snapshot)
        note_what_is_lost(path, snapshot)

    def copy(self) -> Self:
        """An independent simulation in the same state. It may be used from another thread."""
        return copy.deepcopy(self)

    def __copy__(self) -> Self:
        return self.copy()

    def _snapshot(self) -> Snapshot:
        return self._simulator.snapshot()

    def _source(self) -> tuple[Snapshot, None]:
        return self._snapshot().frozen(), None

    def _play(self, generations: int, until: Until) -> Run:
        goal = self._simulator.goal(generations, until)
        with CtrlC() as ctrl_c:
            run = self._simulator.begin(goal, ctrl_c)
            run.proceed(goal.generation)
        ctrl_c.check()
        return run

    def __repr__(self) -> str:
        return f"<Simulation {self._snapshot()} on {self.backend}, generation {self.generation}>"
