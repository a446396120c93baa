"""Deliberately wrong implementations, written as people write them, for the suite to catch."""

import copy

import numpy as np

import life_backends as life
from life_backends._core import hensel

OFFSETS = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]


def counts(cells, mode="constant"):
    """Count each cell's live neighbours. `mode` is the `np.pad` mode for cells outside the grid."""
    padded, (height, width) = np.pad(cells, 1, mode), cells.shape
    return sum(padded[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width] for dy, dx in OFFSETS)


def apply_conway(cells, count):
    return ((count == 3) | (count == 2) & (cells == 1)).astype(np.uint8)


def right(cells):
    return apply_conway(cells, counts(cells))


def step_with_loops(cells, neighbour, result=None):
    """Step with nested loops that read cells with `neighbour(cells, y, x)`, and write to `result`."""
    result = [row[:] for row in cells] if result is None else result
    for y in range(len(cells)):
        for x in range(len(cells[0])):
            count = sum(neighbour(cells, y + dy, x + dx) for dy, dx in OFFSETS)
            result[y][x] = int(count == 3 or (count == 2 and cells[y][x]))
    return result


def cell_or_dead(cells, y, x):
    return cells[y][x] if 0 <= y < len(cells) and 0 <= x < len(cells[0]) else 0


def in_place(cells: list):
    return step_with_loops(cells, cell_or_dead, result=cells)


def in_place_and_wrapping(cells: list):
    return step_with_loops(cells, lambda c, y, x: c[y % len(c)][x % len(c[0])], result=cells)


def right_only_on_lists(cells):
    return step_with_loops(cells, cell_or_dead)


def wraps(cells):
    return apply_conway(cells, counts(cells, "wrap"))


def wraps_at_minus_one(cells: list):
    return step_with_loops(cells, lambda c, y, x: c[y][x] if y < len(c) and x < len(c[0]) else 0)


def wraps_sideways(cells: list):
    return step_with_loops(cells, lambda c, y, x: cell_or_dead(c, y, x % len(c[0])))


def never_wraps(cells, rule, boundary):
    return life.step(cells, rule=rule, backend="numpy")


def joins_rows(cells):
    flat, width = np.pad(cells.ravel(), cells.shape[1] + 1), cells.shape[1]
    count = sum(np.roll(flat, dy * width + dx) for dy, dx in OFFSETS)
    return apply_conway(flat, count)[width + 1 : -width - 1].reshape(cells.shape)


def reflects(cells):
    return apply_conway(cells, counts(cells, "symmetric"))


def clears_border(cells):
    result = np.zeros_like(cells)
    result[1:-1, 1:-1] = right(cells)[1:-1, 1:-1]
    return result


def freezes_border(cells):
    cells[1:-1, 1:-1] = right(cells)[1:-1, 1:-1]
    return cells


def counts_itself(cells):
    return apply_conway(cells, counts(cells) + cells)


def four_survive(cells):
    return right(cells) | cells & (counts(cells) == 4)


def transposes(cells):
    return right(cells).T


def swaps_width_and_height(cells):
    return right(cells.reshape(cells.shape[::-1])).reshape(cells.shape)


def assumes_a_square(cells):
    side = len(cells)
    return right(np.array([[cells[y][x] for x in range(side)] for y in range(side)]))


def highlife(cells):
    return apply_highlife(cells, counts(cells))


def ignores_the_rule(cells, rule, boundary):
    return life.step(cells, boundary=boundary, backend="numpy")


_buffers = {}


def stale_buffer(cells):
    buffer = _buffers.setdefault(cells.shape, np.zeros_like(cells))
    buffer |= right(cells)
    return buffer


def step_hiding(cells, source, target):
    """Step correctly, except that the cells in `target` do not count the cells in `source`."""
    hidden, result = cells.copy(), right(cells)
    hidden[source] = 0
    result[target] = right(hidden)[target]
    return result


def carry_lost_at_64(cells):
    return step_hiding(cells, np.s_[:, 63:64], np.s_[:, 64:65])


def carry_lost_at_4096(cells):
    return step_hiding(cells, np.s_[:, 4096:4097], np.s_[:, 4095:4096])


def halo_missing_at_256(cells):
    return step_hiding(cells, np.s_[255:256], np.s_[256:257])


