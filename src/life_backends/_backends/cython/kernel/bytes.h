/* One generation of an array with one byte per cell, computed directly on the bytes. For so
 * little work, packing the cells into bits would cost more than it saves. The compiler
 * vectorises the inner loop. Part of the kernel template (template.h). */

/* Three consecutive rows of cells, and the destination for the next generation of the middle
 * row. */
typedef struct {
    const uint8_t *above, *own, *below;
    uint8_t *result;
} Rows;

/* For each number of live neighbours, whether a dead cell is born and whether a live cell
 * survives. */
typedef struct {
    uint8_t born[9], survives[9];
} Transitions;

INLINE uint8_t column_total(Rows rows, int64_t x) {
    return rows.above[x] + rows.own[x] + rows.below[x];
}

/* Return a cell's next state from the total of its 3x3 square. `transitions` is NULL for B3/S23.
 * A table lookup would not vectorise, so every count is compared in turn. */
INLINE uint8_t next_state(const Transitions *transitions, uint8_t cell, uint8_t total) {
    uint8_t neighbours = total - cell, lives = 0;
    if (!transitions) return (uint8_t)(neighbours | cell) == 3;
    _Pragma("GCC unroll 9") for (uint8_t count = 0; count < 9; count++)
        lives |= (neighbours == count) & ((cell & transitions->survives[count]) |
                                          (~cell & transitions->born[count]));
    return lives;
}

/* Step all but the first and the last of `count` cells. Returns the OR of the input cells
 * stepped. */
INLINE uint8_t step_run(Rows rows, int64_t count, const Transitions *transitions) {
    uint8_t *restrict result = rows.result, seen = 0;
    _Pragma("GCC ivdep") for (int64_t x = 1; x < count - 1; x++) {
        uint8_t total =
            column_total(rows, x - 1) + column_total(rows, x) + column_total(rows, x + 1);
        seen |= rows.own[x];
        result[x] = next_state(transitions, rows.own[x], total);
    }
    return seen;
}

/* Step the first and the last cell of a row. Returns the OR of those two input cells. */
INLINE uint8_t step_row_ends(Rows rows, int64_t width, bool torus, const Transitions *transitions) {
    int64_t end = width - 1;
    uint8_t first = column_total(rows, 0), last = column_total(rows, end);
    uint8_t before_first = torus ? last : 0, after_last = torus ? first : 0;
    uint8_t after_first = end ? column_total(rows, 1) : after_last;
    uint8_t before_last = end ? column_total(rows, end - 1) : before_first;
    uint8_t first_cell = rows.own[0] & 1, last_cell = rows.own[end] & 1;
    uint8_t counts[] = {before_first + first + after_first - first_cell,
                        before_last + last + after_last - last_cell};
    rows.result[0] = (first_cell ? transitions->survives : transitions->born)[min64(counts[0], 8)];
    rows.result[end] = (last_cell ? transitions->survives : transitions->born)[min64(counts[1], 8)];
    return rows.own[0] | rows.own[end];
}

/* Call a version of step_run() that is specialised for B3/S23 or for other rules. */
static TARGET uint8_t step_any_run(Rows rows, int64_t count, bool is_conway,
                                   Transitions transitions) {
    return is_conway ? step_run(rows, count, NULL) : step_run(rows, count, &transitions);
}

/* Step a grid by one generation of a Life-like rule. `empty_row` is a row of zeros. Returns
 * whether every cell was 0 or 1. */
static TARGET bool step_byte_grid(const Shape *shape, const Rule *rule, const uint8_t *cells,
                                  const uint8_t *empty_row, uint8_t *result) {
    int64_t width = shape->width, last = shape->height - 1;
    Transitions transitions;
    for (int count = 0; count < 9; count++) {
        transitions.born[count] = rule->birth >> count & 1;
        transitions.survives[count] = rule->survival >> count & 1;
    }
    const uint8_t *above_first = shape->torus ? cells + last * width : empty_row;
    const uint8_t *below_last = shape->torus ? cells : empty_row;
    uint8_t seen = 0;
    /* Step the inner rows as one long run. Only the ends of each row come out wrong, and the
     * loop below recomputes them. */
    if (last > 1) {
        Rows inner = {cells, cells + width, cells + 2 * width, result + width};
        seen |= step_any_run(inner, (last - 1) * width, rule->circuit == CONWAY, transitions);
    }
    for (int64_t y = 0; y <= last; y++) {
        const uint8_t *own = cells + y * width;
        Rows rows = {y ? own - width : above_first, own, y < last ? own + width : below_last,
                     result + y * width};
        if (!y || y == last)
            seen |= step_any_run(rows, width, rule->circuit == CONWAY, transitions);
        seen |= step_row_ends(rows, width, shape->torus, &transitions);
    }
    return seen <= 1;
}
