"""The live cells of the endless plane, as a tree in which equal squares are stored once.

A node of level n is a square of 2^n cells a side, made of four nodes of the level below. A leaf is
8x8 cells in one 64-bit word, a byte for each row. Each level is an array, so every question below
is answered a level at a time, in a time that follows the number of different nodes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from .._system.caching import cached_property
from .grid import Box, Packed, box_of, row_bytes

Words = npt.NDArray[np.uint64]
Integers = npt.NDArray[np.int64]

LEAF_LEVEL, LEAF_SIDE = 3, 8
ORIGIN_ROW = 1
"""The root's centre is the top left corner of the cell at x = 0, y = 1, as in Golly."""
NW, NE, SW, SE = range(4)
BITS_IN_BYTE = np.array([byte.bit_count() for byte in range(256)], np.uint8)


class Quadtree:
    """Immutable, and in one standard form, so that equal cells give equal arrays.

    `leaves` and each array of `branches` are sorted, and begin with the empty node. A branch is a
    row of four indices into the level below. The root is the last node of the last level.
    quadtree_builder.py makes these.
    """

    def __init__(self, leaves: Words, branches: Sequence[Integers]) -> None:
        self.leaves, self.branches = leaves, branches
        self.level = LEAF_LEVEL + len(branches)
        self.root = len(branches[-1]) - 1

    def children(self, level: int) -> Integers:
        return self.branches[level - LEAF_LEVEL - 1]

    def population(self) -> int:
        return int(self.populations(self.level)[self.root])

    def populations(self, level: int) -> npt.NDArray[Any]:
        """The live cells in each node of a level."""
        in_leaves = BITS_IN_BYTE[leaf_rows(self.leaves)].sum(axis=1, dtype=np.int64)
        return self._add_up(in_leaves, LEAF_LEVEL, level)

    def count_squares(self, level: int = LEAF_LEVEL) -> int:
        """How many squares of a level hold a live cell. Equal ones are counted again."""
        nodes = self.leaves if level == LEAF_LEVEL else self.children(level)
        return int(self._add_up(np.minimum(np.arange(len(nodes)), 1), level, self.level)[self.root])

    def _add_up(self, sums: npt.NDArray[Any], low: int, high: int) -> npt.NDArray[Any]:
        """From a number for each node of a low level to their sum in each node of a high one."""
        for level in range(low + 1, high + 1):
            if level == 32:  # from here on, a sum may need more than 64 bits
                sums = sums.astype(object)
            sums = sums[self.children(level)].sum(axis=1)
        return sums

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the line "plane", and then of each level's length and its nodes."""
        import hashlib  # loads OpenSSL, which most runs never need

        total = hashlib.sha256(b"plane\n")
        for nodes in (self.leaves, *self.branches):
            total.update(b"%d\n" % len(nodes) + nodes.astype("<u8").tobytes())
        return total.hexdigest()

    @cached_property
    def box(self) -> Box | None:
        """The smallest rectangle that holds the live cells, if there are any."""
        if not self.root:
            return None
        half = 1 << (self.level - 1)
        left, right = self._gap([NW, SW], [NE, SE], "left"), self._gap([NE, SE], [NW, SW], "right")
        top, bottom = self._gap([NW, NE], [SW, SE], "top"), self._gap([SW, SE], [NW, NE], "bottom")
        return Box(left - half, top - half, half - right, half - bottom).moved(0, ORIGIN_ROW)

    def _gap(self, near: list[int], far: list[int], side: str) -> int:
        """From one side of the root to the nearest live cell. `near` are that side's quarters."""
        gap, nodes = 0, np.array([self.root])
        for level in range(self.level, LEAF_LEVEL, -1):
            quarters = self.children(level)[nodes]
            if quarters[:, near].any():
                nodes = _different(quarters[:, near])
            else:
                gap, nodes = gap + (1 << (level - 1)), _different(quarters[:, far])
        box = box_of(np.bitwise_or.reduce(leaf_rows(self.leaves[nodes])).reshape(LEAF_SIDE, 1))
        assert box
        edge: int = getattr(box, side)
        return gap + (edge if side in ("left", "top") else LEAF_SIDE - edge)

    def nodes_in(self, box: Box, level: int) -> tuple[Integers, Integers, Integers]:
        """The column, row and index of each node of a level that is in a box and is not empty.

        The box is one from `squares_over`. Columns and rows are counted from its corner.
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
            if side < 1 << 60:  # above that, Python's own integers hold the positions
                xs, ys = xs.astype(np.int64, copy=False), ys.astype(np.int64, copy=False)
        return xs, ys, nodes

    def packed(self, box: Box) -> Packed:
        """The rows of any rectangle of the plane."""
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


def _different(nodes: Integers) -> Integers:
    """np.unique would import numpy.ma, which takes longer than a small run."""
    return np.flatnonzero(np.bincount(nodes.reshape(-1)))


def squares_over(box: Box, level: int) -> Box:
    """The squares of a level that a box of cells touches, counted from the root's centre."""
    left, top, right, bottom = box.moved(0, -ORIGIN_ROW)
    return Box(left >> level, top >> level, -(-right >> level), -(-bottom >> level))


def leaf_rows(words: Words) -> Packed:
    """Eight bytes for each leaf, top row first."""
    return words.astype("<u8", copy=False).view(np.uint8).reshape(-1, LEAF_SIDE)
