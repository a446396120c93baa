"""A rectangle of the endless plane, so that what draws or writes a grid serves the plane too."""

from collections.abc import Iterator

import numpy as np

from .._system.errors import TooLarge
from .grid import Box, Grid, Packed, size_of
from .quadtree import LEAF_LEVEL, LEAF_SIDE, ORIGIN_ROW, Integers, Quadtree, leaf_rows, squares_over

EMPTY_BOX = Box(0, 0, 0, 0)
MAX_CELLS_DRAWN = 1 << 34
MAX_LEAVES_LISTED, MAX_EXTENT = 1 << 26, 1 << 62
LEAVES_AT_ONCE = 1 << 14


class PlaneGrid(Grid):
    """Unless another box is given, it is the smallest one that holds the live cells."""

    def __init__(self, tree: Quadtree, box: Box | None = None) -> None:
        self.tree, self.box = tree, box or tree.box or EMPTY_BOX
        self.width, self.height = self.box.size
        self._is_whole = box is None

    def __str__(self) -> str:
        return str(self.box)

    def rows(self, top: int, bottom: int) -> Packed:
        return self.tree.packed(
            self.box._replace(top=self.box.top + top, bottom=self.box.top + bottom)
        )

    def bands(self) -> Iterator[tuple[int, Packed]]:
        if self._is_whole and self.width * self.height > MAX_CELLS_DRAWN:
            raise TooLarge(
                f"the live cells span {size_of(self)}, and the limit for drawing them one by one "
                "is 2^34 cells; save them as .mc, .rle or .png"
            )
        return super().bands()


def live_points(tree: Quadtree) -> Iterator[tuple[Integers, Integers]]:
    """The xs and ys of the live cells, counted from their box's corner, in the order of reading.

    They come in batches of whole rows.
    """
    box = tree.box or EMPTY_BOX
    if max(box.size) > MAX_EXTENT or tree.count_squares() > MAX_LEAVES_LISTED:
        raise TooLarge(
            f"{tree.population():,} live cells in {box.size} are too many, or too far apart, to "
            "list; the backend hashlife and the format .mc have no such limit"
        )
    columns, rows, nodes = tree.nodes_in(squares_over(box, LEAF_LEVEL), LEAF_LEVEL)
    order = np.argsort(rows, kind="stable")
    cuts = np.unique(np.searchsorted(rows[order], rows[order[::LEAVES_AT_ONCE]]))
    for batch in np.split(order, cuts)[1:]:
        cells = np.unpackbits(leaf_rows(tree.leaves[nodes[batch]]), axis=1, bitorder="little")
        leaf, bit = np.nonzero(cells)
        xs = columns[batch][leaf] * LEAF_SIDE + bit % LEAF_SIDE - box.left % LEAF_SIDE
        ys = rows[batch][leaf] * LEAF_SIDE + bit // LEAF_SIDE - (box.top - ORIGIN_ROW) % LEAF_SIDE
        in_order = np.lexsort((xs, ys))
        yield xs[in_order], ys[in_order]


def points_of(tree: Quadtree) -> set[tuple[int, int]]:
    """The x and y of each live cell."""
    left, top, _, _ = tree.box or EMPTY_BOX
    return {
        (left + x, top + y)
        for xs, ys in live_points(tree)
        for x, y in zip(xs.tolist(), ys.tolist(), strict=True)
    }
