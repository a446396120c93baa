"""The live cells of the infinite plane, as a quadtree in which equal squares are stored once.

A node of level n is a square of 2^n cells a side, made of four nodes of the level below. A leaf is
8x8 cells in one 64-bit word, with a byte for each row. Each level is an array, so queries process a
whole level at a time, and their cost depends on the number of distinct nodes.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from .._system.caching import cached_property
from .._system.errors import TooLarge
from .grid import Box, Grid, Packed, box_of, row_bytes, size_of

Words = npt.NDArray[np.uint64]  # 64 cells in each element
Integers = npt.NDArray[np.int64]

LEAF_LEVEL, LEAF_SIDE = 3, 8
ORIGIN_ROW = 1
"""The centre of the root node is the top left corner of the cell (0, ORIGIN_ROW), as in Golly."""
NW, NE, SW, SE = range(4)
BITS_IN_BYTE = np.array([byte.bit_count() for byte in range(256)], np.uint8)

EMPTY_BOX = Box(0, 0, 0, 0)
MAX_CELLS_DRAWN = 1 << 34  # the largest bounding box that can be read as a grid
MAX_LEAVES_LISTED, MAX_EXTENT = 1 << 26, 1 << 62  # the limits for listing every live cell
LEAVES_AT_ONCE = 1 << 14


class Quadtree:
    """An immutable set of live cells on the infinite plane, in which equal squares are shared.

    The form is canonical, so equal sets of cells have equal arrays. Use the functions in
    quadtree_builder.py to create a tree.

    Attributes:
        leaves: The distinct 8x8 squares as 64-bit words, sorted, so the empty square is first.
        branches: An array for each higher level, sorted in the same way. Each row is a node, and
            holds the indices of its four quarters (NW, NE, SW, SE) in the level below.
        level: The level of the root, which is a square of 2^level cells a side.
        root: The index of the root, which is the last node of the last level.
    """

    def __init__(self, leaves: Words, branches: Sequence[Integers]) -> None:
        self.leaves, self.branches = leaves, branches
        self.level = LEAF_LEVEL + len(branches)
        self.root = len(branches[-1]) - 1

    def children(self, level: int) -> Integers:
        """Return the four children of every node of side 2^level cells, with a row for each node.

        Each child is an index into the level below. `level` must be above 3, the 8x8 leaves' level.
        """
        return self.branches[level - LEAF_LEVEL - 1]

    def population(self) -> int:
        return int(self.populations(self.level)[self.root])

    def populations(self, level: int) -> npt.NDArray[Any]:
        """Return the number of live cells in each distinct node (square) of side 2^level cells."""
        in_leaves = BITS_IN_BYTE[leaf_rows(self.leaves)].sum(axis=1, dtype=np.int64)
        return self._add_up(in_leaves, LEAF_LEVEL, level)

    def count_squares(self, level: int = LEAF_LEVEL) -> int:
        """Count the tiles with a live cell, when the plane is tiled in squares of side 2^level.

        The default tiles are 8x8 cells. Equal tiles in different places are counted separately.
        """
        nodes = self.leaves if level == LEAF_LEVEL else self.children(level)
        return int(self._add_up(np.minimum(np.arange(len(nodes)), 1), level, self.level)[self.root])

    def _add_up(self, sums: npt.NDArray[Any], low: int, high: int) -> npt.NDArray[Any]:
        """Return, for each node of tree level `high`, the sum of a value over its descendants.

        The descendants are those at the lower level `low`, and `sums` has the value for each node
        of that level.
        """
        for level in range(low + 1, high + 1):
            if level == 32:  # from here on, a sum may need more than 64 bits
                sums = sums.astype(object)
            sums = sums[self.children(level)].sum(axis=1)
        return sums

    @cached_property
    def digest(self) -> str:
        """A SHA-256 hash, in hexadecimal, that identifies the live cells and their positions.

        The hashed data is the line "plane", then each tree level's number of nodes and its nodes.
        """
        import hashlib  # loads OpenSSL, which most runs never need

        total = hashlib.sha256(b"plane\n")
        for nodes in (self.leaves, *self.branches):
            total.update(b"%d\n" % len(nodes) + nodes.astype("<u8").tobytes())
        return total.hexdigest()

    @cached_property
    def box(self) -> Box | None:
        """The bounding box of the live cells, or None if there are none."""
        if not self.root:
            return None
        half = 1 << (self.level - 1)
        left, right = (
            self._distance_to_cells([NW, SW], [NE, SE], "left"),
            self._distance_to_cells([NE, SE], [NW, SW], "right"),
        )
        top, bottom = (
            self._distance_to_cells([NW, NE], [SW, SE], "top"),
            self._distance_to_cells([SW, SE], [NW, NE], "bottom"),
        )
        return Box(left - half, top - half, half - right, half - bottom).moved(0, ORIGIN_ROW)

    def _distance_to_cells(self, near: list[int], far: list[int], side: str) -> int:
        """Count the empty rows or columns between one side of the tree and its live cells.

        `side` is "left", "right", "top" or "bottom" of the square that the root covers. `near`
        lists the two quarters of a node that touch that side, and `far` lists the other two.
        """
        gap, nodes = 0, np.array([self.root])
        for level in range(self.level, LEAF_LEVEL, -1):
            quarters = self.children(level)[nodes]
            if quarters[:, near].any():
                nodes = _distinct(quarters[:, near])
            else:
                gap, nodes = gap + (1 << (level - 1)), _distinct(quarters[:, far])
        box = box_of(np.bitwise_or.reduce(leaf_rows(self.leaves[nodes])).reshape(LEAF_SIDE, 1))
        assert box
        edge: int = getattr(box, side)
        return gap + (edge if side in ("left", "top") else LEAF_SIDE - edge)

    def nodes_in(self, box: Box, level: int) -> tuple[Integers, Integers, Integers]:
        """Find the non-empty nodes (squares) of side 2^level cells that lie within `box`.

        `box` is measured in such squares, not in cells, from the centre of the tree's root.

        Returns:
            Three arrays: each square's column and row, counted from the top left corner of `box`,
            and its index among the tree's nodes of that size.
        """
        width, height = box.size
        half = 1 << (self.level - level - 1)
        xs, ys = np.array([-half - box.left], object), np.array([-half - box.top], object)
        nodes = np.array([self.root])
        for above in range(self.level, level, -1):
            side = 1 << (above - level - 1)
            xs = np.stack([xs, xs + side, xs, xs + side], axis=1)
            ys = np.stack([ys, ys, ys + side, ys + side], axis=1)
            nodes = self.children(above)[nodes]
            wanted = (nodes > 0) & (xs < width) & (xs > -side) & (ys < height) & (ys > -side)
            xs, ys, nodes = xs[wanted], ys[wanted], nodes[wanted]
            if side < 1 << 60:  # larger positions need Python's unbounded integers
                xs, ys = xs.astype(np.int64, copy=False), ys.astype(np.int64, copy=False)
        return xs, ys, nodes

    def packed(self, box: Box) -> Packed:
        """Return the cells in a rectangle of the plane, as rows with one bit per cell."""
        squares, (width, height) = squares_over(box, LEAF_LEVEL), box.size
        xs, ys, nodes = self.nodes_in(squares, LEAF_LEVEL)
        if not len(nodes):
            return np.zeros((height, row_bytes(width)), np.uint8)
        across, down = squares.size
        aligned = np.zeros((down, LEAF_SIDE, across + 1), np.uint8)
        aligned[ys, :, xs] = leaf_rows(self.leaves[nodes])
        rows = aligned.reshape(-1, across + 1)[(box.top - ORIGIN_ROW) % LEAF_SIDE :][:height]
        if shift := box.left % LEAF_SIDE:
            rows = rows[:, :-1] >> np.uint8(shift) | rows[:, 1:] << np.uint8(LEAF_SIDE - shift)
        rows = np.ascontiguousarray(rows[:, : row_bytes(width)])
        rows[:, -1] &= 0xFF >> (-width % 8)
        return rows


def _distinct(nodes: Integers) -> Integers:
    """Return the distinct node indices in an array, in sorted order.

    `np.unique` is avoided because it imports numpy.ma, which takes longer than a small simulation.
    """
    return np.flatnonzero(np.bincount(nodes.reshape(-1)))


def squares_over(box: Box, level: int) -> Box:
    """Return the rectangle of tiles, each of side 2^level cells, that covers the cells in `box`.

    The result is measured in tiles, not in cells, from the centre of a quadtree's root.
    """
    left, top, right, bottom = box.moved(0, -ORIGIN_ROW)
    return Box(left >> level, top >> level, -(-right >> level), -(-bottom >> level))


def leaf_rows(words: Words) -> Packed:
    """Split each 64-bit word of 8x8 cells into eight bytes, one per row, with the top row first."""
    return words.astype("<u8", copy=False).view(np.uint8).reshape(-1, LEAF_SIDE)


class PlaneGrid(Grid):
    """A rectangle of the infinite plane, viewed as a Grid so that it can be drawn or saved.

    The rectangle is `box`, which defaults to the bounding box of the live cells in `tree`.
    """

    def __init__(self, tree: Quadtree, box: Box | None = None) -> None:
        self.tree, self.box = tree, box or tree.box or EMPTY_BOX
        self.width, self.height = self.box.size
        self._is_bounding_box = box is None

    def __str__(self) -> str:
        return str(self.box)

    def rows(self, top: int, bottom: int) -> Packed:
        return self.tree.packed(
            self.box._replace(top=self.box.top + top, bottom=self.box.top + bottom)
        )

    def bands(self) -> Iterator[tuple[int, Packed]]:
        if self._is_bounding_box and self.width * self.height > MAX_CELLS_DRAWN:
            raise TooLarge(
                f"the live cells span {size_of(self)}, and the limit for drawing them one by one "
                "is 2^34 cells; save them as .mc, .rle or .png"
            )
        return super().bands()


def live_points(tree: Quadtree) -> Iterator[tuple[Integers, Integers]]:
    """Yield the x and y coordinates of the live cells, as arrays, in row-major order.

    The coordinates are relative to the top left corner of the bounding box. A row is never split
    between two batches.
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
    """Return the (x, y) position on the plane of every live cell."""
    left, top, _, _ = tree.box or EMPTY_BOX
    return {
        (left + x, top + y)
        for xs, ys in live_points(tree)
        for x, y in zip(xs.tolist(), ys.tolist(), strict=True)
    }
