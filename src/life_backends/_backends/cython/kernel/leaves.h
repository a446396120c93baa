/* HashLife's smallest step: four leaves are played as one square, and its centre is the result.
 *
 * A row of the square is one word. Each lane of the vectors has its own run of rows, so the rows
 * above and below are the same lane of the vectors before and after. The rim of the square goes
 * wrong at a cell a generation, and in 16 generations that does not reach the centre. */

enum { SQUARE_SIDE = 2 * LEAF_SIDE, RIM = LEAF_SIDE / 2, RUN = SQUARE_SIDE / LANES };

typedef struct {
    vec rows[RUN];
} Square;

#define ROW(square, y) (square).rows[(y) % RUN][(y) / RUN]
#define CENTRE_BITS (UINT64_C(0xFFFFFFFF) << RIM)

INLINE uint64_t side_by_side(uint32_t west, uint32_t east) { return west | (uint64_t)east << LEAF_SIDE; }

/* Each cell with its left and right neighbours. */
INLINE Sum row_sum(vec cells) { return add(cells << 1, cells, cells >> 1); }

/* Lane i gets what lane i + by had. This is how a run's last row meets the next run's first. */
INLINE Sum from_lane(Sum sum, int by) {
    Sum moved;
    UNROLLED for (int i = 0; i < LANES; i++) {
        moved.ones[i] = sum.ones[(i + by + LANES) % LANES];
        moved.twos[i] = sum.twos[(i + by + LANES) % LANES];
    }
    return moved;
}

/* One generation, two rows at a time. `terms` is NULL for B3/S23, and is known when inlined. */
INLINE void step_square(Square *square, Terms *terms) {
    vec *rows = square->rows;
    Sum above = from_lane(row_sum(rows[RUN - 1]), -1), upper = row_sum(rows[0]);
    Sum after_last = from_lane(upper, 1);
    UNROLLED for (int y = 0; y < RUN; y += 2) {
        Sum lower = row_sum(rows[y + 1]), below = y + 2 < RUN ? row_sum(rows[y + 2]) : after_last;
        rows[y] = under_rule(terms, 0, above, upper, lower, rows[y]);
        rows[y + 1] = under_rule(terms, 1, below, upper, lower, rows[y + 1]);
        above = lower;
        upper = below;
    }
}

/* Returns whether that killed a cell in the centre. */
static TARGET bool clear_walls(Square *square, uint64_t wall_columns, uint64_t wall_rows) {
    uint64_t killed = 0;
    for (int y = 0; y < SQUARE_SIDE; y++) {
        uint64_t on_wall = ROW(*square, y) & (wall_rows >> y & 1 ? ~UINT64_C(0) : wall_columns);
        ROW(*square, y) ^= on_wall;
        if (CENTRE_BITS >> y & 1) killed |= on_wall;
    }
    return killed & CENTRE_BITS;
}

/* The quarters are NW, NE, SW and SE. Returns whether a wall kept a cell of the centre from birth. */
static TARGET bool play_leaves(const Leaf *const quarters[4], int generations, const Rule *rule, Leaf *centre) {
    const Leaf *nw = quarters[0], *ne = quarters[1], *sw = quarters[2], *se = quarters[3];
    uint64_t wall_columns = side_by_side(nw->wall_columns | sw->wall_columns, ne->wall_columns | se->wall_columns);
    uint64_t wall_rows = side_by_side(nw->wall_rows | ne->wall_rows, sw->wall_rows | se->wall_rows);
    Square square;
    _Pragma("GCC unroll 32") for (int y = 0; y < LEAF_SIDE; y++) {
        ROW(square, y) = side_by_side(nw->rows[y], ne->rows[y]);
        ROW(square, LEAF_SIDE + y) = side_by_side(sw->rows[y], se->rows[y]);
    }
    Terms terms;
    if (rule->circuit != CONWAY) prepare_terms(&terms, rule);
    bool clipped = false;
    for (int turn = 0; turn < generations; turn++) {
        if (rule->circuit == CONWAY) step_square(&square, NULL);
        else step_square(&square, &terms);
        if (wall_columns | wall_rows) clipped |= clear_walls(&square, wall_columns, wall_rows);
    }
    _Pragma("GCC unroll 32") for (int y = 0; y < LEAF_SIDE; y++)
        centre->rows[y] = (uint32_t)(ROW(square, RIM + y) >> RIM);
    centre->wall_columns = (uint32_t)(wall_columns >> RIM);
    centre->wall_rows = (uint32_t)(wall_rows >> RIM);
    return clipped;
}
