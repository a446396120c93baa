"""Build a Quadtree from raw nodes, runs of live cells, points, a grid, or two other quadtrees."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np

from .._system.resources import require_memory
from .grid import Grid, Packed
from .quadtree import LEAF_LEVEL, LEAF_SIDE, NE, NW, ORIGIN_ROW, SE, SW, Integers, Quadtree, Words

MIN_ROOT_LEVEL = 7
WORKING_BYTES_PER_LEAF = 150
MAX_OFFSET = 1 << 62  # the largest offset within one builder, which uses 64-bit positions
# Indexes the four grandchildren that touch a node's centre, as (children, quarter of each).
INNER_QUARTERS = ([NW, NE, SW, SE], [SE, SW, NE, NW])


def standard_form(leaves: Words, branches: Sequence[Integers], root: int) -> Quadtree:
    """Build a Quadtree from raw nodes, after merging duplicates and dropping unused nodes.

    `leaves` holds 8x8 squares of cells as 64-bit words. `branches` has an array for each higher
    level, in which a row is a node's four child indices. The first node of each level must be the
    empty node. `root` is the root's index in the last level.
    """
    leaves, renumbered = np.unique(leaves, return_inverse=True)
    levels = []
    for nodes in branches[:-1]:
        nodes, renumbered = _unique_rows(renumbered.take(nodes))
        levels.append(nodes)
    quarters = renumbered[branches[-1][root]]
    # Make the root the smallest square centred on the origin that contains every live cell.
    while levels:
        grandchildren = levels[-1][quarters]
        inner = grandchildren[INNER_QUARTERS]
        if np.count_nonzero(inner) < np.count_nonzero(grandchildren):
            break
        quarters = inner
        levels.pop()
    while LEAF_LEVEL + len(levels) + 1 < MIN_ROOT_LEVEL:
        nodes, renumbered = _unique_rows(_padded_quarters(quarters))
        levels.append(nodes)
        quarters = renumbered[1:]
    levels.append(_unique_rows(np.stack([np.zeros_like(quarters), quarters]))[0])
    return _without_unused(leaves, levels)


def _padded_quarters(quarters: Integers) -> Integers:
    """Return the nodes that surround a quadtree's root with empty space, doubling its width.

    `quarters` holds the indices of the old root's four children. The result has a row of four child
    indices for each of five nodes: the empty node, and then the new root's four children. Each of
    those four holds one old child, in the corner that touches the centre.
    """
    outer = np.zeros((5, 4), np.int64)
    outer[1:][INNER_QUARTERS] = quarters
    return outer


def _unique_rows(nodes: Integers) -> tuple[Integers, Integers]:
    """Remove duplicate quadtree nodes, each of which is a row of four child indices.

    Return the distinct rows in sorted order, and the new index of each original row. This is
    `np.unique(nodes, axis=0, return_inverse=True)`, but many times faster.
    """
    bits = int(nodes.max()).bit_length()
    upper, lower = nodes[:, NW] << bits | nodes[:, NE], nodes[:, SW] << bits | nodes[:, SE]
    if 4 * bits > 63:  # replace each half by its rank, which is shorter and sorts the same
        upper, lower = (np.unique(half, return_inverse=True)[1] for half in (upper, lower))
    keys = upper * (int(lower.max()) + 1) + lower
    order, is_first = keys.argsort(), np.ones(len(keys), bool)
    is_first[1:] = np.diff(keys[order]) > 0
    renumbered = np.empty(len(nodes), np.int64)
    renumbered[order] = np.cumsum(is_first) - 1
    return nodes.take(order[is_first], axis=0), renumbered


def _sort_pairs(major: Integers, minor: Integers) -> tuple[Integers, Integers]:
    """Sort the pairs (major[i], minor[i]), and find the first of each group of equal pairs.

    Returns:
        The indices that sort the pairs, and for each sorted pair, whether it begins a new group.
    """
    order = np.lexsort((minor, major))
    major, minor, is_first = major[order], minor[order], np.ones(len(order), bool)
    is_first[1:] = (major[1:] != major[:-1]) | (minor[1:] != minor[:-1])
    return order, is_first


def _without_unused(leaves: Words, levels: list[Integers]) -> Quadtree:
    """Return a Quadtree with only the nodes that can be reached from the root."""
    for index in reversed(range(len(levels))):
        is_used = np.zeros(len(levels[index - 1] if index else leaves), bool)
        is_used[levels[index]] = True
        levels[index] = (np.cumsum(is_used) - 1).take(levels[index])
        if index:
            levels[index - 1] = levels[index - 1].compress(is_used, axis=0)
        else:
            leaves = leaves[is_used]
    return Quadtree(leaves, levels)


class QuadtreeBuilder:
    """Collects live cells in any order, and then builds a Quadtree of them.

    The positions of added cells are relative to the point (`left`, `top`) on the plane.
    """

    def __init__(self, left: int = 0, top: int = 0) -> None:
        # The origin may not fit in 64 bits, so only its offset within a leaf enters the arrays.
        self._column, self._x = divmod(left, LEAF_SIDE)
        self._row, self._y = divmod(top - ORIGIN_ROW, LEAF_SIDE)
        nothing = np.zeros(0, np.int64)
        self._parts = [(nothing, nothing, nothing.astype(np.uint64))]
        self._count = 0

    def add_packed(self, x: int, y: int, rows: Packed) -> None:
        """Add rows with one bit per cell, with their top left corner at (x, y)."""
        (column, shift), (row, above) = divmod(x + self._x, 8), divmod(y + self._y, LEAF_SIDE)
        down = -(-(above + len(rows)) // LEAF_SIDE)
        aligned = np.zeros((down * LEAF_SIDE, rows.shape[1] + 1), np.uint8)
        aligned[above : above + len(rows), :-1] = rows << shift
        if shift:
            aligned[above : above + len(rows), 1:] |= rows >> (8 - shift)
        squares = aligned.reshape(down, LEAF_SIDE, -1)
        ys, xs = np.nonzero(squares.max(axis=1))
        self._reserve(len(xs))
        words = np.ascontiguousarray(squares[ys, :, xs]).view("<u8").reshape(-1)
        self._parts.append((xs + column, ys + row, words))

    def add_runs(self, xs: Integers, ys: Integers, lengths: Integers) -> None:
        """Add horizontal runs of live cells, each given by its first cell and its length."""
        starts, ys = xs + self._x, ys + self._y
        ends = starts + lengths
        counts = (ends - 1) // LEAF_SIDE - starts // LEAF_SIDE + 1
        self._reserve(int(counts.sum(dtype=float)))
        run = np.repeat(np.arange(len(counts)), counts)  # an entry for each leaf that a run crosses
        columns = starts[run] // LEAF_SIDE + np.arange(len(run)) - (np.cumsum(counts) - counts)[run]
        first = np.maximum(starts[run] - columns * LEAF_SIDE, 0)
        end = np.minimum(ends[run] - columns * LEAF_SIDE, LEAF_SIDE)
        rows, in_leaf = np.divmod(ys[run], LEAF_SIDE)
        words = ((1 << end) - (1 << first)).astype(np.uint64) << (8 * in_leaf).astype(np.uint64)
        self._parts.append((columns, rows, words))

    def _reserve(self, leaves: int) -> None:
        """Record that `leaves` more 8x8 squares of cells are about to be added to the tree.

        Raise TooLarge if building a tree from all the squares so far would need too much memory.
        """
        self._count += leaves
        needed = self._count * WORKING_BYTES_PER_LEAF
        require_memory(needed, "placing these cells on the plane", "give them as macrocell (.mc)")

    def finish(self) -> Quadtree:
        """Return the quadtree of all the cells that were added."""
        xs, ys, words = map(np.concatenate, zip(*self._parts, strict=True))
        order, is_first = _sort_pairs(ys, xs)
        merged = np.bitwise_or.reduceat(words[order], np.flatnonzero(is_first))
        xs, ys = xs[order[is_first]], ys[order[is_first]]
        column, row, branches = self._column, self._row, []
        # Halve the coordinates until only the four squares around the origin are left.
        while not (_is_central(xs, column) and _is_central(ys, row)):
            xs, ys = xs + column % 2, ys + row % 2
            order, is_first = _sort_pairs(ys // 2, xs // 2)
            parents = np.zeros((np.count_nonzero(is_first) + 1, 4), np.int64)
            parents[np.cumsum(is_first), (ys % 2 * 2 + xs % 2)[order]] = order + 1
            branches.append(parents)
            xs, ys = xs[order[is_first]] // 2, ys[order[is_first]] // 2
            column, row = column // 2, row // 2
        root = np.zeros((2, 4), np.int64)
        for node, (x, y) in enumerate(zip(xs.tolist(), ys.tolist(), strict=True), 1):
            root[1, (y + row + 1) * 2 + x + column + 1] = node
        return standard_form(np.insert(merged, 0, 0), [*branches, root], 1)


def _is_central(positions: Integers, origin: int) -> bool:
    """Return whether every coordinate in `positions`, plus the offset `origin`, is -1 or 0.

    Squares at these coordinates touch the plane's centre, so they can be a quadtree root's
    children.
    """
    return (
        not len(positions)
        or -1 <= int(positions.min()) + origin <= int(positions.max()) + origin <= 0
    )


def quadtree_of_grid(grid: Grid, left: int = 0, top: int = 0) -> Quadtree:
    """Return a grid's live cells, with its top left corner at (`left`, `top`) on the plane."""
    builder = QuadtreeBuilder(left, top)
    for row, band in grid.bands():
        if band.max():
            builder.add_packed(0, row, band)
    return builder.finish()


