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

INLINE Sum sum_from_lane(Sum sum, int by) { return (Sum){from_lane(sum.ones, by), from_lane(sum.twos, by)}; }

/* One generation, two rows at a time. `terms` is NULL for B3/S23, and is known when inlined. */
INLINE void step_square(Square *square, Terms *terms) {
    vec *rows = square->rows;
    Sum above = sum_from_lane(row_sum(rows[RUN - 1]), -1), upper = row_sum(rows[0]);
    Sum after_last = sum_from_lane(upper, 1);
    UNROLLED for (int y = 0; y < RUN; y += 2) {
        Sum lower = row_sum(rows[y + 1]), below = y + 2 < RUN ? row_sum(rows[y + 2]) : after_last;
        rows[y] = under_rule(terms, 0, above, upper, lower, rows[y]);
        rows[y + 1] = under_rule(terms, 1, below, upper, lower, rows[y + 1]);
        above = lower;
        upper = below;
    }
}

/* These rules cost so much that it pays to deal the rows out anew for each generation, leaving out
 * those that are empty or more than `margin` from the centre. */
static TARGET void step_needed_rows(uint64_t *rows, int margin, const Rule *rule) {
    uint64_t columns = CENTRE_BITS << (margin + 1) | CENTRE_BITS >> (margin + 1);
    int top = RIM - margin, bottom = SQUARE_SIDE - top;
    if (!rule->births_from_nothing) {
        while (top < bottom && !((rows[top - 1] | rows[top] | rows[top + 1]) & columns)) top++;
        while (top < bottom && !((rows[bottom - 2] | rows[bottom - 1] | rows[bottom]) & columns)) bottom--;
    }
    int run = (int)divide_up(bottom - top, LANES);
    vec dealt[RUN + 2];
    for (int y = 0; y < run + 2; y++) {
        vec line = {0};
        UNROLLED for (int lane = 0; lane < LANES; lane++) line[lane] = rows[top - 1 + y + lane * run];
        dealt[y] = line;
    }
    step_isotropic(rule, dealt, run, 1, -1, NULL, dealt);
    for (int y = 0; y < run; y++)
        UNROLLED for (int lane = 0; lane < LANES; lane++) rows[top + y + lane * run] = dealt[y][lane];
}

typedef struct {
    uint64_t columns, rows;
} Walls;

/* The cells of a row that lie on a wall. Those in the centre are added to `clipped`. */
INLINE uint64_t on_walls(uint64_t row, int y, Walls walls, uint64_t *clipped) {
    uint64_t cells = row & (walls.rows >> y & 1 ? ~UINT64_C(0) : walls.columns);
    if (CENTRE_BITS >> y & 1) *clipped |= cells & CENTRE_BITS;
    return cells;
}

INLINE uint64_t row_of(const Leaf *const quarters[4], int y) {
    const Leaf *const *pair = quarters + y / LEAF_SIDE * 2;
    return side_by_side(pair[0]->rows[y % LEAF_SIDE], pair[1]->rows[y % LEAF_SIDE]);
}

INLINE bool play_counting(const Leaf *const quarters[4], int generations, const Rule *rule, Walls walls, Leaf *centre) {
    Square square;
    _Pragma("GCC unroll 64") for (int y = 0; y < SQUARE_SIDE; y++) ROW(square, y) = row_of(quarters, y);
    Terms terms;
    if (rule->circuit != CONWAY) prepare_terms(&terms, rule);
    uint64_t clipped = 0;
    for (int turn = 0; turn < generations; turn++) {
        if (rule->circuit == CONWAY) step_square(&square, NULL);
        else step_square(&square, &terms);
        for (int y = 0; (walls.columns | walls.rows) && y < SQUARE_SIDE; y++)
            ROW(square, y) ^= on_walls(ROW(square, y), y, walls, &clipped);
    }
    _Pragma("GCC unroll 32") for (int y = 0; y < LEAF_SIDE; y++)
        centre->rows[y] = (uint32_t)(ROW(square, RIM + y) >> RIM);
    return clipped;
}

static TARGET bool play_isotropic(const Leaf *const quarters[4], int generations, const Rule *rule, Walls walls, Leaf *centre) {
    uint64_t rows[SQUARE_SIDE + LANES] = {0}, clipped = 0; /* the last lane may run over */
    for (int y = 0; y < SQUARE_SIDE; y++) rows[y] = row_of(quarters, y);
    for (int margin = generations - 1; margin >= 0; margin--) {
        step_needed_rows(rows, margin, rule);
        for (int y = 0; (walls.columns | walls.rows) && y < SQUARE_SIDE; y++) rows[y] ^= on_walls(rows[y], y, walls, &clipped);
    }
    for (int y = 0; y < LEAF_SIDE; y++) centre->rows[y] = (uint32_t)(rows[RIM + y] >> RIM);
    return clipped;
}

/* The quarters are NW, NE, SW and SE. Returns whether a wall kept a cell of the centre from birth. */
static TARGET bool play_leaves(const Leaf *const quarters[4], int generations, const Rule *rule, Leaf *centre) {
    const Leaf *nw = quarters[0], *ne = quarters[1], *sw = quarters[2], *se = quarters[3];
    Walls walls = {side_by_side(nw->wall_columns | sw->wall_columns, ne->wall_columns | se->wall_columns),
                   side_by_side(nw->wall_rows | ne->wall_rows, sw->wall_rows | se->wall_rows)};
    centre->wall_columns = (uint32_t)(walls.columns >> RIM);
    centre->wall_rows = (uint32_t)(walls.rows >> RIM);
    if (rule->circuit == ISOTROPIC) return play_isotropic(quarters, generations, rule, walls, centre);
    return play_counting(quarters, generations, rule, walls, centre);
}