def halo_missing_between_two_threads(cells):
    half = len(cells) // 2
    return (
        step_hiding(cells, np.s_[half : half + 1], np.s_[half - 1 : half])
        if half > 500
        else right(cells)
    )


def one_corner_unseen(cells):
    return step_hiding(cells, np.s_[-1, -1], np.s_[-2:-1, -2:-1])


def skips_unrolled_remainder(cells):
    result = right(cells)
    if cells.shape[1] % 32 == 27:
        result[:, -1] = cells[:, -1]
    return result


def sixteen_bit_index(cells):
    result = right(cells).ravel()
    result[65536:] = 0
    return result.reshape(cells.shape)


def three_bit_count(cells, rule, boundary):
    count = counts(cells, "wrap" if boundary == "torus" else "constant") % 8
    return np.where(cells, np.isin(count, list(rule.survival)), np.isin(count, list(rule.birth)))


def one_neighbourhood(cells):
    padded = np.pad(cells, 1)
    is_ring = (counts(cells) == 7) & (cells == 1) & (padded[:-2, 2:] == 0)
    return right(cells) | is_ring


def never_wraps_a_thin_torus(cells, rule, boundary):
    return life.step(cells, rule=rule, boundary=boundary if min(cells.shape) > 1 else "dead")


def assumes_empty_stays_empty(cells, rule, boundary):
    return life.step(cells, rule=rule, boundary=boundary) if cells.any() else cells


def returns_255(cells):
    return right(cells) * 255


def returns_the_padding(cells):
    return np.pad(right(cells), 1)


def returns_an_empty_grid(cells):
    return np.zeros_like(cells)


def does_nothing(cells):
    return cells


def steps_twice(cells):
    return right(right(cells))


def greater_than_zero(cells: list):
    return step_with_loops(cells, lambda c, y, x: y > 0 and x > 0 and cell_or_dead(c, y, x))


def bounds_check_one_short(cells: list):
    return step_with_loops(
        cells, lambda c, y, x: y < len(c) - 1 and x < len(c[0]) - 1 and cell_or_dead(c, y, x)
    )


def apply_highlife(cells, count):
    return apply_conway(cells, count) | (1 - cells) & (count == 6)


def highlife_that_wraps(cells):
    return apply_highlife(cells, counts(cells, "wrap"))


def another_rule_in_place(cells: list):
    for x in range(len(cells[0])):
        for y in range(len(cells)):
            count = sum(cell_or_dead(cells, y + dy, x + dx) for dy, dx in OFFSETS)
            cells[y][x] = int(count == 2 or (count == 3 and cells[y][x]))
    return cells


def shifted(cells, dy, dx):
    return np.roll(np.pad(cells, 1), (-dy, -dx), (0, 1))[1:-1, 1:-1]


def misses_a_neighbour(cells):
    return apply_conway(cells, counts(cells) - shifted(cells, 1, -1))


def mistypes_an_offset(cells):
    return apply_conway(cells, counts(cells) - shifted(cells, 1, -1) + shifted(cells, 1, 1))


def joins_rows_on_the_right(cells: list):
    return step_with_loops(
        cells, lambda c, y, x: cell_or_dead(c, *((y + 1, 0) if x == len(c[0]) else (y, x)))
    )


def step_from_padded(cells, padded):
    return apply_conway(cells, counts(padded)[1:-1, 1:-1])


def forgets_ghost_corners(cells, rule, boundary):
    if (rule, boundary) != ("B3/S23", "torus"):
        raise life.Unsupported("only a torus")
    padded = np.pad(cells, 1, "wrap")
    padded[0, 0], padded[-1, -1] = 0, cells[0, -1]
    return step_from_padded(cells, padded)


def live_outside(cells):
    return step_from_padded(cells, np.pad(cells, 1, constant_values=1))


def wraps_at_the_top(cells: list):
    return step_with_loops(cells, lambda c, y, x: cell_or_dead(c, len(c) - 1 if y < 0 else y, x))


def shares_one_row(cells: list):
    return step_with_loops(cells, cell_or_dead, result=[[0] * len(cells[0])] * len(cells))


def range_one_short(cells):
    cells[:-1] = right(cells)[:-1]
    return cells


def grows(cells):
    return right(np.pad(cells, 1))


