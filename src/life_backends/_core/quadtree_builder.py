"""Makes a Quadtree: from nodes in any order, from runs of live cells, or from other cells."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np

from .._system.resources import require_memory
from .grid import Grid, Packed
from .quadtree import LEAF_LEVEL, LEAF_SIDE, NE, NW, ORIGIN_ROW, SE, SW, Integers, Quadtree, Words

LOWEST_ROOT_LEVEL = 7
BYTES_TO_PLACE_A_LEAF = 150
FARTHEST_APART = 1 << 62  # in one builder, whose positions have 64 bits
INNER_QUARTERS = ([NW, NE, SW, SE], [SE, SW, NE, NW])  # the grandchildren round a node's centre


def standard_form(leaves: Words, branches: Sequence[Integers], root: int) -> Quadtree:
    """Nodes may be repeated or unused, but the first of each level must be empty."""
    leaves, renumbered = np.unique(leaves, return_inverse=True)
    levels = []
    for nodes in branches[:-1]:
        nodes, renumbered = _unique_rows(renumbered.take(nodes))
        levels.append(nodes)
    quarters = renumbered[branches[-1][root]]
    # The root is the smallest square round the origin that holds every live cell.
    while levels:
        grandchildren = levels[-1][quarters]
        inner = grandchildren[INNER_QUARTERS]
        if np.count_nonzero(inner) < np.count_nonzero(grandchildren):
            break
        quarters = inner
        levels.pop()
    while LEAF_LEVEL + len(levels) + 1 < LOWEST_ROOT_LEVEL:
        nodes, renumbered = _unique_rows(_round_the_centre(quarters))
        levels.append(nodes)
        quarters = renumbered[1:]
    levels.append(_unique_rows(np.stack([np.zeros_like(quarters), quarters]))[0])
    return _without_unused(leaves, levels)


def _round_the_centre(quarters: Integers) -> Integers:
    """The empty node, and the four of the next level up that have these at their inner corners."""
    outer = np.zeros((5, 4), np.int64)
    outer[1:][INNER_QUARTERS] = quarters
    return outer


def _unique_rows(nodes: Integers) -> tuple[Integers, Integers]:
    """Like np.unique with `return_inverse`, which is many times slower on rows."""
    bits = int(nodes.max()).bit_length()
    upper, lower = nodes[:, NW] << bits | nodes[:, NE], nodes[:, SW] << bits | nodes[:, SE]
    if 4 * bits > 63:  # their ranks are shorter, and in the same order
        upper, lower = (np.unique(half, return_inverse=True)[1] for half in (upper, lower))
    keys = upper * (int(lower.max()) + 1) + lower
    order, is_first = keys.argsort(), np.ones(len(keys), bool)
    is_first[1:] = np.diff(keys[order]) > 0
    renumbered = np.empty(len(nodes), np.int64)
    renumbered[order] = np.cumsum(is_first) - 1
    return nodes.take(order[is_first], axis=0), renumbered


def _sort_pairs(major: Integers, minor: Integers) -> tuple[Integers, Integers]:
    """The order that sorts the pairs; and, in that order, whether each differs from the last."""
    order = np.lexsort((minor, major))
    major, minor, is_first = major[order], minor[order], np.ones(len(order), bool)
    is_first[1:] = (major[1:] != major[:-1]) | (minor[1:] != minor[:-1])
    return order, is_first


def _without_unused(leaves: Words, levels: list[Integers]) -> Quadtree:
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
    """Collects live cells in any order. Their positions are counted from `left` and `top`."""

    def __init__(self, left: int = 0, top: int = 0) -> None:
        # The origin may be too far off for NumPy, so its whole leaves are kept out of the arrays.
        self._column, self._x = divmod(left, LEAF_SIDE)
        self._row, self._y = divmod(top - ORIGIN_ROW, LEAF_SIDE)
        nothing = np.zeros(0, np.int64)
        self._parts = [(nothing, nothing, nothing.astype(np.uint64))]
        self._count = 0

    def add_packed(self, x: int, y: int, rows: Packed) -> None:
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
        """Each run is `length` live cells, from `x` rightwards."""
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
        self._count += leaves
        needed = self._count * BYTES_TO_PLACE_A_LEAF
        require_memory(needed, "placing these cells on the plane", "give them as macrocell (.mc)")

    def finish(self) -> Quadtree:
        xs, ys, words = map(np.concatenate, zip(*self._parts, strict=True))
        order, is_first = _sort_pairs(ys, xs)
        merged = np.bitwise_or.reduceat(words[order], np.flatnonzero(is_first))
        xs, ys = xs[order[is_first]], ys[order[is_first]]
        column, row, branches = self._column, self._row, []
        # Halve the coordinates until only the four squares round the origin are left.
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
    return (
        not len(positions)
        or -1 <= int(positions.min()) + origin <= int(positions.max()) + origin <= 0
    )


def quadtree_of_grid(grid: Grid, left: int = 0, top: int = 0) -> Quadtree:
    """A grid's cells, with its top left corner at this place on the plane."""
    builder = QuadtreeBuilder(left, top)
    for row, band in grid.bands():
        if band.max():
            builder.add_packed(0, row, band)
    return builder.finish()


def quadtree_of_points(points: Iterable[tuple[int, int]]) -> Quadtree:
    """Live cells given as (x, y)."""
    points = list(points)
    left, top = points[0] if points else (0, 0)
    offsets = [(x - left, y - top) for x, y in points]
    if max(map(abs, chain.from_iterable(offsets)), default=0) > FARTHEST_APART:
        far = {(left + x, top + y) for x, y in offsets if max(abs(x), abs(y)) > FARTHEST_APART}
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
    """Lays one tree over the other. `combine` makes a leaf of each pair of leaves that meet."""
    level = max(first.level, second.level)
    levels_of_both = zip(_raised(first, level), _raised(second, level), strict=True)
    ours, theirs = np.array([0, first.root]), np.array([0, second.root])
    branches: list[Integers] = []
    for our_nodes, their_nodes in reversed(list(levels_of_both)):
        pairs = our_nodes[ours] << 32 | their_nodes[theirs]
        different, renumbered = np.unique(pairs, return_inverse=True)
        branches.insert(0, renumbered.reshape(-1, 4))
        ours, theirs = np.divmod(different, 1 << 32)
    return standard_form(combine(first.leaves[ours], second.leaves[theirs]), branches, 1)


def _raised(tree: Quadtree, level: int) -> list[Integers]:
    """Its branches, under a root of this level."""
    *branches, top = tree.branches
    quarters = top[tree.root]
    for _ in range(tree.level, level):
        branches.append(_round_the_centre(quarters))
        quarters = np.arange(1, 5)
    return [*branches, np.stack([np.zeros_like(quarters), quarters])]
