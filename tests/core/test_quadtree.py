"""A quadtree behaves like the plain set of its live cells."""

import hashlib

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from strategies import grids, places

from life_backends._core.grid import Box, grid_from, unpack
from life_backends._core.quadtree import PlaneGrid, points_of
from life_backends._core.quadtree_builder import (
    QuadtreeBuilder,
    quadtree_of_grid,
    quadtree_of_points,
    standard_form,
)


def live_positions(cells, left, top):
    return {(left + x, top + y) for y, x in np.argwhere(cells).tolist()}


@given(grids(40, 40), places, places)
def test_a_quadtree_keeps_the_cells_and_position_of_a_grid(cells, left, top):
    tree, live = quadtree_of_grid(grid_from(cells), left, top), live_positions(cells, left, top)
    assert (points_of(tree), tree.population()) == (live, len(live))
    assert tree.digest == quadtree_of_points(live).digest
    grid = PlaneGrid(tree)
    assert live_positions(grid.to_array(), grid.box.left, grid.box.top) == live
    if live:
        xs, ys = zip(*live, strict=True)
        assert tree.box == (min(xs), min(ys), max(xs) + 1, max(ys) + 1)
    else:
        assert grid.to_array().shape == (0, 0)


@given(grids(30, 30), places, *[st.integers(-12, 30)] * 2, *[st.integers(1, 30)] * 2)
def test_any_rectangle_can_be_read(cells, place, x, y, width, height):
    tree = quadtree_of_grid(grid_from(cells), place, -place)
    packed = tree.packed(Box(x, y, x + width, y + height).moved(place, -place))
    expected = np.pad(cells, 60)[60 + y :, 60 + x :][:height, :width]
    assert np.array_equal(unpack(packed, width), expected)
    assert np.unpackbits(packed).sum() == expected.sum()


@given(
    st.lists(
        st.tuples(*[st.integers(-(2**60), 2**60) | st.integers(-9, 9)] * 2, st.integers(1, 30))
    )
)
def test_runs_may_overlap_and_lie_far_apart(runs):
    builder = QuadtreeBuilder(5, -3)
    builder.add_runs(*np.array(runs, np.int64).reshape(-1, 3).T)
    assert points_of(builder.finish()) == {(5 + x + i, y - 3) for x, y, n in runs for i in range(n)}


def test_the_digest_depends_on_the_position():
    digests = {quadtree_of_points([(x, y)]).digest for x in (-1, 0, 8, 2**70) for y in (0, 1, 128)}
    assert len(digests) == 12


def test_the_digest_is_as_documented():
    levels = [[0, 1], *[[0, 0, 0, 0, 1, 0, 0, 0]] * 3, [0, 0, 0, 0, 0, 0, 0, 1]]
    data = b"".join(b"2\n" + np.array(nodes, "<u8").tobytes() for nodes in levels)
    assert quadtree_of_points([(0, 1)]).digest == hashlib.sha256(b"plane\n" + data).hexdigest()


def test_nodes_are_sorted_even_if_their_four_indices_exceed_64_bits():
    cells = np.random.default_rng(1).integers(0, 2, (2100, 2100), np.uint8)
    tree = quadtree_of_grid(grid_from(cells))
    nodes = tree.branches[0].tolist()
    assert len(tree.leaves) > 2**16
    assert nodes == sorted(nodes)  # the digest depends on this order


def test_a_population_can_be_beyond_64_bits():
    full = np.array([[0] * 4, [1] * 4])
    tree = standard_form(np.array([0, 2**64 - 1], np.uint64), [full] * 97, 1)
    assert (tree.population(), tree.box.size) == (4**100, (2**100, 2**100))
