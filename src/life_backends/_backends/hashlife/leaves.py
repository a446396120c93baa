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
    """Merge a quadtree's lowest levels into 32x32 leaves, and return those and the levels above."""
    lower, upper, *branches = tree.branches
    rows = _join_rows(_join_rows(leaf_rows(tree.leaves), lower), upper)
    return rows, [np.ascontiguousarray(nodes) for nodes in branches]


def _join_rows(rows: npt.NDArray[Any], nodes: Integers) -> npt.NDArray[Any]:
    """Build the rows of each node of one level from the rows of its four quarters.

    `rows` has one word per row for each square of the level below. `nodes` has four indices into
    `rows` for each node.
    """
    side, wide = rows.shape[1], rows.astype(f"u{2 * rows.itemsize}")
    joined = wide.take(nodes[:, [NE, SE]], axis=0)
    joined <<= side
    joined |= wide.take(nodes[:, [NW, SW]], axis=0)
    return joined.reshape(-1, 2 * side)


def from_large_leaves(leaves: LargeLeaves, branches: Sequence[Integers]) -> Quadtree:
    """Build a quadtree from 32x32 leaves and the levels of nodes above them."""
    large = leaves.view(np.uint8).reshape(-1, 2, 2, 8, 2, 2)
    words = np.ascontiguousarray(large.transpose(TO_SMALL)).view("<u8").reshape(-1)
    lower, upper = (np.arange(len(leaves) * count).reshape(-1, 4) for count in (16, 4))
    return standard_form(words, [lower, upper, *branches], root=-1)
