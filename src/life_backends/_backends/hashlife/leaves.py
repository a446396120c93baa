"""Between a Quadtree, with leaves of 8x8 cells, and hashlife's arrays, with leaves of 32x32."""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

from ..._spec.quadtree import Integers, Quadtree, leaf_rows
from ..._spec.quadtree_builder import standard_form

LargeLeaves = npt.NDArray[np.uint32]
"""A word for each of a leaf's 32 rows."""

# A large leaf is 2x2 nodes of 2x2 small leaves of 8 bytes. These are the axes of that, by their
# place in memory: (leaf, half down, half across, quarter down, quarter across, row) in a Quadtree,
# and (leaf, half down, quarter down, row, half across, quarter across) in hashlife.
TO_LARGE, TO_SMALL = (0, 1, 3, 5, 2, 4), (0, 1, 4, 2, 5, 3)


def to_large_leaves(tree: Quadtree) -> tuple[LargeLeaves, Sequence[Integers]]:
    lower, upper, *branches = tree.branches
    small = leaf_rows(tree.leaves[lower[upper]]).reshape(-1, 2, 2, 2, 2, 8)
    rows = np.ascontiguousarray(small.transpose(TO_LARGE)).reshape(-1, 32 * 4).view("<u4")
    return rows, [np.ascontiguousarray(nodes) for nodes in branches]


def from_large_leaves(leaves: LargeLeaves, branches: Sequence[Integers]) -> Quadtree:
    large = leaves.view(np.uint8).reshape(-1, 2, 2, 8, 2, 2)
    words = np.ascontiguousarray(large.transpose(TO_SMALL)).view("<u8").reshape(-1)
    lower, upper = (np.arange(len(leaves) * count).reshape(-1, 4) for count in (16, 4))
    return standard_form(words, [lower, upper, *branches], root=-1)
