"""Conversion between a `Quadtree`, with 8x8 leaves, and HashLife's arrays, with 32x32 leaves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from ..._core.quadtree import NE, NW, SE, SW, Integers, Quadtree, leaf_rows
from ..._core.quadtree_builder import standard_form

LargeLeaves = npt.NDArray[np.uint32]
"""An array of 32x32 leaves, with one word for each row of each leaf."""

# A large leaf is 2x2 nodes, each of 2x2 small leaves of 8 bytes. HashLife stores those bytes with
# the axes (leaf, half down, quarter down, row, half across, quarter across). This permutation gives
# a Quadtree's order: (leaf, half down, half across, quarter down, quarter across, row).
TO_SMALL = (0, 1, 4, 2, 5, 3)


def to_large_leaves(tree: Quadtree) -> tuple[LargeLeaves, Sequence[Integers]]:
    """Convert a quadtree whose leaves are 8x8 cells to HashLife's form, with 32x32 leaves.

    Return the new leaves, and an array of nodes for each level of the tree above them.
    """
    lower, upper, *branches = tree.branches
    rows = _join_rows(_join_rows(leaf_rows(tree.leaves), lower), upper)
    return rows, [np.ascontiguousarray(nodes) for nodes in branches]


def _join_rows(rows: npt.NDArray[Any], nodes: Integers) -> npt.NDArray[Any]:
    """Return the cells of each quadtree node in `nodes`, by joining the cells of its four children.

    `rows[i]` holds the cells of child square i, as one integer for each row of cells. Each node is
    four indices into `rows`. The result has the form of `rows`, for squares twice as wide.
    """
    side, wide = rows.shape[1], rows.astype(f"u{2 * rows.itemsize}")
    joined = wide.take(nodes[:, [NE, SE]], axis=0)
    joined <<= side
    joined |= wide.take(nodes[:, [NW, SW]], axis=0)
    return joined.reshape(-1, 2 * side)


def from_large_leaves(leaves: LargeLeaves, branches: Sequence[Integers]) -> Quadtree:
    """Convert a tree from HashLife's form, whose leaves are 32x32 cells, to a Quadtree.

    `branches` has an array of nodes for each level of the tree above the leaves.
    """
    large = leaves.view(np.uint8).reshape(-1, 2, 2, 8, 2, 2)
    words = np.ascontiguousarray(large.transpose(TO_SMALL)).view("<u8").reshape(-1)
    lower, upper = (np.arange(len(leaves) * count).reshape(-1, 4) for count in (16, 4))
    return standard_form(words, [lower, upper, *branches], root=-1)