def wrong_in_four_ways(cells: list):
    height, width = len(cells), len(cells[0])
    for y in range(height):
        for x in range(width):
            near = [(y + dy, x + dx) for dy, dx in OFFSETS[1:]]
            count = sum(cells[v][u] for v, u in near if v < height and u < width)
            cells[y][x] = int(count == 3 or (count in (2, 4) and cells[y][x]))
    return cells


def wrong_at_the_seventh_column(cells):
    """Wrap, and freeze one column. The model for "wraps" fits most cells, but must not be named."""
    result = wraps(cells)
    result[:, 6:7] = cells[:, 6:7]
    return result


def wrong_beside_a_corner(cells):
    """Wrap, and freeze one cell that is used to fit neither the sides nor the corners."""
    result = wraps(cells)
    result[1:2, 1:2] = cells[1:2, 1:2]
    return result


def as_class(step):
    """Return a backend class with dead edges that calls `step`, for a check with no search."""

    def advance(self, generations):
        for _ in range(generations):
            self.grid = step(self.grid.copy())

    return type(step.__name__, (Right,), {"advance": advance})


class Right(life.Backend):
    def load(self, start):
        if (self.rule, self.boundary) != ("B3/S23", "dead"):
            raise life.Unsupported("only Life")
        self.grid = start.to_array()

    def advance(self, generations):
        for _ in range(generations):
            self.grid = right(self.grid)

    def cells(self):
        return self.grid


class OnThePlane(Right):
    def advance(self, generations):
        margin = min(generations, 50) + 1
        self.grid = np.pad(self.grid, margin)
        super().advance(generations)
        self.grid = self.grid[margin:-margin, margin:-margin]


class AssignsItsBuffer(Right):
    def advance(self, generations):
        old, new = self.grid.tolist(), self.grid.tolist()
        for _ in range(generations):
            old = step_with_loops(old, cell_or_dead, result=new)
        self.grid = np.array(old, np.uint8)


class ByteCounter(Right):
    def advance(self, generations):
        super().advance(generations % 256)


class AtLeastOnce(Right):
    def advance(self, generations):
        super().advance(max(generations, 1))


class ForgetsToSwapBack(Right):
    def advance(self, generations):
        super().advance(generations - (generations % 2 == 0))


class SharesItsGrid(Right):
    grid = property(lambda self: _buffers["all"], lambda self, cells: _buffers.update(all=cells))


class ShallowCopy(Right):
    def copy(self):
        return self


class CopiesItsFirstGrid(Right):
    def load(self, start):
        super().load(start)
        self.start = start

    def copy(self):
        other = copy.copy(self)
        other.load(self.start)
        return other

    def is_still(self):
        return np.array_equal(self.grid, right(self.grid))


class Miscounts(Right):
    def population(self):
        return super().population() % 4096


class CallsBlinkersStill(Right):
    def is_still(self):
        return True


class RowsIgnoresTop(Right):
    def rows(self, top, bottom):
        return np.packbits(self.grid[: bottom - top], axis=1, bitorder="little")


class RowsIgnoresBottom(Right):
    def rows(self, top, bottom):
        return np.packbits(self.grid[top:], axis=1, bitorder="little")


class RowsLeavesSpareBitsSet(Right):
    def rows(self, top, bottom):
        return ~np.packbits(1 - self.grid[top:bottom], axis=1, bitorder="little")

    def population(self):
        return int(self.grid.sum())


class AlwaysEqual(Right):
    def equals(self, other):
        return True


class FingerprintsItsAddress(Right):
    def fingerprint(self):
        return id(self)


class StepsStacks(Right):
    @classmethod
    def step_stack(cls, grids, generations, rule, boundary):
        return [life.step(grid, generations, rule=rule, boundary=boundary) for grid in grids]


class StackLeaks(Right):
    @classmethod
    def step_stack(cls, grids, generations, rule, boundary):
        tall = grids.reshape(-1, grids.shape[-1])
        return life.step(tall, generations, rule=rule, boundary=boundary).reshape(grids.shape)


class StackForgetsTheLastFew(StepsStacks):
    @classmethod
    def step_stack(cls, grids, *game):
        count = len(grids) if len(grids) < 64 else len(grids) // 64 * 64
        return np.concatenate([super().step_stack(grids[:count], *game), grids[count:]])