def quadtree_of_points(points: Iterable[tuple[int, int]]) -> Quadtree:
    """Return the quadtree whose live cells are the given (x, y) points."""
    points = list(points)
    left, top = points[0] if points else (0, 0)
    offsets = [(x - left, y - top) for x, y in points]
    if max(map(abs, chain.from_iterable(offsets)), default=0) > MAX_OFFSET:
        far = {(left + x, top + y) for x, y in offsets if max(abs(x), abs(y)) > MAX_OFFSET}
        return combined(
            quadtree_of_points(set(points) - far), quadtree_of_points(far), np.bitwise_or
        )
    xs, ys = np.array(offsets, np.int64).reshape(-1, 2).T
    builder = QuadtreeBuilder(left, top)
    builder.add_runs(xs, ys, np.ones_like(xs))
    return builder.finish()


def combined(
    first: Quadtree, second: Quadtree, combine: Callable[[Words, Words], Words]
) -> Quadtree:
    """Merge two quadtrees cell by cell, for example with `np.bitwise_or` for their union.

    `combine` takes two arrays of 8x8 squares (64-bit words) that lie at the same positions, and
    returns the merged squares.
    """
    level = max(first.level, second.level)
    levels_of_both = zip(
        _padded_branches(first, level), _padded_branches(second, level), strict=True
    )
    in_first, in_second = np.array([0, first.root]), np.array([0, second.root])
    branches: list[Integers] = []
    for first_nodes, second_nodes in reversed(list(levels_of_both)):
        pairs = first_nodes[in_first] << 32 | second_nodes[in_second]
        distinct, renumbered = np.unique(pairs, return_inverse=True)
        branches.insert(0, renumbered.reshape(-1, 4))
        in_first, in_second = np.divmod(distinct, 1 << 32)
    return standard_form(combine(first.leaves[in_first], second.leaves[in_second]), branches, 1)


def _padded_branches(tree: Quadtree, level: int) -> list[Integers]:
    """Return a quadtree's arrays of non-leaf nodes, with its root enlarged to side 2^level cells.

    There is one array for each level, lowest first. The space added around the old root is empty.
    """
    *branches, top = tree.branches
    quarters = top[tree.root]
    for _ in range(tree.level, level):
        branches.append(_padded_quarters(quarters))
        quarters = np.arange(1, 5)
    return [*branches, np.stack([np.zeros_like(quarters), quarters])]
