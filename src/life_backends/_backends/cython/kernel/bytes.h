/* One generation of an array with a byte for each cell. For so little work, packing the cells into
 * bits would cost more than it saves. The compiler turns its loop into vector instructions. */

/* Three rows of cells, and the row that the middle one becomes. */
typedef struct {
    const uint8_t *above, *own, *below;
    uint8_t *result;
} Rows;

/* By the number of live neighbours, whether an empty cell is born and a live one survives. */
typedef struct {
    uint8_t born[9], survives[9];
} Fates;

INLINE uint8_t column_total(Rows rows, int64_t x) { return rows.above[x] + rows.own[x] + rows.below[x]; }

/* `fates` is NULL for B3/S23. A vector cannot look up a table, so every line of it is tried. */
INLINE uint8_t fate(const Fates *fates, uint8_t cell, uint8_t total) {
    uint8_t neighbours = total - cell, lives = 0;
    if (!fates) return (uint8_t)(neighbours | cell) == 3;
    _Pragma("GCC unroll 9") for (uint8_t count = 0; count < 9; count++)
        lives |= (neighbours == count) & ((cell & fates->survives[count]) | (~cell & fates->born[count]));
    return lives;
}

/* Play all but the first and the last of `count` cells, and return the OR of those played. */
INLINE uint8_t step_run(Rows rows, int64_t count, const Fates *fates) {
    uint8_t *restrict result = rows.result, seen = 0;
    _Pragma("GCC ivdep") for (int64_t x = 1; x < count - 1; x++) {
        uint8_t total = column_total(rows, x - 1) + column_total(rows, x) + column_total(rows, x + 1);
        seen |= rows.own[x];
        result[x] = fate(fates, rows.own[x], total);
    }
    return seen;
}

INLINE uint8_t step_ends(Rows rows, int64_t width, bool torus, const Fates *fates) {
    int64_t end = width - 1;
    uint8_t first = column_total(rows, 0), last = column_total(rows, end);
    uint8_t before_first = torus ? last : 0, after_last = torus ? first : 0;
    uint8_t after_first = end ? column_total(rows, 1) : after_last;
    uint8_t before_last = end ? column_total(rows, end - 1) : before_first;
    uint8_t first_cell = rows.own[0] & 1, last_cell = rows.own[end] & 1;
    uint8_t counts[] = {before_first + first + after_first - first_cell, before_last + last + after_last - last_cell};
    rows.result[0] = (first_cell ? fates->survives : fates->born)[smaller(counts[0], 8)];
    rows.result[end] = (last_cell ? fates->survives : fates->born)[smaller(counts[1], 8)];
    return rows.own[0] | rows.own[end];
}

static TARGET uint8_t step_any_run(Rows rows, int64_t count, bool is_conway, Fates fates) {
    return is_conway ? step_run(rows, count, NULL) : step_run(rows, count, &fates);
}

static TARGET bool play_bytes(const Shape *shape, const Rule *rule, const uint8_t *cells, const uint8_t *empty_row,
                              uint8_t *result) {
    int64_t width = shape->width, last = shape->height - 1;
    Fates fates;
    for (int count = 0; count < 9; count++) {
        fates.born[count] = rule->birth >> count & 1;
        fates.survives[count] = rule->survival >> count & 1;
    }
    const uint8_t *over = shape->torus ? cells + last * width : empty_row, *under = shape->torus ? cells : empty_row;
    uint8_t seen = 0;
    /* The inner rows go as one long run, which is wrong only at the ends of each row. */
    if (last > 1) {
        Rows inner = {cells, cells + width, cells + 2 * width, result + width};
        seen |= step_any_run(inner, (last - 1) * width, rule->circuit == CONWAY, fates);
    }
    for (int64_t y = 0; y <= last; y++) {
        const uint8_t *own = cells + y * width;
        Rows rows = {y ? own - width : over, own, y < last ? own + width : under, result + y * width};
        if (!y || y == last) seen |= step_any_run(rows, width, rule->circuit == CONWAY, fates);
        seen |= step_ends(rows, width, shape->torus, &fates);
    }
    return seen <= 1;
}