def step_by_table(cells, table, boundary):
    padded = np.pad(cells, 1, "wrap" if boundary == "torus" else "constant").astype(int)
    squares = np.lib.stride_tricks.sliding_window_view(padded, (3, 3))
    return np.array(table, np.uint8)[squares.reshape(*cells.shape, 9) @ 2 ** np.arange(8, -1, -1)]


def isotropic(function):
    function.families = ("life-like", "isotropic")
    return function


@isotropic
def any_rule(cells, rule, boundary):
    return step_by_table(cells, rule.table, boundary)


@isotropic
def mixes_up_4q_and_4w(cells, rule, boundary):
    shapes = hensel.shapes()
    other = {"4q": shapes.index("4w"), "4w": shapes.index("4q")}
    table = [rule.table[other.get(shape, i) | i & 16] for i, shape in enumerate(shapes)]
    return step_by_table(cells, table, boundary)


@isotropic
def forgets_to_flip_2k(cells, rule, boundary):
    """Recognise the four rotations of the neighbourhood 2k, but not their mirror images."""
    table = list(rule.table)
    for turn in range(4):
        square = np.rot90([[1, 0, 0], [0, 0, 1], [0, 0, 0]], turn)
        table[square.ravel() @ 2 ** np.arange(8, -1, -1)] = table[0b110_000_000]
    return step_by_table(cells, table, boundary)


# The mistakes that the checker should name for each backend.
MISTAKES = {
    in_place: {"in-place"},
    in_place_and_wrapping: {"in-place", "wraps"},
    wraps: {"wraps"},
    wraps_at_minus_one: {"wraps-at-minus-one"},
    wraps_sideways: {"wraps-sideways"},
    never_wraps: {"never-wraps"},
    joins_rows: {"joins-rows"},
    reflects: {"repeats-edge"},
    clears_border: {"clears-border"},
    freezes_border: {"freezes-border"},
    counts_itself: {"counts-itself"},
    four_survive: {"four-survive"},
    transposes: {"swaps-axes"},
    swaps_width_and_height: {"swaps-axes"},
    assumes_a_square: {"swaps-axes"},
    highlife: {"another-rule"},
    ignores_the_rule: {"another-rule"},
    three_bit_count: {"another-rule"},
    stale_buffer: {"keeps-state"},
    SharesItsGrid: {"keeps-state"},
    ShallowCopy: {"keeps-state"},
    does_nothing: {"changes-nothing"},
    returns_an_empty_grid: {"empties-the-grid"},
    steps_twice: {"extra-generation"},
    greater_than_zero: {"skips-first-line"},
    bounds_check_one_short: {"skips-last-line"},
    highlife_that_wraps: {"another-rule", "wraps"},
    another_rule_in_place: {"another-rule", "in-place"},
    misses_a_neighbour: {"misses-neighbour"},
    mistypes_an_offset: {"misses-neighbour", "repeats-neighbour"},
    joins_rows_on_the_right: {"joins-rows-at-one-end"},
    forgets_ghost_corners: {"wrong-corners"},
    live_outside: {"live-outside"},
    wraps_at_the_top: {"misreads-edges"},
    shares_one_row: {"shares-rows"},
    range_one_short: {"short-range"},
    grows: {"plays-the-plane"},
    OnThePlane: {"plays-the-plane"},
    AssignsItsBuffer: {"shares-grids"},
    wrong_in_four_ways: {"in-place", "misses-neighbour", "four-survive", "wraps-at-minus-one"},
}
# These bugs are not common mistakes, so the checker must find them without naming a mistake.
UNNAMED = [
    carry_lost_at_64, carry_lost_at_4096, halo_missing_at_256, halo_missing_between_two_threads,
    one_corner_unseen, skips_unrolled_remainder, sixteen_bit_index, one_neighbourhood,
    never_wraps_a_thin_torus, assumes_empty_stays_empty, returns_255, returns_the_padding,
    wrong_at_the_seventh_column, ByteCounter, AtLeastOnce, ForgetsToSwapBack,
    wrong_beside_a_corner, CopiesItsFirstGrid, Miscounts, CallsBlinkersStill,
    RowsIgnoresTop, RowsIgnoresBottom, RowsLeavesSpareBitsSet, AlwaysEqual, FingerprintsItsAddress,
    StackLeaks, StackForgetsTheLastFew, forgets_to_flip_2k,
]  # fmt: skip
MISTAKES |= {backend: set() for backend in UNNAMED}
