"""What `auto` does on the plane: it moves a colony to a grid or to hashlife, whichever is faster.

A grid's time is easy to foretell. Hashlife's is not: it may be a millionth of the grid's, or ten
times as much. So hashlife is tried whenever a share of the grid's expected time is worth a try, and
it stays for as long as it has lost no more than that share. No generation is played twice.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from .._backends.spec import BackendSpec
from .._core.backend import PlaneColony
from .._core.game import Rule
from .._core.quadtree import Quadtree
from .._system.errors import TooLarge

if TYPE_CHECKING:
    from .state import State

Loaded = tuple[PlaneColony, BackendSpec]

SHARE_TO_RISK = 0.25
SHORTEST_TRY = 0.01  # seconds
TO_TRY_A_LEAF = 3e-6  # what hashlife needs to get going, for each leaf that is unlike the others
MAX_GRID_CELLS = 1 << 31
# Rough costs of the grid, in seconds. They need only be right to a factor of a few.
TO_PLAY_A_SQUARE, SQUARE_LEVEL = 40e-9, 6  # one generation of 64x64 cells
TO_LOAD_A_CELL, TO_LOAD_A_LEAF = 4e-10, 3e-7


class Chooser:
    """Keeps the times of one simulation's two backends, and decides between them."""

    def __init__(self, grid: BackendSpec, threads: int | None) -> None:
        self.played_by: dict[str, None] = {}
        """The names of those that have played, in order."""
        self.grid, self._hashlife = grid, replace(grid, target="hashlife")
        self._threads = threads
        self._most_cells = min(MAX_GRID_CELLS, 2 * (grid.memory or MAX_GRID_CELLS))  # 4 bits each
        self._grid_seconds = 0.0  # spent on the grid so far
        self._grid_pace = 0.0  # its seconds for one generation
        self._lost_seconds = 0.0  # in tries of hashlife that were given up
        self._try_seconds, self._try_generations = 0.0, 0
        self._hashlife_pace = 0.0
        self._shortest_try = SHORTEST_TRY

    def load(self, tree: Quadtree, rule: Rule) -> Loaded:
        """On a grid, unless making one would take longer than a try of hashlife."""
        self._grid_pace = _estimated_pace(tree)
        self._shortest_try = SHORTEST_TRY + TO_TRY_A_LEAF * len(tree.leaves)
        is_quick = _seconds_to_load(tree) < self._shortest_try
        on_grid = self._on_grid(tree, rule) if is_quick else None
        return on_grid or self._on_hashlife(tree, rule)

    def note(self, state: "State", generations: int, seconds: float) -> None:
        self.played_by[state.spec.name] = None
        if state.spec is self.grid:
            self._grid_seconds += seconds
            if generations >= 16 * state.hints.batch:  # a short call is mostly overhead
                self._grid_pace = seconds / generations
        else:
            self._try_seconds += seconds
            self._try_generations += generations
            self._hashlife_pace = seconds / generations

    def reconsider(self, state: "State", generations_left: int) -> None:
        if state.spec is self.grid:
            if self._seconds_to_risk(generations_left) > max(
                self._shortest_try, self._lost_seconds
            ):
                self.leave_grid(state)
        elif self._is_losing(generations_left):
            self._return_to_grid(state, generations_left)

    def leave_grid(self, state: "State") -> bool:
        """Returns whether the colony was on the grid."""
        if state.spec is not self.grid:
            return False
        state.move_to(*self._on_hashlife(state.quadtree(), state.colony.rule))
        return True

    def _return_to_grid(self, state: "State", generations_left: int) -> None:
        tree = state.quadtree()
        self._grid_pace = max(self._grid_pace, _estimated_pace(tree))  # the pattern may have grown
        # A caller that has asked for many short runs will probably ask for as many more.
        horizon = max(generations_left, self._try_generations)
        saving = horizon * (self._hashlife_pace - self._grid_pace)
        if self._is_losing(generations_left) and saving > _seconds_to_load(tree):
            self._lost_seconds += self._loss()
            if on_grid := self._on_grid(tree, state.colony.rule):
                state.move_to(*on_grid)

    def _seconds_to_risk(self, generations_left: int) -> float:
        expected = self._grid_seconds + generations_left * self._grid_pace
        return SHARE_TO_RISK * expected - self._lost_seconds

    def _loss(self) -> float:
        return self._try_seconds - self._try_generations * self._grid_pace

    def _is_losing(self, generations_left: int) -> bool:
        """The next chunk will double the loss, so this counts it twice."""
        allowed = max(self._shortest_try, self._seconds_to_risk(generations_left))
        return self._hashlife_pace > self._grid_pace and 2 * self._loss() > allowed

    def _on_grid(self, tree: Quadtree, rule: Rule) -> Loaded | None:
        try:
            return self.grid.load_on_plane(tree, rule, self._threads, self._most_cells), self.grid
        except TooLarge:
            return None

    def _on_hashlife(self, tree: Quadtree, rule: Rule) -> Loaded:
        self._try_seconds, self._try_generations = 0.0, 0
        return self._hashlife.load_on_plane(tree, rule), self._hashlife


def _estimated_pace(tree: Quadtree) -> float:
    return TO_PLAY_A_SQUARE * (10 + tree.count_squares(SQUARE_LEVEL))


def _seconds_to_load(tree: Quadtree) -> float:
    width, height = tree.box.size if tree.box else (0, 0)
    return TO_LOAD_A_CELL * width * height + TO_LOAD_A_LEAF * tree.count_squares()
