"""The array that `step` returns for a start, which remembers where and how it is played."""

from typing import Any, Self

import numpy as np

from .._spec.game import LIFE, Game
from .._spec.grid import Cells, grid_from
from .._spec.plane import PlaneGrid
from .._spec.quadtree_builder import quadtree_of_grid, quadtree_of_points
from .._spec.snapshot import Snapshot


class Stepped(np.ndarray[Any, np.dtype[np.uint8]]):
    """A copy remembers too. Any other array that is made from it is the user's own grid."""

    game: Game = LIFE
    corner = (0, 0)
    """On the plane, the x and y of its top left cell."""

    def snapshot(self) -> Snapshot:
        if self.game.boundary != "plane":
            return Snapshot(grid_from(self), self.game)
        if not self.size:
            return Snapshot(PlaneGrid(quadtree_of_points([])), self.game)
        return Snapshot(PlaneGrid(quadtree_of_grid(grid_from(self), *self.corner)), self.game)

    def copy(self, order: Any = "C") -> Self:
        twin = super().copy(order)
        vars(twin).update(vars(self))
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return remembering, (np.asarray(self), self.game, self.corner)

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """A sum is a number, and a comparison a plain array."""
        return result if result.ndim else result[()]

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def remembering(cells: Cells, game: Game, corner: tuple[int, int] = (0, 0)) -> Cells:
    """Under the default game there is nothing to remember, and the array stays plain."""
    if game == LIFE:
        return cells
    stepped = cells.view(Stepped)
    stepped.game, stepped.corner = game, corner
    return stepped
