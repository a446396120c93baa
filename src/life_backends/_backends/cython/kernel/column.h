/* Stepping of a tall column of cells that is one word wide. The census copies all the active
 * blocks of a soup into one such column. Part of the kernel template (template.h).
 *
 * Each lane of the vectors holds its own run of consecutive rows. There is no boundary
 * condition: invalid cells spread inward from the border by one cell per generation, so the
 * caller must supply a halo. */

/* Rotate a vector so that lane i receives lane i + by. This joins the last row of one lane's run
 * to the first row of the next. */
INLINE vec rotate_lanes(vec row, int by) {
    vec moved = row;
    UNROLLED for (int i = 0; i < LANES; i++) moved[i] = row[(i + by + LANES) % LANES];
    return moved;
}

/* Add each cell of a one-word row to its left and right neighbours. */
INLINE Sum row_sum(vec cells) { return add(cells << 1, cells, cells >> 1); }

/* Step the `run` rows after rows[0] by one generation. `result` may equal `rows`. `terms` is
 * NULL for B3/S23. */
INLINE void step_column_once(Terms *terms, const vec *rows, int64_t run, vec *result) {
    Sum above = row_sum(rows[0]), upper = row_sum(rows[1]);
    _Pragma("GCC unroll 2") for (int64_t y = 0; y < run; y += 2) {
        Sum lower = row_sum(rows[y + 2]), below = row_sum(rows[y + 3]);
        result[y] = apply_rule(terms, 0, above, upper, lower, rows[y + 1]);
        result[y + 1] = apply_rule(terms, 1, below, upper, lower, rows[y + 2]);
        above = lower;
        upper = below;
    }
}

/* Advance a column in place, and set `column->changes`. */
static TARGET void step_column(Column *column, const Rule *rule, int generations) {
    int64_t lines = divide_up(column->count, LANES), run = lines * ROW_WORDS;
    vec *before = (vec *)column->scratch + ROW_WORDS, *after = before + run + 2 + generations;
    vec *now = before;
    for (int64_t i = column->count; i < lines * LANES; i++) column->blocks[i] = (Row){{0}};
    for (int64_t i = 0; i < lines; i++) {
        Line line;
        UNROLLED for (int lane = 0; lane < LANES; lane++)
            line.tile[lane] = *(row_vec *)&column->blocks[lane * lines + i];
        transpose_to_words(&line, (Line *)before + i);
    }
    Terms terms;
    if (rule->circuit != CONWAY) prepare_terms(&terms, rule);
    for (; generations; generations--, now = after--) {
        now[-1] = rotate_lanes(now[run - 1], -1);
        now[run] = rotate_lanes(now[0], 1);
        if (rule->circuit == CONWAY) step_column_once(NULL, now - 1, run, after);
        else if (rule->circuit == ISOTROPIC) step_isotropic(rule, now - 1, run, 1, -1, NULL, after);
        else step_column_once(&terms, now - 1, run, after);
    }
    for (int64_t i = 0; i < lines; i++) {
        Line line;
        vec changes = {0};
        UNROLLED for (int y = 0; y < ROW_WORDS; y++) {
            line.word[y] = now[i * ROW_WORDS + y];
            changes |= line.word[y] ^ before[i * ROW_WORDS + y];
        }
        Line advanced;
        transpose_to_tiles(&line, &advanced);
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            *(row_vec *)&column->blocks[lane * lines + i] = advanced.tile[lane];
            column->changes[lane * lines + i] = changes[lane];
        }
    }
}
