/* A column of rows that are one word wide. A census plays all that is awake in a soup as one.
 *
 * As in leaves.h, each lane has its own run of rows, and the rim goes wrong at a cell a generation. */

/* Lane i gets what lane i + by had. This is how a run's last row meets the next run's first. */
INLINE vec from_lane(vec row, int by) {
    vec moved = row;
    UNROLLED for (int i = 0; i < LANES; i++) moved[i] = row[(i + by + LANES) % LANES];
    return moved;
}

/* Each cell with its left and right neighbours. */
INLINE Sum row_sum(vec cells) { return add(cells << 1, cells, cells >> 1); }

/* Plays the `run` rows that follow the first, and `result` may be that one. `terms` is NULL for B3/S23. */
INLINE void step_column(Terms *terms, const vec *rows, int64_t run, vec *result) {
    Sum above = row_sum(rows[0]), upper = row_sum(rows[1]);
    _Pragma("GCC unroll 2") for (int64_t y = 0; y < run; y += 2) {
        Sum lower = row_sum(rows[y + 2]), below = row_sum(rows[y + 3]);
        result[y] = under_rule(terms, 0, above, upper, lower, rows[y + 1]);
        result[y + 1] = under_rule(terms, 1, below, upper, lower, rows[y + 2]);
        above = lower;
        upper = below;
    }
}

static TARGET void play_column(Column *column, const Rule *rule, int generations) {
    int64_t lines = divide_up(column->count, LANES), run = lines * WORDS;
    vec *before = (vec *)column->scratch + WORDS, *after = before + run + 2 + generations, *now = before;
    for (int64_t i = column->count; i < lines * LANES; i++) column->quads[i] = (Row){{0}};
    for (int64_t i = 0; i < lines; i++) {
        Line line;
        UNROLLED for (int lane = 0; lane < LANES; lane++) line.tile[lane] = *(quad *)&column->quads[lane * lines + i];
        to_words(&line, (Line *)before + i);
    }
    Terms terms;
    if (rule->circuit != CONWAY) prepare_terms(&terms, rule);
    for (; generations; generations--, now = after--) {
        now[-1] = from_lane(now[run - 1], -1);
        now[run] = from_lane(now[0], 1);
        if (rule->circuit == CONWAY) step_column(NULL, now - 1, run, after);
        else if (rule->circuit == ISOTROPIC) step_isotropic(rule, now - 1, run, 1, -1, NULL, after);
        else step_column(&terms, now - 1, run, after);
    }
    for (int64_t i = 0; i < lines; i++) {
        Line line;
        vec changes = {0};
        UNROLLED for (int y = 0; y < WORDS; y++) {
            line.word[y] = now[i * WORDS + y];
            changes |= line.word[y] ^ before[i * WORDS + y];
        }
        Line played;
        to_tiles(&line, &played);
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            *(quad *)&column->quads[lane * lines + i] = played.tile[lane];
            column->changes[lane * lines + i] = changes[lane];
        }
    }
}
